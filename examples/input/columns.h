/* Reads text with one point per line. Titles, a header of column names and a count may lead. */
#ifndef GPUPRIM_INPUT_COLUMNS_H
#define GPUPRIM_INPUT_COLUMNS_H

#include "reader.h"

typedef struct fields {
    span at[MAX_COLUMNS];
    size_t count;
    size_t filled; /* the count without any empty fields at the end */
} fields;

typedef struct columns {
    table table;
    unsigned long header_line; /* 0 if there is none */
    bool header_is_comment;
    char separator;
    size_t count, filled; /* fields of the header, or else of the first row */
} columns;

typedef struct row_cursor {
    cursor input;
    uint32_t promised, left; /* rows in the latest count line; a PTS file has one per scan */
    bool is_counted, has_started;
} row_cursor;

/* ---- columns_rows.c ---- */

bool line_is_comment(span line);

/* Splits a line into fields. If `separator` is ' ', both tabs and blanks may align the columns, and
 * a comment may end the line. */
void line_split(span line, char separator, fields *out);

bool columns_fit(const columns *c, const fields *f);

/* Splits the next row into *out. Returns false when there are no more rows. */
bool columns_next_row(reader *r, const columns *c, row_cursor *rows, fields *out);

/* Adds a point for each remaining row of the reader's input. */
void columns_add_points(reader *r, const columns *c);

/* ---- columns_unnamed.c ---- */

/* In a file with no header, the first three columns are taken for the position, and this looks for
 * a colour in the others. It fails if the rows make that position doubtful. */
void columns_find_unnamed(reader *r, columns *c, span extension);

#endif
