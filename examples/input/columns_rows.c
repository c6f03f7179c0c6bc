/* From lines to fields, and from fields to numbers. */
#include "columns.h"

#include <math.h>

bool line_is_comment(span line) {
    /* Spreadsheets write these in a cell with no value. They start with #, but are not comments. */
    static const char *const errors[] = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"};
    const span word = next_word(&line);
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        if (span_starts(word, errors[i])) {
            return false;
        }
    }
    return span_starts(word, "#") || span_starts(word, "//") || span_starts(word, "%");
}

static void split_aligned(span line, char separator, fields *out) {
    const size_t count = split_fields(line, separator, out->at, MAX_COLUMNS);
    out->count = 0;
    for (size_t i = 0; i < count; i++) {
        out->at[out->count] = out->at[i];
        out->count += out->at[i].size > 0 || separator == ' ';
    }
}

static span without_comment(span line) {
    for (span rest = line; span_has(rest, '#');) {
        const span word = next_word(&rest);
        if (span_starts(word, "#") && line_is_comment(word)) {
            return (span){line.at, (size_t)(word.at - line.at)};
        }
    }
    return line;
}

void line_split(span line, char separator, fields *out) {
    if (separator == ' ') {
        /* Where tabs alone make enough columns, a blank is part of its field, as in "1 234,5". */
        line = without_comment(line);
        split_aligned(line, '\t', out);
        if (out->count < 3) {
            split_aligned(line, ' ', out);
        }
    } else {
        out->count = split_fields(line, separator, out->at, MAX_COLUMNS);
    }
    out->filled = out->count;
    while (out->filled > 0 && out->at[out->filled - 1].size == 0) {
        out->filled--;
    }
}

bool columns_fit(const columns *c, const fields *f) {
    return f->count == c->count || f->filled == c->filled;
}

bool columns_next_row(reader *r, const columns *c, row_cursor *rows, fields *out) {
    for (span line; cursor_next_line(&rows->input, &line);) {
        line_split(line, c->separator, out);
        if (line_is_comment(line) || out->filled == 0) {
            continue;
        }
        const unsigned long number = rows->input.line;
        if (out->filled == 1 && rows->left == 0 && (rows->is_counted || !rows->has_started)) {
            rows->promised = rows->left = reader_count(r, number, out->at[0]);
            rows->is_counted = true;
            continue;
        }
        if (!columns_fit(c, out)) {
            reader_fail(r,
                        "line %lu has %zu columns, and the %s has %zu: each row needs the same "
                        "columns, and no separator inside a number",
                        number, out->filled, c->header_line ? "header" : "first row", c->filled);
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

/* What the coordinates so far say of their dots and commas. "1,250" alone does not tell whether its
 * mark is a decimal one or groups digits. */
typedef struct marks {
    char mark;    /* 0 until one is seen */
    span example; /* the first number that has it */
    unsigned long example_line;
    bool is_decimal; /* some number could not come from grouping digits */
    bool has_bare;   /* some number other than 0 has no mark */
} marks;

static void note_marks(reader *r, marks *m, unsigned long line, span field) {
    const span number = span_skip(field, "+-");
    const size_t digits = span_leading_digits(number);
    const char mark = span_has(field, ',') ? ',' : span_has(field, '.') ? '.' : '\0';
    m->is_decimal |= digits > 3;
    if (!mark) {
        m->has_bare |= digits > 0 && number.at[0] != '0';
        return;
    }
    if (!m->mark) {
        m->mark = mark;
        m->example = field;
        m->example_line = line;
    }
    if (mark != m->mark) {
        reader_fail(r,
                    "line %lu has \"%.*s\" after numbers with '%c', so one mark groups digits: "
                    "save the file with no thousands separator",
                    line, SPAN_SHOWN(field), m->mark);
    }
    m->is_decimal |= digits == 0 || number.at[0] == '0' || number.size != digits + 4 ||
                     span_leading_digits(span_from(number, digits + 1)) != 3;
}

/* Fails if the mark might group digits. Three digits after every dot is an everyday format, so a
 * dot is suspect in only two cases. One is a file with semicolons, the usual separator where dots
 * group digits. The other has some numbers with no mark, and a separator that is not a comma. */
static void check_marks(reader *r, const marks *m, char separator) {
    const bool may_group = m->mark == ',' || separator == ';' || (m->has_bare && separator != ',');
    if (m->mark && !m->is_decimal && may_group) {
        reader_fail(
            r,
            "line %lu has \"%.*s\", and no number shows whether '%c' marks decimals or groups "
            "digits: save the file with no thousands separator, or with four decimals",
            m->example_line, SPAN_SHOWN(m->example), m->mark);
    }
}

void columns_add_points(reader *r, const columns *c) {
    const triple *const triples[] = {&c->table.position, &c->table.normal, &c->table.colour};
    row_cursor rows = {.input = r->input};
    marks seen = {0};
    double row[MAX_COLUMNS];
    for (fields f; columns_next_row(r, c, &rows, &f);) {
        for (size_t i = 0; i < 3 * 3; i++) {
            const size_t at = triples[i / 3]->columns[i % 3];
            if (triples[i / 3]->found) {
                /* An empty field is how spreadsheets and data frames write NaN. */
                row[at] = f.at[at].size > 0 ? reader_number(r, rows.input.line, f.at[at]) : NAN;
            }
            if (i < 3) {
                note_marks(r, &seen, rows.input.line, f.at[at]);
            }
        }
        reader_add_point(r, &c->table, row);
    }
    check_marks(r, &seen, c->separator);
}
