#include "import.h"

#include "check.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Generated normals are not smoothed across a sharper edge. */
#define CREASE_DEGREES 50.0f

/* ---- Files, as assimp asks for them ---- */

static FILE *stream_of(const struct aiFile *file) {
    return (FILE *)(void *)file->UserData;
}

static size_t read_file(struct aiFile *file, char *data, size_t size, size_t count) {
    return fread(data, size, count, stream_of(file));
}

static size_t tell_file(struct aiFile *file) {
    return (size_t)ftell(stream_of(file));
}

static size_t size_file(struct aiFile *file) {
    struct stat status;
    return fstat(fileno(stream_of(file)), &status) == 0 ? (size_t)status.st_size : 0;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    const int whence = origin == aiOrigin_SET   ? SEEK_SET
                       : origin == aiOrigin_CUR ? SEEK_CUR
                                                : SEEK_END;
    return fseek(stream_of(file), (long)offset, whence) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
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

/* A model often names its material file by a folder that only its author had. */
static struct aiFile *open_file(struct aiFileIO *io, const char *path, const char *mode) {
    (void)mode;
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        const char *model = io->UserData;
        char beside[FILENAME_MAX];
        (void)snprintf(beside, sizeof beside, "%.*s%s", (int)(base_name(model) - model), model,
                       base_name(path));
        stream = fopen(beside, "rb");
    }
    if (!stream) {
        return NULL;
    }
    struct aiFile *file = demo_array(1, sizeof *file);
    *file = (struct aiFile){.ReadProc = read_file,
                            .TellProc = tell_file,
                            .FileSizeProc = size_file,
                            .SeekProc = seek_file,
                            .UserData = (char *)stream};
    return file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    (void)fclose(stream_of(file));
    free(file);
}

const struct aiScene *demo_import(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        demo_fail("cannot read %s: %s", path, strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        demo_fail("cannot read %s: it is not a file", path);
    }
    if (status.st_size == 0) {
        demo_fail("cannot read %s: the file is empty", path);
    }
    struct aiFileIO io = {.OpenProc = open_file, .CloseProc = close_file, .UserData = (char *)path};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEGREES);
    const struct aiScene *scene = aiImportFileExWithProperties(path, 0, &io, settings);
    aiReleasePropertyStore(settings);
    if (!scene) {
        const char *why = aiGetErrorString();
        demo_fail("cannot read %s: %.*s", path, (int)strcspn(why, "\r\n"), why);
    }
    return scene;
}
