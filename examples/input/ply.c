/* PLY: a header that declares elements and their properties, then each element's rows in turn. */
#include "reader.h"

#include <math.h>

static number_type parse_type(reader *r, unsigned long line, span name) {
    static const struct {
        const char *name;
        number_type type;
    } types[] = {{"char", {'i', 1}},   {"int8", {'i', 1}},   {"short", {'i', 2}},
                 {"int16", {'i', 2}},  {"int", {'i', 4}},    {"int32", {'i', 4}},
                 {"int64", {'i', 8}},  {"float", {'f', 4}},  {"float32", {'f', 4}},
                 {"double", {'f', 8}}, {"float64", {'f', 8}}};
    const bool is_unsigned = span_starts(name, "u");
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        const number_type type = types[i].type;
        if (span_is(span_from(name, is_unsigned), types[i].name)) {
            return is_unsigned && type.kind == 'i' ? (number_type){'u', type.size} : type;
        }
    }
    reader_fail(r, "line %lu names the type \"%.*s\", which PLY does not have", line,
                SPAN_SHOWN(name));
}

static void add_property(reader *r, table *t, unsigned long line, span words) {
    if (t->column_count == MAX_COLUMNS) {
        reader_fail(r, "an element has more than %d properties", MAX_COLUMNS);
    }
    column c = {.length = 1};
    span type = next_word(&words);
    if (span_is(type, "list")) {
        c.length_type = parse_type(r, line, next_word(&words));
        type = next_word(&words);
    }
    c.type = parse_type(r, line, type);
    c.name = next_word(&words);
    t->columns[t->column_count++] = c;
}

/* Returns the first word of the next line that is not a comment, and the rest in *out_words. */
static span next_keyword(reader *r, cursor *header, span *out_words) {
    while (cursor_next_line(header, out_words)) {
        const span keyword = next_word(out_words);
        if (!span_is(keyword, "comment") && !span_is(keyword, "obj_info")) {
            return keyword;
        }
    }
    reader_fail(r, "it ends in the middle of its header");
}

/* Reads the next element's declaration. After the last, returns false with `header` at the rows. */
static bool next_element(reader *r, cursor *header, table *t) {
    span words;
    const span keyword = next_keyword(r, header, &words);
    if (span_is(keyword, "end_header")) {
        return false;
    }
    if (!span_is(keyword, "element")) {
        reader_fail(r, "line %lu does not belong in a PLY header", header->line);
    }
    t->name = next_word(&words);
    t->rows = reader_count(r, header->line, next_word(&words));
    t->column_count = 0;
    for (cursor ahead = *header; span_is(next_keyword(r, &ahead, &words), "property");) {
        add_property(r, t, ahead.line, words);
        *header = ahead;
    }
    if (t->column_count == 0 && t->rows > header->rest.size) {
        reader_fail(r, "its header promises %u %.*s rows that have no properties", t->rows,
                    SPAN_SHOWN(t->name));
    }
    return true;
}

static void read_format(reader *r) {
    span words;
    next_keyword(r, &r->input, &words); /* "ply" */
    const span keyword = next_keyword(r, &r->input, &words);
    const span format = next_word(&words);
    r->is_text = span_is(format, "ascii");
    r->is_big_endian = span_is(format, "binary_big_endian");
    if (!span_is(keyword, "format") ||
        !(r->is_text || r->is_big_endian || span_is(format, "binary_little_endian"))) {
        reader_fail(r, "line %lu is not one of PLY's three formats", r->input.line);
    }
    /* Old versions of Blender write a "Created by" line without the keyword "comment". */
    cursor ahead = r->input;
    if (span_is(next_keyword(r, &ahead, &words), "created")) {
        r->input = ahead;
    }
}

static void add_face(reader *r, const double *corners, size_t count) {
    point_file *f = r->file;
    for (size_t i = 0; i < count; i++) {
        if (!(corners[i] >= 0 && corners[i] < UINT32_MAX) || corners[i] != floor(corners[i])) {
            reader_fail(r, "a face names vertex %.10g", corners[i]);
        }
        f->corners =
            reader_grow(r, f->corners, &r->corner_room, r->corner_count, sizeof *f->corners);
        f->corners[r->corner_count++] = (uint32_t)corners[i];
    }
    f->face_ends = reader_grow(r, f->face_ends, &r->face_room, f->face_count, sizeof *f->face_ends);
    f->face_ends[f->face_count++] = (uint32_t)r->corner_count;
}

/* A -1 starts a new strip, and every other triangle is turned over. */
static void add_strips(reader *r) {
    const double *list = r->list;
    for (size_t i = 0, start = 0; i < r->list_size; i++) {
        if (list[i] == -1) {
            start = i + 1;
        } else if (i >= start + 2) {
            const size_t odd = (i - start) % 2;
            add_face(r, (double[]){list[i - 2 + odd], list[i - 1 - odd], list[i]}, 3);
        }
    }
}

static void keep_corners(table *t) {
    for (column *c = t->columns; c < t->columns + t->column_count; c++) {
        if (c->length_type.kind && span_starts(c->name, "vertex_ind")) { /* -ices or -ex */
            c->is_kept = true;
            return;
        }
    }
}

static void take_material(reader *r, table *t, const double *row) {
    table_find_fields(t);
    for (int i = 0; i < 3 && t->colour.found; i++) {
        const double range = t->colour_form == COLOUR_WHOLE ? UINT8_MAX : 1;
        r->file->face_colour[i] = (float)(row[t->colour.columns[i]] / range);
    }
}

static void read_other_rows(reader *r, table *t) {
    const bool is_strips = span_is(t->name, "tristrips");
    if (is_strips || span_is(t->name, "face")) {
        keep_corners(t);
    }
    double row[MAX_COLUMNS];
    for (uint32_t i = 0; i < t->rows && t->column_count > 0; i++) {
        reader_row(r, t, i, row);
        if (is_strips) {
            add_strips(r);
        } else if (r->list_size >= 3) {
            add_face(r, r->list, r->list_size);
        } else if (i == 0 && span_is(t->name, "material")) {
            take_material(r, t, row);
        }
    }
}

/* Detects a binary file that Windows treated as text, which puts a byte 13 before each byte 10. */
static bool was_saved_as_text(span body, span surplus) {
    size_t line_feeds = 0;
    for (const char *c = body.at - 1; c < body.at + body.size; c++) {
        if (*c == '\n' && c[-1] != '\r') {
            return false;
        }
        line_feeds += *c == '\n' && c >= body.at && c < surplus.at;
    }
    return line_feeds > 0 && surplus.size >= line_feeds;
}

void read_ply(reader *r) {
    read_format(r);
    cursor header = r->input;
    table t = {0};
    while (next_element(r, &r->input, &t)) {
    }
    const span body = r->input.rest;
    bool has_vertices = false;
    while (next_element(r, &header, &t)) {
        if (!span_is(t.name, "vertex")) {
            read_other_rows(r, &t);
        } else if (has_vertices) {
            reader_fail(r, "it has two vertex elements");
        } else {
            reader_add_points(r, &t);
            has_vertices = true;
        }
    }
    if (!has_vertices) {
        reader_fail(r, "it has no vertex element");
    }
    if (!r->is_text && was_saved_as_text(body, r->input.rest)) {
        reader_fail(r, "it is binary, but was saved as text: its line feeds became CRLF");
    }
    if (cursor_next_line(&r->input, &(span){0})) {
        reader_fail(r, "it goes on after the rows that its header counts: correct the header's "
                       "counts, or remove the rest");
    }
    for (size_t i = 0; i < r->corner_count; i++) {
        if (r->file->corners[i] >= r->file->count) {
            reader_fail(r, "a face names vertex %u, and there are %u", r->file->corners[i],
                        r->file->count);
        }
    }
}
