/* Guesses the meaning of columns that no header names. A file that is ambiguous is refused. */
#include "columns.h"

#include <math.h>

enum {
    MAX_SURVEYED = 10 /* a position, a colour, a normal and an intensity */
};

#define ADD_A_HEADER "add a line that names the columns, such as "

typedef struct survey {
    double min[MAX_SURVEYED], max[MAX_SURVEYED];
    bool is_whole[MAX_SURVEYED];
    bool is_normal[MAX_SURVEYED]; /* this column and the next two have length 1 or 0 */
    bool may_be_split;            /* each row has a coordinate like the "1" of "1 234.5" */
    bool starts_with_indices;     /* the first row is "0,1,2", as a data frame names its columns */
} survey;

static bool may_be_split(const fields *f) {
    bool found = false;
    for (size_t i = 0; i < 3 && i + 1 < f->count; i++) {
        const span lead = span_skip(f->at[i], "+-");
        found |= lead.size >= 1 && lead.size <= 3 && span_leading_digits(lead) == lead.size &&
                 lead.at[0] != '0' && span_leading_digits(f->at[i + 1]) == 3;
    }
    return found;
}

static survey survey_rows(reader *r, const columns *c) {
    survey s = {.may_be_split = true};
    for (size_t i = 0; i < MAX_SURVEYED; i++) {
        s.min[i] = INFINITY;
        s.max[i] = -INFINITY;
        s.is_whole[i] = s.is_normal[i] = true;
    }
    row_cursor rows = {.input = r->input};
    bool is_first = true;
    for (fields f; columns_next_row(r, c, &rows, &f); is_first = false) {
        s.starts_with_indices |= is_first && c->separator != ' ' && span_is(f.at[0], "0") &&
                                 span_is(f.at[1], "1") && span_is(f.at[2], "2");
        s.may_be_split &= may_be_split(&f);
        double v[MAX_SURVEYED + 2] = {0};
        for (size_t i = 0; i < MAX_SURVEYED; i++) {
            if (i < 3 && f.at[i].size > 0) {
                v[i] = reader_number(r, rows.input.line, f.at[i]);
            } else if (i >= f.count || !span_number(f.at[i], &v[i])) {
                v[i] = -INFINITY;
            }
        }
        for (size_t i = 0; i < MAX_SURVEYED; i++) {
            const double square = v[i] * v[i] + v[i + 1] * v[i + 1] + v[i + 2] * v[i + 2];
            s.min[i] = fmin(s.min[i], v[i]);
            s.max[i] = fmax(s.max[i], v[i]);
            s.is_whole[i] &= !(v[i] > floor(v[i]));
            s.is_normal[i] &= !(square > 0 && fabs(square - 1) > 0.05);
        }
    }
    return s;
}

static bool could_be_colour(const survey *s, size_t first) {
    bool is_whole = true;
    bool is_share = true;
    for (size_t i = first; i < first + 3; i++) {
        is_whole &= s->is_whole[i] && s->min[i] >= 0 && s->max[i] <= UINT16_MAX;
        is_share &= s->min[i] >= 0 && s->max[i] <= 1;
    }
    return (is_whole || is_share) && !s->is_normal[first];
}

/* Returns the colour's first column, or 0 if there is none. The colour follows the position
 * directly, or after an intensity or a normal. */
static size_t find_colour(reader *r, const survey *s, span extension) {
    const size_t first = span_is(extension, "xyzrgb") || could_be_colour(s, 3) ? 3 : 0;
    if (s->is_normal[3] && could_be_colour(s, 6)) {
        return 6;
    }
    if (!could_be_colour(s, 4) || s->is_normal[6]) {
        return first;
    }
    const bool has_alpha = s->min[6] == s->max[6];
    if (first == 0 || span_is(extension, "pts") || (s->min[3] == s->max[3] && !has_alpha)) {
        return 4;
    }
    if (!has_alpha && !span_is(extension, "xyzrgb")) {
        reader_fail(r, "its colours could start in column 4 or 5: " ADD_A_HEADER
                       "\"x y z intensity r g b\"");
    }
    return first;
}

void columns_find_unnamed(reader *r, columns *c, span extension) {
    const survey s = survey_rows(r, c);
    if (c->filled > 3 && s.is_whole[0]) {
        reader_fail(
            r, "its first column has only whole numbers, which may label the rows: " ADD_A_HEADER
               "\"id x y z\"");
    }
    if (c->filled > 3 && s.may_be_split && (c->separator == ' ' || c->separator == ',')) {
        reader_fail(r,
                    "its separator may also group digits, as in \"1%c234\": save the file with no "
                    "thousands separator, or " ADD_A_HEADER "\"x y z r g b\"",
                    c->separator);
    }
    if (s.starts_with_indices && !(s.is_whole[0] && s.is_whole[1] && s.is_whole[2])) {
        reader_fail(r, "its first row, 0, 1, 2, may number the columns: make it x, y, z, or if it "
                       "is a point, " ADD_A_HEADER "\"x,y,z\"");
    }
    const size_t first = find_colour(r, &s, extension);
    c->table.colour = (triple){{first, first + 1, first + 2}, first > 0 && first + 3 <= c->filled};
    c->table.colour_form = COLOUR_ANY;
}
