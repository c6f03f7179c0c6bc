#include "import.h"

#include "check.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Generated normals are not smoothed across a sharper edge. */
#define CREASE_DEGREES 50.0f

typedef struct model_files {
    const char *path;
    char *contents; /* tidied */
    size_t size;
    bool found_companion;
    char missing[FILENAME_MAX]; /* the first other file that assimp wanted in vain */
} model_files;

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
    FILE *stream = stream_of(file);
    const long place = ftell(stream);
    (void)fseek(stream, 0, SEEK_END);
    const long size = ftell(stream);
    (void)fseek(stream, place, SEEK_SET);
    return (size_t)size;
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
static FILE *open_companion(model_files *files, const char *name) {
    int length = (int)strlen(name);
    while (length > 0 && isspace((unsigned char)name[length - 1])) {
        length--;
    }
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%.*s", length, name);
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        char beside[FILENAME_MAX];
        const int folder = (int)(base_name(files->path) - files->path);
        length = snprintf(beside, sizeof beside, "%.*s%s", folder, files->path, base_name(path));
        stream = length < FILENAME_MAX ? fopen(beside, "rb") : NULL;
    }
    files->found_companion |= stream != NULL;
    if (!stream && files->missing[0] == '\0') {
        (void)snprintf(files->missing, sizeof files->missing, "%s", base_name(path));
    }
    return stream;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *path, const char *mode) {
    (void)mode;
    model_files *files = (model_files *)(void *)io->UserData;
    FILE *stream = strcmp(base_name(path), base_name(files->path)) == 0
                       ? fmemopen(files->contents, files->size, "rb")
                       : open_companion(files, path);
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

/* ---- Checks that assimp leaves out ---- */

static void read_model(model_files *files) {
    const char *path = files->path;
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size == 0)) {
        demo_fail("cannot read %s: it is %s", path, S_ISREG(status.st_mode) ? "empty" : "no file");
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        demo_fail("cannot read %s: %s", path, strerror(errno));
    }
    char block[BUFSIZ] = "";
    (void)!fread(block, 1, sizeof block - 1, file);
    const char *const byte_order_mark = "\xEF\xBB\xBF";
    const long start = strncmp(block, byte_order_mark, 3) == 0 ? 3 : 0;
    (void)fseek(file, start, SEEK_SET);

    FILE *copy = open_memstream(&files->contents, &files->size);
    if (copy && strncasecmp(block + start + strspn(block + start, " \t\r\n"), "ply", 3) == 0) {
        demo_copy_ply(path, file, copy);
    } else if (copy) {
        for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;) {
            (void)fwrite(block, 1, size, copy);
        }
    }
    if (!copy || ferror(file) || ferror(copy) || fclose(copy) != 0) {
        demo_fail("cannot read %s: %s", path, strerror(errno));
    }
    (void)fclose(file);
}

static void check_faces(const char *path, struct aiMesh *mesh) {
    for (unsigned i = 0; mesh->mFaces && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices == 0) {
            demo_fail("cannot read %s: a face has no vertices", path);
        }
        /* An OBJ face of one or two corners passes for a triangle, and crashes later steps. */
        if (face->mNumIndices < 3) {
            mesh->mPrimitiveTypes |=
                face->mNumIndices == 1 ? aiPrimitiveType_POINT : aiPrimitiveType_LINE;
        }
        for (unsigned corner = 0; corner < face->mNumIndices; corner++) {
            if (face->mIndices[corner] >= mesh->mNumVertices) {
                demo_fail("cannot read %s: a face names vertex %u, and there are %u", path,
                          face->mIndices[corner], mesh->mNumVertices);
            }
        }
    }
}

const struct aiScene *demo_import(const char *path) {
    model_files files = {.path = path};
    read_model(&files);
    struct aiFileIO io = {
        .OpenProc = open_file, .CloseProc = close_file, .UserData = (char *)&files};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEGREES);
    const struct aiScene *scene = aiImportFileExWithProperties(path, 0, &io, settings);
    aiReleasePropertyStore(settings);
    free(files.contents);
    if (!scene) {
        const char *why = aiGetErrorString();
        demo_fail("cannot read %s: %.*s", path, (int)strcspn(why, "\r\n"), why);
    }
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        check_faces(path, scene->mMeshes[i]);
    }
    if (files.missing[0] != '\0' && !files.found_companion) {
        (void)fprintf(stderr, "warning: %s refers to %s, which is not beside it\n", path,
                      files.missing);
    }
    return scene;
}
