/* The files under shaders/, which the build embeds. */
#ifndef GPUPRIM_COMPILE_SHADER_FILES_H
#define GPUPRIM_COMPILE_SHADER_FILES_H

#include "gpuprim_symbols.h"

typedef struct gp_shader_file {
    const char *path; /* relative to shaders/ */
    const char *text;
} gp_shader_file;

/* Ends with a null path. */
extern const gp_shader_file gp_shader_files[];

#endif
