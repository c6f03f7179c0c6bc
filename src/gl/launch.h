/* Runs compiled kernels: bindings, dispatches and barriers. */
#ifndef GPUPRIM_GL_LAUNCH_H
#define GPUPRIM_GL_LAUNCH_H

#include "gl/memory.h"
#include "gpuprim/dispatch.h"
#include "shaders/host/args.h"
#include "shaders/lib/args.h"

/* The uniform locations and bindings through which the library passes values to a host's kernel. */
typedef struct gp_host_uniforms {
    int32_t arg_locations[GP_HOST_ARG_PAIRS]; /* -1 for each that the kernel does not read */
    uint32_t count_binding;
    uint32_t params_binding;
    uint32_t params_size;   /* as the driver pads it; 0 if the block is unused */
    uint32_t fault_binding; /* the storage binding of shaders/host/loops.glsl; 0 if it has none */
} gp_host_uniforms;

/* One dispatch, with all that it needs. */
typedef struct gp_launch {
    const char *name;
    uint32_t program;
    gp_range ranges[GPUPRIM_MAX_BINDINGS];
    uint32_t args[GP_ARG_WORDS];
    uint32_t groups[3];
    gp_range indirect;  /* in place of `groups` if its buffer is set */
    bool overlaps_next; /* no barrier comes between this launch and the next */

    /* Only for a host's kernel. Where such a launch has no range, the host's own binding stays. */
    const gp_host_uniforms *host;
    gp_range count; /* in the control buffer */
    const void *params;
    uint32_t params_size;
} gp_launch;

/* The pair of words that a host's kernel gets as one of the uniforms of shaders/host/args.h. */
static inline uint32_t *gp_host_arg(gp_launch *launch, size_t index) {
    return &launch->args[2 * index];
}

/* What the host has at a storage binding. Size 0 means all of the buffer. */
gp_range gp_host_binding(const gp_driver *driver, uint32_t binding);

/* Must come before a launch that has params. */
void gp_launch_reserve_params(gp_driver *driver);

/* Reports an error if anything would keep `count` launches from running. */
void gp_launch_check(gp_driver *driver, uint32_t count);

/* Cannot fail once gp_launch_check has passed. */
void gp_launch_all(gp_driver *driver, const gp_launch *launches, uint32_t count);

/* Launches each program with no work groups, because some drivers, such as llvmpipe, finish
 * compiling only at a program's first launch. `zeros` must hold three words of 0. */
void gp_launch_empty(const gp_driver *driver, const gp_launch *launches, uint32_t count,
                     gp_range zeros);

#endif
