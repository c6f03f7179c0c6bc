/* Text with a point a line. Titles, a header that names the columns, and a count may come first. */
#include "reader.h"

#include <math.h>

enum {
    MAX_TITLE_LINES = 200,
    MAX_SURVEYED = 10 /* a position, a colour, a normal and an intensity */
};

/* Blanks come last, since they may pad the others. */
static const char separators[] = ";|,\t ";

typedef struct fields {
    span at[MAX_COLUMNS];
    size_t count;
    size_t filled; /* without the empty ones at the end */
} fields;

typedef struct columns {
    table table;
    unsigned long header_line; /* 0 if there is none */
    bool header_is_comment;
    char separator;
    size_t count, filled; /* fields of the header, or else of the first row */
    char decimal_mark;    /* 0 until one is seen */
} columns;

static bool is_comment(span line) {
    const span word = next_word(&line);
    return span_starts(word, "#") || span_starts(word, "//") || span_starts(word, "%");
}

static void split(span line, char separator, fields *out) {
    out->count = split_fields(line, separator, out->at, MAX_COLUMNS);
    out->filled = 0;
    for (size_t i = 0; i < out->count; i++) {
        if (separator == ' ' && span_starts(out->at[i], "#")) {
            out->count = i;
        } else if (out->at[i].size > 0) {
            out->filled = i + 1;
        }
    }
}

static bool is_number(const fields *f, size_t index) {
    return index < f->count && span_number(f->at[index], &(double){0});
}

static size_t count_numbers(const fields *f) {
    size_t numbers = 0;
    for (size_t i = 0; i < f->count; i++) {
        numbers += is_number(f, i);
    }
    return numbers;
}

static bool starts_as_number(span s) {
    s = span_skip(s, " \t\"+-.");
    return s.size > 0 && s.at[0] >= '0' && s.at[0] <= '9';
}

static bool looks_like_row(const fields *f) {
    size_t count = 0;
    for (size_t i = 0; i < f->count; i++) {
        count += starts_as_number(f->at[i]);
    }
    return count >= 2;
}

/* ---- Before the first row ---- */

static const columns with_no_header = {.table.position = {{0, 1, 2}, true}};

static void try_header(columns *c, span line, unsigned long number) {
    const bool in_comment = is_comment(line);
    if (in_comment && c->header_line && !c->header_is_comment) {
        return;
    }
    line = span_skip(line, "#/% ");
    for (const char *separator = separators; *separator != '\0'; separator++) {
        fields f;
        split(line, *separator, &f);
        table t = {.column_count = f.count};
        for (size_t i = 0; i < f.count; i++) {
            t.columns[i] = (column){.name = f.at[i], .type = {'f', sizeof(double)}};
        }
        table_find_fields(&t);
        if (t.position.found) {
            *c = (columns){t, number, in_comment, .count = f.count, .filled = f.filled};
            return;
        }
    }
}

static bool has_width(const columns *c, const fields *f) {
    return f->count == c->count || f->filled == c->filled;
}

static bool has_position(const columns *c, const fields *f) {
    const size_t *at = c->table.position.columns;
    return is_number(f, at[0]) && is_number(f, at[1]) && is_number(f, at[2]);
}

/* Whether some separator gives numbers where the position belongs. Tabs count as blanks unless they
 * fit a header, since they may be there for alignment. */
static bool try_first_row(reader *r, columns *c, span line) {
    for (const char *separator = separators; *separator != '\0'; separator++) {
        fields f;
        split(line, *separator, &f);
        const bool fits = c->header_line && has_width(c, &f);
        if (*separator == '\t' && !fits) {
            continue;
        }
        /* A title or a comment may well mention x, y and z. */
        if (!fits && has_position(&with_no_header, &f) &&
            (!c->header_line || c->header_is_comment || f.filled == 3)) {
            if (c->header_line && f.filled > 3) {
                reader_warn(r,
                            "line %lu does not name each of the %zu columns, so the first three "
                            "are taken for x, y and z",
                            c->header_line, f.filled);
            }
            *c = with_no_header;
            c->count = f.count;
            c->filled = f.filled;
        }
        if (has_position(c, &f)) {
            c->separator = *separator;
            return true;
        }
    }
    return false;
}

/* The number of its line; or 0, and then the file's message says why. */
static unsigned long find_first_row(reader *r, columns *c) {
    cursor input = r->input;
    span line;
    span nearest = {0};
    for (int titles = 0; titles < MAX_TITLE_LINES && cursor_next_line(&input, &line);) {
        if (!is_comment(line) && try_first_row(r, c, line)) {
            return input.line;
        }
        try_header(c, line, input.line);
        titles += !is_comment(line);
        if (nearest.size == 0 && starts_as_number(line)) {
            nearest = line;
        }
    }
    if (nearest.size > 0) {
        reader_warn(r, "\"%.*s\" is no row of three plain numbers, and none follows",
                    SPAN_SHOWN(nearest));
    } else {
        reader_warn(r, "it has no row of three numbers");
    }
    return 0;
}

/* Leaves the input at the first row, or at the count before it. What only looks like a row is no
 * title: it is left to fail as one. */
static void skip_titles(reader *r, const columns *c, unsigned long first_row) {
    cursor input = r->input;
    fields f;
    for (span line; cursor_next_line(&input, &line) && input.line < first_row;) {
        split(line, c->separator, &f);
        const size_t numbers = count_numbers(&f);
        if (is_comment(line) || f.filled == 0 || (f.filled == 1 && numbers == 1)) {
            continue;
        }
        if (input.line > c->header_line && looks_like_row(&f) &&
            (has_width(c, &f) || numbers == f.filled)) {
            return;
        }
        if (!c->header_line && has_width(c, &f) && f.filled > 3) {
            reader_fail(r, "line %lu names %zu columns, but not x, y and z", input.line, f.filled);
        }
        r->input = input;
    }
}

/* ---- Rows ---- */

typedef struct row_cursor {
    cursor input;
    uint32_t promised, left; /* by the last count, as each scan in a PTS file has */
    bool is_counted, has_started;
} row_cursor;

static bool next_row(reader *r, const columns *c, row_cursor *rows, fields *out) {
    for (span line; cursor_next_line(&rows->input, &line);) {
        split(line, c->separator, out);
        if (is_comment(line) || out->filled == 0) {
            continue;
        }
        const unsigned long number = rows->input.line;
        if (out->filled == 1 && rows->left == 0 && (rows->is_counted || !rows->has_started)) {
            rows->promised = rows->left = reader_count(r, number, out->at[0]);
            rows->is_counted = true;
            continue;
        }
        if (!has_width(c, out)) {
            reader_fail(r, "line %lu has %zu columns, and the %s has %zu", number, out->filled,
                        c->header_line ? "header" : "first row", c->filled);
        }
        if (rows->is_counted && rows->left-- == 0) {
            reader_fail(r, "line %lu is past the %u rows that it counts", number, rows->promised);
        }
        rows->has_started = true;
        return true;
    }
    if (rows->left > 0) {
        reader_fail(r, "it ends after %u of its %u rows", rows->promised - rows->left,
                    rows->promised);
    }
    return false;
}

/* An empty field is how spreadsheets and data frames write NaN. */
static double parse_field(reader *r, columns *c, unsigned long line, span field) {
    const double value = field.size > 0 ? reader_number(r, line, field) : NAN;
    const char mark = span_has(field, ',') ? ',' : span_has(field, '.') ? '.' : c->decimal_mark;
    if (c->decimal_mark && mark != c->decimal_mark) {
        reader_fail(r, "line %lu has \"%.*s\" after numbers with '%c', so one mark groups digits",
                    line, SPAN_SHOWN(field), c->decimal_mark);
    }
    c->decimal_mark = mark;
    return value;
}

/* ---- With no header ---- */

typedef struct survey {
    double min[MAX_SURVEYED], max[MAX_SURVEYED];
    bool is_whole[MAX_SURVEYED];
    bool is_normal[MAX_SURVEYED]; /* with the next two, it has a length of 1 or 0 */
    bool counts_rows;             /* the first column does */
} survey;

static survey survey_rows(reader *r, const columns *c) {
    survey s = {.counts_rows = true};
    for (size_t i = 0; i < MAX_SURVEYED; i++) {
        s.min[i] = INFINITY;
        s.max[i] = -INFINITY;
        s.is_whole[i] = s.is_normal[i] = true;
    }
    row_cursor rows = {.input = r->input};
    size_t count = 0;
    for (fields f; next_row(r, c, &rows, &f); count++) {
        double v[MAX_SURVEYED + 2] = {0};
        for (size_t i = MAX_SURVEYED; i-- > 0;) {
            v[i] = i < f.count && span_number(f.at[i], &v[i]) ? v[i] : -INFINITY;
            const double square = v[i] * v[i] + v[i + 1] * v[i + 1] + v[i + 2] * v[i + 2];
            s.counts_rows &= i > 0 || count == 0 || v[0] == s.max[0] + 1;
            s.min[i] = fmin(s.min[i], v[i]);
            s.max[i] = fmax(s.max[i], v[i]);
            s.is_whole[i] &= !(v[i] > floor(v[i]));
            s.is_normal[i] &= !(square > 0 && fabs(square - 1) > 0.05);
        }
    }
    s.counts_rows &= count > 2 && s.is_whole[0];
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

/* The first three columns are the position. The colour follows it directly, or after an intensity
 * or a normal. */
static void guess_fields(reader *r, columns *c, span extension) {
    const survey s = survey_rows(r, c);
    if (s.counts_rows) {
        reader_fail(r, "its first column counts the rows, and may be no coordinate: add a line "
                       "that names the columns, such as \"id x y z\"");
    }
    size_t first = span_is(extension, "xyzrgb") || could_be_colour(&s, 3) ? 3 : 0;
    if (s.is_normal[3] && could_be_colour(&s, 6)) {
        first = 6;
    } else if (could_be_colour(&s, 4) && !s.is_normal[6]) {
        const bool has_alpha = s.min[6] == s.max[6];
        if (first == 0 || span_is(extension, "pts") || (s.min[3] == s.max[3] && !has_alpha)) {
            first = 4;
        } else if (!has_alpha && !span_is(extension, "xyzrgb")) {
            reader_warn(r, "its colours could start in column 4 or 5, and are left out: add a line "
                           "that names the columns, such as \"x y z intensity r g b\"");
            first = 0;
        }
    }
    c->table.colour = (triple){{first, first + 1, first + 2}, first > 0 && first + 3 <= c->filled};
    c->table.colour_form = COLOUR_ANY;
}

bool read_columns(reader *r, span extension) {
    columns c = with_no_header;
    const unsigned long first_row = find_first_row(r, &c);
    if (first_row == 0) {
        return false;
    }
    skip_titles(r, &c, first_row);
    if (!c.header_line && c.filled > 3) {
        guess_fields(r, &c, extension);
    }
    const triple *const triples[] = {&c.table.position, &c.table.normal, &c.table.colour};
    row_cursor rows = {.input = r->input};
    double row[MAX_COLUMNS];
    for (fields f; next_row(r, &c, &rows, &f);) {
        for (size_t i = 0; i < 3 * 3; i++) {
            const size_t at = triples[i / 3]->columns[i % 3];
            if (triples[i / 3]->found) {
                row[at] = parse_field(r, &c, rows.input.line, f.at[at]);
            }
        }
        reader_add_point(r, &c.table, row);
    }
    return true;
}
