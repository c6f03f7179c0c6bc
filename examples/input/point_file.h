/* The one reader of point files, for the demos, tests and benchmarks: PLY, PCD and text columns. */
#ifndef GPUPRIM_INPUT_POINT_FILE_H
#define GPUPRIM_INPUT_POINT_FILE_H

#include <stddef.h>
#include <stdint.h>

#define POINT_FILE_FORMATS "PLY, PCD or text columns (.xyz, .pts, .csv, .tsv, .txt, .asc)"

typedef struct point_file {
    double (*positions)[3]; /* in the file's order; they need not be finite */
    float (*normals)[3];    /* null if the file names none */
    uint8_t (*colours)[4];  /* RGBA, opaque; null if the file has none */
    uint32_t count;

    /* A PLY file's faces of three or more corners. Each corner is below `count`. */
    uint32_t *corners;
    uint32_t *face_ends; /* in `corners` */
    uint32_t face_count;
    float face_colour[3]; /* the colour of the file's first material, or white */

    char message[256]; /* why it was not read */
} point_file;

typedef enum point_file_status {
    POINT_FILE_READ,
    POINT_FILE_FOREIGN, /* not a point file; it may be a mesh */
    POINT_FILE_BROKEN
} point_file_status;

/* PLY and PCD are known by their first words, and text columns by the extension. Unless the file
 * is read, *out has only a message. */
point_file_status point_file_read(const char *path, point_file *out);

/* The same for a file in memory. */
point_file_status point_file_parse(const char *path, const void *bytes, size_t size,
                                   point_file *out);

void point_file_free(point_file *file);

/* The value that means full brightness in a file with this largest colour: 1, 255 or 65,535. */
float point_file_colour_range(double largest);

#endif
