/* GL programs: compiling a text. */
#ifndef GPUPRIM_COMPILE_PROGRAM_H
#define GPUPRIM_COMPILE_PROGRAM_H

#include "compile/source.h"
#include "gl/driver.h"

/* A compile in steps, between which a driver with threads works on its own. */
typedef struct gp_compilation {
    const char *name;
    gp_source source;
    uint32_t program;
    uint32_t shader; /* 0 until it is started */
} gp_compilation;

/* Takes over the source, and gives the program its GL name. */
gp_compilation gp_compilation_open(const gp_driver *driver, gp_source source, const char *name);
void gp_compilation_start(const gp_driver *driver, gp_compilation *compilation);

/* Whether it is started, and the driver knows of no work that is left. */
bool gp_compilation_is_done(const gp_driver *driver, const gp_compilation *compilation);

/* Starts it if need be, waits, and closes it. The program, or 0 after reporting. */
uint32_t gp_compilation_finish(const gp_driver *driver, gp_compilation *compilation);

/* Closes it with no program. Unless the GL context is current, its objects are left in it. */
void gp_compilation_drop(const gp_driver *driver, gp_compilation *compilation, bool is_current);

/* All steps at once. Frees the source. 0 after reporting. */
uint32_t gp_compile(const gp_driver *driver, gp_source source, const char *name);
void gp_program_delete(const gp_driver *driver, uint32_t program);

#endif
