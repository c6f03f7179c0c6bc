/* Builds the text of a shader, and remembers which file each line came from. GLSL's #line cannot
 * carry a name, and drivers differ on whether they report its file number. */
#ifndef GPUPRIM_COMPILE_SOURCE_H
#define GPUPRIM_COMPILE_SOURCE_H

#include "base/list.h"

/* Initialise it with {.error = error}.
 *
 * While `prefix` is set, added text is meant for a host's shader, where every name must start with
 * that prefix. So a module's gpm_NAME becomes PREFIX_NAME, and the library's own gp_NAME or GP_NAME
 * becomes PREFIX_impl_NAME. THREADS counts as GP_THREADS. */
typedef struct gp_source {
    gp_error *error;
    const char *prefix;
    bool replaces_precise; /* in the modules' files; see rounding.h */
    char *text;
    size_t size;
    size_t capacity;
    uint32_t lines;
    gp_list origins;  /* of gp_origin, in source.c */
    gp_list included; /* of const char * */
} gp_source;

/* Adds generated lines. */
void gp_source_print(gp_source *source, const char *format, ...) GP_PRINTF(2, 3);

/* Adds whole lines of a file. `first_line` is the number of the first of them in that file. */
void gp_source_add(gp_source *source, const char *file, uint32_t first_line, const char *text,
                   size_t size);

/* Adds an embedded file and the files that it #includes, skipping any that were added before.
 * Leaves out a kernel's declarations, which are the lines that start with @. */
void gp_source_include(gp_source *source, const char *path);

/* Copies a driver's log, with each position turned into "file:line". */
void gp_source_explain(const gp_source *source, const char *log, char *out, size_t out_size);

void gp_source_free(gp_source *source);

#endif
