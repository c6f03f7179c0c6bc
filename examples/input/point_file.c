/* Tells which format a file has. */
#include "reader.h"
#include "whole_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_columns(span extension) {
    return span_starts(extension, "xyz") || span_is(extension, "pts") ||
           span_is(extension, "csv") || span_is(extension, "tsv") || span_is(extension, "txt") ||
           span_is(extension, "asc");
}

static bool is_pcd(cursor c) {
    for (span line; cursor_next_line(&c, &line);) {
        const span word = next_word(&line);
        if (!span_starts(word, "#") && !span_is(word, "version")) {
            return span_is(word, "fields");
        }
    }
    return false;
}

static bool is_ply(cursor c) {
    span line;
    return cursor_next_line(&c, &line) && span_is(next_word(&line), "ply");
}

static point_file_status read_any(reader *r, span extension) {
    const span all = r->input.rest;
    const bool is_ours =
        has_columns(extension) || span_is(extension, "ply") || span_is(extension, "pcd");
    if (!cursor_next_line(&(cursor){.rest = all}, &(span){0})) {
        reader_fail(r, "it is empty");
    }
    if (is_ply(r->input)) {
        read_ply(r);
    } else if (is_pcd(r->input)) {
        read_pcd(r);
    } else if (span_starts(all, "lasf") || span_starts(all, "astm-e57")) {
        reader_fail(r, "it is %s, and has to be converted to " POINT_FILE_FORMATS,
                    span_starts(all, "lasf") ? "LAS or LAZ" : "E57");
    } else if (is_ours && (span_starts(all, "\xFF\xFE") || span_starts(all, "\xFE\xFF"))) {
        reader_fail(r, "it is UTF-16 text, and has to be saved as UTF-8");
    } else if (is_ours && !has_columns(extension)) {
        reader_fail(r, "it does not start with the header of a .%.*s file", SPAN_SHOWN(extension));
    } else if (!is_ours || !read_columns(r, extension)) {
        return POINT_FILE_FOREIGN;
    }
    reader_finish_colours(r);
    return POINT_FILE_READ;
}

/* setjmp has its own function, as longjmp may lose changes to the locals of the one that set it. */
static point_file_status try_to_read(reader *r, const char *path) {
    if (setjmp(r->on_failure) != 0) {
        return POINT_FILE_BROKEN;
    }
    return read_any(r, span_extension(path));
}

point_file_status point_file_parse(const char *path, const void *bytes, size_t size,
                                   point_file *out) {
    *out = (point_file){.face_colour = {1, 1, 1}};
    reader r = {.file = out, .input = cursor_start((span){bytes, size})};
    const point_file_status status = try_to_read(&r, path);
    free(r.colours);
    free(r.list);
    free(r.unpacked);
    if (status != POINT_FILE_READ) {
        point_file_free(out);
    }
    return status;
}

point_file_status point_file_read(const char *path, point_file *out) {
    const whole_file file = whole_file_read(path);
    if (file.error) {
        *out = (point_file){0};
        (void)snprintf(out->message, sizeof out->message, "%s", file.error);
        return POINT_FILE_BROKEN;
    }
    const point_file_status status = point_file_parse(path, file.bytes, file.size, out);
    free(file.bytes);
    return status;
}

void point_file_free(point_file *file) {
    free(file->positions);
    free(file->normals);
    free(file->colours);
    free(file->corners);
    free(file->face_ends);
    point_file empty = {0};
    memcpy(empty.message, file->message, sizeof empty.message);
    *file = empty;
}
