/* From a table's columns to positions, normals and colours. */
#include "reader.h"

#include <math.h>
#include <string.h>

/* The first spherical harmonic, 1 / (2 sqrt(pi)). */
#define HARMONIC_0 0.28209479177387814

/* Colours on a scale of 0 to 1 may reach this. No picture on a scale of 0 to 255 is this dark. */
#define MAX_OVERSHOOT 16.0

/* If a table has several of the spellings in a list, the earliest is used. */
typedef const char *const names[3];
static names position_names[] = {{"x", "y", "z"},
                                 {"pos_x", "pos_y", "pos_z"},
                                 {"point_x", "point_y", "point_z"},
                                 {"points:0", "points:1", "points:2"},
                                 {"easting", "northing", "elevation"},
                                 {"easting", "northing", "height"},
                                 {NULL}};
static names flat_names[] = {{"x", "y", "y"}, {NULL}};
static names normal_names[] = {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}, {NULL}};
static names colour_names[] = {{"red", "green", "blue"},
                               {"r", "g", "b"},
                               {"diffuse_red", "diffuse_green", "diffuse_blue"},
                               {"scalar_red", "scalar_green", "scalar_blue"},
                               {"rf", "gf", "bf"},
                               {NULL}};
static names harmonic_names[] = {{"f_dc_0", "f_dc_1", "f_dc_2"}, {NULL}};
static names packed_names[] = {{"rgb", "rgb", "rgb"}, {"rgba", "rgba", "rgba"}, {NULL}};

/* A unit may follow, as in "X (m)" and "x[mm]". */
static bool is_named(const column *c, const char *name) {
    if (c->length_type.kind || !span_starts(c->name, name)) {
        return false;
    }
    span rest = span_from(c->name, strlen(name));
    const span unit = next_word(&rest);
    return unit.size == 0 || unit.at[0] == '(' || unit.at[0] == '[';
}

static triple find_triple(const table *t, names *list) {
    for (; (*list)[0]; list++) {
        triple found = {.found = true};
        for (int i = 0; i < 3; i++) {
            size_t *at = &found.columns[i];
            while (*at < t->column_count && !is_named(&t->columns[*at], (*list)[i])) {
                ++*at;
            }
            found.found &= *at < t->column_count;
        }
        if (found.found) {
            return found;
        }
    }
    return (triple){0};
}

void table_find_fields(table *t) {
    t->position = find_triple(t, position_names);
    t->normal = find_triple(t, normal_names);
    t->colour = find_triple(t, colour_names);
    t->colour_form = t->columns[t->colour.columns[0]].type.kind == 'f' ? COLOUR_ANY : COLOUR_WHOLE;
    if (!t->colour.found) {
        t->colour = find_triple(t, harmonic_names);
        t->colour_form = COLOUR_HARMONIC;
    }
    if (!t->colour.found) {
        t->colour = find_triple(t, packed_names);
        t->colour.found &= t->columns[t->colour.columns[0]].type.size == sizeof(uint32_t);
        t->colour_form = COLOUR_PACKED;
    }
}

static float colour_channel(const table *t, const double *row, int channel) {
    const number_type type = t->columns[t->colour.columns[channel]].type;
    const double value = row[t->colour.columns[channel]];
    if (t->colour_form == COLOUR_HARMONIC) {
        return (float)(0.5 + HARMONIC_0 * value);
    }
    if (t->colour_form == COLOUR_PACKED) {
        uint32_t bits = fabs(value) <= UINT32_MAX ? (uint32_t)(int64_t)value : 0;
        if (type.kind == 'f') {
            memcpy(&bits, &(float){(float)value}, sizeof bits);
        }
        return (float)(bits >> (16 - 8 * channel) & 0xFF);
    }
    /* Some writers declare their unsigned bytes as `char`, so negative ones are wrapped. */
    return (float)(type.size == 1 && value < 0 ? value + 256 : value);
}

void reader_add_point(reader *r, const table *t, const double *row) {
    point_file *f = r->file;
    f->positions = reader_grow(r, f->positions, &r->point_room, f->count, sizeof *f->positions);
    for (int i = 0; i < 3; i++) {
        f->positions[f->count][i] = t->is_flat && i == 2 ? 0 : row[t->position.columns[i]];
    }
    if (t->normal.found) {
        f->normals = reader_grow(r, f->normals, &r->normal_room, f->count, sizeof *f->normals);
        for (int i = 0; i < 3; i++) {
            f->normals[f->count][i] = (float)row[t->normal.columns[i]];
        }
    }
    if (t->colour.found) {
        r->colours = reader_grow(r, r->colours, &r->colour_room, f->count, sizeof *r->colours);
        r->colour_form = t->colour_form;
        for (int i = 0; i < 3; i++) {
            r->colours[f->count][i] = colour_channel(t, row, i);
        }
    }
    f->count++;
}

void reader_add_points(reader *r, table *t) {
    table_find_fields(t);
    if (!t->position.found) {
        t->position = find_triple(t, flat_names);
        t->is_flat = true;
    }
    if (!t->position.found && t->column_count > 0) {
        const span first = t->columns[0].name;
        reader_fail(
            r, "its points have no x, y and z, but start with \"%.*s\"%s", SPAN_SHOWN(first),
            span_starts(first, "packed_") ? ", as compressed splats do: export them uncompressed"
                                          : "");
    }
    if (!t->position.found) {
        reader_fail(r, "its %u points have no properties", t->rows);
    }
    /* A packed colour is read as an integer. As a float it can be a NaN, whose bits would not
     * survive. */
    if (t->colour.found && t->colour_form == COLOUR_PACKED && !r->is_text) {
        t->columns[t->colour.columns[0]].type.kind = 'u';
    }
    double row[MAX_COLUMNS];
    for (uint32_t i = 0; i < t->rows; i++) {
        reader_row(r, t, i, row);
        reader_add_point(r, t, row);
    }
}

float point_file_colour_range(double largest) {
    return largest < MAX_OVERSHOOT ? 1 : largest <= UINT8_MAX + 1 ? UINT8_MAX : UINT16_MAX;
}

/* The range comes from the values, since an int or float column may hold 8-bit or 16-bit ones. */
static float colour_range(const reader *r) {
    float max = r->colour_form == COLOUR_ANY ? 0 : UINT8_MAX;
    for (size_t i = 0; i < 3 * (size_t)r->file->count; i++) {
        const float value = r->colours[i / 3][i % 3];
        max = isfinite(value) ? fmaxf(max, value) : max;
    }
    return r->colour_form == COLOUR_HARMONIC ? 1 : point_file_colour_range(max);
}

void reader_finish_colours(reader *r) {
    point_file *f = r->file;
    if (!r->colours) {
        return;
    }
    const float range = colour_range(r);
    f->colours = reader_grow(r, NULL, &(size_t){0}, f->count - 1, sizeof *f->colours);
    for (uint32_t i = 0; i < f->count; i++) {
        for (int channel = 0; channel < 3; channel++) {
            const float share = fminf(fmaxf(r->colours[i][channel] / range, 0), 1);
            f->colours[i][channel] = (uint8_t)lroundf(UINT8_MAX * share);
        }
        f->colours[i][3] = UINT8_MAX;
    }
}
