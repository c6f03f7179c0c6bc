/* The GL functions that tests and the benchmark call themselves, through <glad/gl.h>. */
#ifndef GPUPRIM_TESTS_HOST_GL_H
#define GPUPRIM_TESTS_HOST_GL_H

#include "gpuprim/core.h"

/* Whether GPUPRIM_TEST_ES asks for OpenGL ES. */
bool host_gl_wants_es(void);

/* Whether GPUPRIM_TEST_SMALL asks for the smallest work groups, and limits that follow it. */
bool host_gl_wants_small(void);
gpuprim_limits host_gl_limits(void);

/* For the current context. On OpenGL ES, read-back, immutable storage and timers keep their desktop
 * names. */
void host_gl_load(gpuprim_get_proc_address get_proc_address, bool es);

/* The first line of a shader for that context. */
const char *host_gl_version_line(void);

/* An EGL function by its name without the prefix, and its types. Needs gpuprim/headless.h. */
#define EGL(result, name, ...)                                                                     \
    ((result(*)(__VA_ARGS__))gpuprim_headless_get_proc_address("egl" #name))

#endif
