/* Serves the files that assimp opens. A byte order mark is removed, since it would make assimp skip
 * an OBJ or MTL file's first line. A missing file is also looked for beside the model. */
#include "check.h"
#include "import.h"
#include "text.h"
#include "whole_file.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct model_files {
    const char *path;
    span contents;
    bool found_companion;
    char missing[FILENAME_MAX]; /* the first companion file that could not be found */
} model_files;

typedef struct stream {
    struct aiFile file; /* comes first, so that an aiFile pointer can be cast to a stream */
    span contents;
    size_t place;
    char *owned;
} stream;

static size_t read_file(struct aiFile *file, char *data, size_t size, size_t count) {
    stream *s = (stream *)file;
    const size_t left = size ? (s->contents.size - s->place) / size : 0;
    count = count < left ? count : left;
    if (count > 0) {
        memcpy(data, s->contents.at + s->place, count * size);
    }
    s->place += count * size;
    return count;
}

static size_t tell_file(struct aiFile *file) {
    return ((stream *)file)->place;
}

static size_t size_file(struct aiFile *file) {
    return ((stream *)file)->contents.size;
}

/* A backward offset arrives as a huge size_t, so the addition wraps round to the right place. */
static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    stream *s = (stream *)file;
    offset += origin == aiOrigin_CUR ? s->place : origin == aiOrigin_END ? s->contents.size : 0;
    if (offset > s->contents.size) {
        return aiReturn_FAILURE;
    }
    s->place = offset;
    return aiReturn_SUCCESS;
}

static const char *base_name(const char *path) {
    const char *name = path;
    for (const char *c = path; *c != '\0'; c++) {
        if (*c == '/' || *c == '\\') {
            name = c + 1;
        }
    }
    return name;
}

/* glTF names files by URIs, in which "%20" is a blank. */
static void decode_escapes(char *text) {
    for (const char *from = text; (*text = *from) != '\0'; text++, from++) {
        if (from[0] == '%' && isxdigit((unsigned char)from[1]) &&
            isxdigit((unsigned char)from[2])) {
            *text = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
}

/* Reads a file that the model refers to. Its path often has a folder that only the author had. */
static whole_file read_companion(model_files *files, const char *name) {
    int length = (int)strlen(name);
    while (length > 0 && isspace((unsigned char)name[length - 1])) {
        length--;
    }
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%.*s", length, name);
    whole_file file = whole_file_read(path);
    const int folder = (int)(base_name(files->path) - files->path);
    if (file.error) {
        decode_escapes(path + (strncmp(path, files->path, (size_t)folder) == 0 ? folder : 0));
        file = whole_file_read(path);
    }
    char beside[FILENAME_MAX];
    if (file.error && snprintf(beside, sizeof beside, "%.*s%s", folder, files->path,
                               base_name(path)) < FILENAME_MAX) {
        file = whole_file_read(beside);
    }
    files->found_companion |= !file.error;
    if (file.error && files->missing[0] == '\0') {
        (void)snprintf(files->missing, sizeof files->missing, "%s", base_name(path));
    }
    return file;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *path, const char *mode) {
    (void)mode;
    model_files *files = (model_files *)(void *)io->UserData;
    const bool is_model = strcmp(base_name(path), base_name(files->path)) == 0;
    const whole_file other = is_model ? (whole_file){0} : read_companion(files, path);
    if (other.error) {
        return NULL;
    }
    stream *s = demo_array(1, sizeof *s);
    *s = (stream){
        .file = {.ReadProc = read_file,
                 .TellProc = tell_file,
                 .FileSizeProc = size_file,
                 .SeekProc = seek_file},
        .contents = cursor_start(is_model ? files->contents : (span){other.bytes, other.size}).rest,
        .owned = other.bytes};
    return &s->file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    free(((stream *)file)->owned);
    free(file);
}

const struct aiScene *demo_import_bytes(const char *path, span bytes, unsigned steps) {
    model_files files = {.path = path, .contents = bytes};
    struct aiFileIO io = {
        .OpenProc = open_file, .CloseProc = close_file, .UserData = (char *)&files};
    const struct aiScene *scene = aiImportFileEx(path, steps, &io);
    if (scene && files.missing[0] != '\0' && !files.found_companion) {
        (void)fprintf(stderr, "warning: %s refers to %s, which is not beside it\n", path,
                      files.missing);
    }
    return scene;
}
