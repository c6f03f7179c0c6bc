#include "whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ROOM = 1 << 16
};

/* Reads in growing steps, since a pipe has no size, and on Windows ftell stops at 2 GiB. */
static const char *read_all(FILE *stream, whole_file *file) {
    for (size_t room = FIRST_ROOM;; room *= 2) {
        char *grown = room > file->size ? realloc(file->bytes, room) : NULL;
        if (!grown) {
            return "there is not enough memory for it";
        }
        file->bytes = grown;
        file->size += fread(file->bytes + file->size, 1, room - file->size, stream);
        if (file->size < room) {
            file->bytes[file->size] = '\0';
            return ferror(stream) ? strerror(errno) : NULL;
        }
        /* Refuse an endless device such as /dev/zero, whose position does not advance. */
        if (ftell(stream) >= 0 && ftell(stream) < FIRST_ROOM && room == FIRST_ROOM) {
            return "it is no file";
        }
    }
}

whole_file whole_file_read(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return (whole_file){.error = strerror(errno)};
    }
    whole_file file = {0};
    const char *error = read_all(stream, &file);
    (void)fclose(stream);
    if (error) {
        free(file.bytes);
        return (whole_file){.error = error};
    }
    return file;
}
