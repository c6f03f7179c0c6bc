/* Finds the header, the first row and the separator of a file of text columns. */
#include "columns.h"

#include <ctype.h>
#include <stdio.h>

enum {
    MAX_TITLE_LINES = 200
};

/* Separators are tried in this order. The comma comes late because it may be a decimal mark between
 * the earlier ones, and the blank comes last because it may pad any of them. */
static const char separators[] = ";|\t, ";

static const columns with_no_header = {.table.position = {{0, 1, 2}, true}};

static bool is_number(const fields *f, size_t index) {
    return index < f->count && span_number(f->at[index], &(double){0});
}

static bool has_position(const columns *c, const fields *f) {
    const size_t *at = c->table.position.columns;
    return is_number(f, at[0]) && is_number(f, at[1]) && is_number(f, at[2]);
}

/* The line without its comment mark, and without a first word such as "Columns:". */
static span names_in_comment(span line) {
    line = span_skip(line, "#/% ");
    span rest = line;
    const span word = next_word(&rest);
    return word.size > 0 && word.at[word.size - 1] == ':' ? rest : line;
}

static void try_header(columns *c, span line, unsigned long number) {
    const bool in_comment = line_is_comment(line);
    if (in_comment && c->header_line && !c->header_is_comment) {
        return;
    }
    for (const char *separator = separators; *separator != '\0'; separator++) {
        fields f;
        line_split(in_comment ? names_in_comment(line) : line, *separator, &f);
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

/* A line that mentions x, y and z may be a title or a comment rather than a header. It is safe to
 * ignore if the position would be in the first three columns either way. */
static bool can_ignore_header(const columns *c, const fields *row) {
    const size_t *at = c->table.position.columns;
    return !c->header_line || row->filled == 3 ||
           (c->header_is_comment && at[0] == 0 && at[1] == 1 && at[2] == 2);
}

/* Whether some separator splits the line so that the position's columns hold numbers. Tabs may be
 * there only for alignment, so they count as blanks unless splitting at them fits the header. */
static bool try_first_row(reader *r, columns *c, span line, unsigned long number) {
    for (const char *separator = separators; *separator != '\0'; separator++) {
        fields f;
        line_split(line, *separator, &f);
        const bool fits = c->header_line && columns_fit(c, &f);
        if (*separator == '\t' && !fits) {
            continue;
        }
        if (!fits && has_position(&with_no_header, &f)) {
            if (!can_ignore_header(c, &f)) {
                reader_fail(r,
                            "line %lu has %zu columns, and the header has %zu: line %lu must name "
                            "each column, and a number must hold no separator",
                            number, f.filled, c->filled, c->header_line);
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

/* Whether no letter comes before its first digit. */
static bool starts_as_number(span s) {
    while (s.size > 0 && !isalnum((unsigned char)s.at[0])) {
        s = span_from(s, 1);
    }
    return span_leading_digits(s) > 0;
}

/* Returns the line number of the first row, or 0 if there is none. */
static unsigned long find_first_row(reader *r, columns *c) {
    cursor input = r->input;
    span line;
    for (int titles = 0; titles < MAX_TITLE_LINES && cursor_next_line(&input, &line);) {
        if (!line_is_comment(line) && try_first_row(r, c, line, input.line)) {
            return input.line;
        }
        try_header(c, line, input.line);
        titles += !line_is_comment(line);
    }
    return 0;
}

/* Called when no line is a row. If a line nearly is one, this fails and names its bad number. */
static void blame_numbers(reader *r, const columns *c) {
    const size_t *at = c->table.position.columns;
    cursor input = r->input;
    for (span line; cursor_next_line(&input, &line) && input.line < MAX_TITLE_LINES;) {
        for (const char *separator = separators; *separator != '\0' && !line_is_comment(line);
             separator++) {
            fields f;
            line_split(line, *separator, &f);
            bool is_near = c->header_line ? columns_fit(c, &f) : f.filled >= 3;
            for (size_t i = 0; i < 3 && is_near; i++) {
                is_near = starts_as_number(f.at[at[i]]);
            }
            for (size_t i = 0; i < 3 && is_near; i++) {
                reader_number(r, input.line, f.at[at[i]]);
            }
        }
    }
}

/* Under a header, only a line of units or of dashes may precede the rows, and neither has digits.
 * With no header, a title may contain a date or a number, but does not consist of numbers. */
static bool looks_like_row(const columns *c, const fields *f) {
    size_t with_digits = 0;
    size_t as_numbers = 0;
    for (size_t i = 0; i < f->count; i++) {
        with_digits += span_has_digit(f->at[i]);
        as_numbers += starts_as_number(f->at[i]);
    }
    if (c->header_line && !c->header_is_comment) {
        return with_digits > 0;
    }
    if (columns_fit(c, f)) {
        return as_numbers >= 2 || (c->header_line && with_digits > 0);
    }
    return as_numbers == f->filled && (f->filled >= 3 || (is_number(f, 0) && is_number(f, 1)));
}

/* Leaves the input at the first row, or at the count before it. A malformed row is not skipped as a
 * title, so that reading it reports the error. */
static void skip_titles(reader *r, const columns *c, unsigned long first_row) {
    cursor input = r->input;
    fields f;
    for (span line; cursor_next_line(&input, &line) && input.line < first_row;) {
        line_split(line, c->separator, &f);
        if (line_is_comment(line) || f.filled == 0 || (f.filled == 1 && is_number(&f, 0))) {
            continue;
        }
        if (input.line > c->header_line && looks_like_row(c, &f)) {
            return;
        }
        if (!c->header_line && columns_fit(c, &f) && f.filled >= 3) {
            reader_fail(r,
                        "line %lu names %zu columns, but not x, y and z: rename those, or if it is "
                        "a title, start it with #",
                        input.line, f.filled);
        }
        r->input = input;
    }
}

bool read_columns(reader *r, span extension) {
    columns c = with_no_header;
    const unsigned long first_row = find_first_row(r, &c);
    if (first_row == 0) {
        blame_numbers(r, &c);
        (void)snprintf(
            r->file->message, sizeof r->file->message, "%s",
            c.header_line
                ? "it has no row with numbers for x, y and z"
                : "no row starts with three numbers, and no line names the columns x, y and z");
        return false;
    }
    skip_titles(r, &c, first_row);
    if (!c.header_line) {
        columns_find_unnamed(r, &c, extension);
    }
    columns_add_points(r, &c);
    return true;
}
