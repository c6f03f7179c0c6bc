/* Compiles source text into a GL compute program. */
#ifndef GPUPRIM_COMPILE_PROGRAM_H
#define GPUPRIM_COMPILE_PROGRAM_H

#include "compile/source.h"
#include "gl/driver.h"

/* A compile in steps, so that a driver with compiler threads can work between them. */
typedef struct gp_compilation {
    const char *name;
    gp_source source;
    uint32_t program;
    uint32_t shader; /* 0 until it is started */
} gp_compilation;

/* Takes ownership of the source, and creates the GL program object. Compiles nothing yet. */
gp_compilation gp_compilation_open(const gp_driver *driver, gp_source source, const char *name);
void gp_compilation_start(const gp_driver *driver, gp_compilation *compilation);

/* Whether the compile has started, and the driver reports no work left on it. */
bool gp_compilation_is_done(const gp_driver *driver, const gp_compilation *compilation);

/* Starts the compile if need be, waits, and closes it. Returns the program, or 0 on an error. */
uint32_t gp_compilation_finish(const gp_driver *driver, gp_compilation *compilation);

/* Abandons the compile. Its GL objects are deleted only if the GL context is current. */
void gp_compilation_drop(const gp_driver *driver, gp_compilation *compilation, bool is_current);

/* All steps at once. Frees the source. Returns the program, or 0 after reporting an error. */
uint32_t gp_compile(const gp_driver *driver, gp_source source, const char *name);
/* Whether the text is a valid compute shader. It is not linked, and nothing is reported. */
bool gp_compiles(const gp_driver *driver, const char *text);

void gp_program_delete(const gp_driver *driver, uint32_t program);

#endif
