/* The library's connection to one GL context. The layers above see no GL types: they refer to a
 * buffer or a program by its GL name, as a uint32_t. */
#ifndef GPUPRIM_GL_DRIVER_H
#define GPUPRIM_GL_DRIVER_H

#include "base/error.h"

typedef struct gp_driver gp_driver;

/* The minimum that the kernels need. OpenGL ES 3.2 guarantees this much. */
enum {
    GP_MIN_INVOCATIONS = 128,
    GP_MIN_SHARED_SIZE = 16384
};

/* The GPU, under its maker's driver or under Zink. */
typedef enum gp_gpu {
    GP_GPU_UNKNOWN,
    GP_GPU_NVIDIA,
    GP_GPU_INTEL,
    GP_GPU_MALI,
    GP_GPU_LLVMPIPE
} gp_gpu;

/* What the driver says of itself. */
typedef struct gp_capabilities {
    char renderer[128];
    char version[128];
    gp_gpu gpu;
    bool nvidia_driver;
    bool mesa;
    bool zink;
    bool angle;
    bool es;
    bool int64;         /* ARB_gpu_shader_int64 */
    bool khr_subgroups; /* KHR_shader_subgroup, with all that the kernels use of it */
    bool arb_ballots;   /* ARB_shader_ballot */
    bool query_buffer;
    bool compiler_threads; /* glCompileShader and glLinkProgram return at once */
    bool sparse_buffers;   /* sparse buffers, and a way to ask how much memory is free */
    uint64_t block_size;
    uint32_t block_alignment;
    uint32_t shared_size;
    uint32_t invocations; /* of a work group, along x */
    uint32_t processors;  /* units that run work groups; 0 if the driver does not say */
    uint32_t storage_bindings;
    uint32_t debug_group_depth;
    uint32_t timestamp_bits; /* timestamps wrap at this width; 0 if there are none */
} gp_capabilities;

/* Opens the current GL context, or reports why not and returns null. Later errors go to `error`. */
gp_driver *gp_driver_open(gp_error *error, gpuprim_get_proc_address get_proc_address);

/* Deletes the driver's GL objects only if the GL context is current. */
void gp_driver_close(gp_driver *driver, bool is_current);

const gp_capabilities *gp_capabilities_of(const gp_driver *driver);

void gp_driver_wake_compiler_threads(gp_driver *driver);

/* With `skips`, launches do not restore the host's program, storage or indirect bindings. */
void gp_driver_skip_restore(gp_driver *driver, bool skips);

/* Whether the buffer is one that this layer keeps for itself. */
bool gp_driver_owns(const gp_driver *driver, uint32_t buffer);

#endif
