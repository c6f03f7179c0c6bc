/* GL programs: compiling a text, and what the result asks of a launch. */
#ifndef GPUPRIM_COMPILE_PROGRAM_H
#define GPUPRIM_COMPILE_PROGRAM_H

#include "compile/source.h"
#include "gl/launch.h"

/* 0 after reporting. */
uint32_t gp_compile(const gp_driver *driver, const gp_source *source, const char *name);
void gp_program_delete(const gp_driver *driver, uint32_t program);

/* Of a host's kernel, which has shaders/host/kernel.glsl in it. */
typedef struct gp_interface {
    uint32_t threads;
    uint32_t storage_mask; /* the bindings below 8 that it uses */
    gp_host_uniforms uniforms;
} gp_interface;

/* Also puts the library's two uniform blocks at bindings that the kernel leaves free. */
gp_interface gp_program_inspect(const gp_driver *driver, uint32_t program);

uint32_t gp_program_blocks_at(const gp_driver *driver, uint32_t program, uint32_t storage_binding);

#endif
