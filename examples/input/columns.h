/* Text with a point a line. Titles, a header that names the columns, and a count may come first. */
#ifndef GPUPRIM_INPUT_COLUMNS_H
#define GPUPRIM_INPUT_COLUMNS_H

#include "reader.h"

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
} columns;

typedef struct row_cursor {
    cursor input;
    uint32_t promised, left; /* by the last count, as each scan in a PTS file has */
    bool is_counted, has_started;
} row_cursor;

/* ---- columns_rows.c ---- */

bool line_is_comment(span line);

/* With ' ' for a separator, tabs and blanks may both align the columns, and a comment may follow.
 */
void line_split(span line, char separator, fields *out);

bool columns_fit(const columns *c, const fields *f);

/* False after the last row. */
bool columns_next_row(reader *r, const columns *c, row_cursor *rows, fields *out);

/* The rows from the reader's input on, as points. */
void columns_add_points(reader *r, const columns *c);

/* ---- columns_unnamed.c ---- */

/* In a file with no header, the first three columns are taken for the position, and this looks for
 * a colour in the others. It fails if the rows make that position doubtful. */
void columns_find_unnamed(reader *r, columns *c, span extension);

#endif
