/* A file in memory. */
#ifndef GPUPRIM_INPUT_WHOLE_FILE_H
#define GPUPRIM_INPUT_WHOLE_FILE_H

#include <stddef.h>

typedef struct whole_file {
    char *bytes; /* null-terminated, and freed by the caller; null after an error */
    size_t size;
    const char *error; /* null, or the cause */
} whole_file;

whole_file whole_file_read(const char *path);

#endif
