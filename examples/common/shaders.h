/* A demo's shader files, which CMake builds into the program. They go by their bare names, and may
 * #include "file.glsl" from the demo's folder or from this one. In a driver's log, the source
 * number is 0 for the shader itself, and goes up by one for each included file. The files have no
 * #version line, and are written in what GLSL 4.30 and GLSL ES 3.20 share. */
#ifndef GPUPRIM_EXAMPLES_SHADERS_H
#define GPUPRIM_EXAMPLES_SHADERS_H

#include <gpuprim/dispatch.h>

typedef struct demo_shader_file {
    const char *path; /* under examples/ */
    const char *text;
} demo_shader_file;

/* CMake generates this table. An entry with a null path ends it. */
extern const demo_shader_file demo_shader_files[];

/* Returns a shader's text, with its #includes resolved and `preamble`, which may be null, at its
 * start. The caller frees it. */
char *demo_shader_source(const char *file, const char *preamble);

typedef struct demo_kernel_desc {
    const char *file;
    const char *name;    /* in timings; by default the file's, without its extension */
    const char *defines; /* optional: whole #define lines */
    const gpuprim_glsl_desc *modules;
    uint32_t module_count;
} demo_kernel_desc;

/* Creates a kernel from a shader file. Free it with gpuprim_kernel_destroy. */
gpuprim_kernel *demo_kernel(gpuprim_context *gp, const demo_kernel_desc *desc);

/* Runs one pass. */
void demo_dispatch(gpuprim_context *gp, const gpuprim_pass *pass);

/* Links a GL program. `fragment_preamble` may be null, or hold defines or a module's text. The
 * vertex shader "fullscreen.vert" covers the viewport with 3 vertices and gives `in vec2 uv`. */
uint32_t demo_program(const char *vertex_file, const char *fragment_file,
                      const char *fragment_preamble);

/* Lets vertex shaders set gl_PointSize, as on OpenGL ES they always do. */
void demo_enable_point_size(void);

#endif
