/* What the formats of point_file.h share. Each describes its rows as a table of named columns. */
#ifndef GPUPRIM_INPUT_READER_H
#define GPUPRIM_INPUT_READER_H

#include "point_file.h"
#include "printf_like.h"
#include "text.h"

#include <setjmp.h>

enum {
    MAX_COLUMNS = 512
};

/* The three columns that hold a position, a normal or a colour. */
typedef struct triple {
    size_t columns[3];
    bool found;
} triple;

typedef enum colour_form {
    COLOUR_WHOLE,    /* full brightness is 255 or 65,535 */
    COLOUR_ANY,      /* full brightness is 1, 255 or 65,535 */
    COLOUR_HARMONIC, /* the constant term of a Gaussian splat's spherical harmonics */
    COLOUR_PACKED    /* 0xRRGGBB, in the bits of one 32-bit column */
} colour_form;

typedef struct reader {
    point_file *file;
    cursor input;
    bool is_text, is_big_endian; /* of the rows */
    float (*colours)[3];         /* as the file gives them */
    colour_form colour_form;
    char *unpacked; /* the rows of a compressed file */
    double *list;   /* the numbers of the last row's kept list */
    size_t list_size, corner_count;
    size_t point_room, normal_room, colour_room, list_room, corner_room, face_room;
    jmp_buf on_failure;
} reader;

typedef struct number_type {
    char kind; /* 'i', 'u' or 'f'; 0 for none */
    uint8_t size;
} number_type;

typedef struct column {
    span name;
    number_type type;
    number_type length_type; /* set if the column is a list that starts with its length */
    uint32_t length;         /* the column's fixed length, if it is not such a list */
    bool is_kept;            /* its numbers go to the reader's list */
} column;

typedef struct table {
    span name;
    uint32_t rows;
    column columns[MAX_COLUMNS];
    size_t column_count;
    triple position, normal, colour;
    colour_form colour_form;
    bool is_flat; /* it has no z */
} table;

/* ---- reader.c ---- */

/* Leaves the cause in the file's message, and jumps to `on_failure`. */
PRINTF_LIKE(2) _Noreturn void reader_fail(reader *r, const char *format, ...);

/* Returns the array, grown if need be to hold item `index`. Fails unless `index` fits 32 bits. */
void *reader_grow(reader *r, void *array, size_t *room, size_t index, size_t item_size);

/* Each converts a word, to a number or to a count of 32 bits. If it cannot, it fails and names the
 * line. */
double reader_number(reader *r, unsigned long line, span word);
uint32_t reader_count(reader *r, unsigned long line, span word);

/* Reads the next row, which is number `index`. out_row gets the first number of each column. */
void reader_row(reader *r, const table *t, uint32_t index, double out_row[MAX_COLUMNS]);

/* ---- fields.c ---- */

/* Finds the position, normal and colour by the columns' names. */
void table_find_fields(table *t);

void reader_add_point(reader *r, const table *t, const double *row);

/* Reads all rows of a table, and adds a point for each. */
void reader_add_points(reader *r, table *t);

/* Finds the colours' range, and scales them to bytes. */
void reader_finish_colours(reader *r);

/* ---- The formats, each in its own file ---- */

void read_ply(reader *r);
void read_pcd(reader *r);

/* Returns false, and leaves a message, if no line is a row of numbers. */
bool read_columns(reader *r, span extension);

#endif
