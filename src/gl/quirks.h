/* Where drivers differ from the specifications, or from each other, in a way that changes what the
 * library does. Each row names the file that explains it. A kernel sees GP_QUIRK_name. */
#ifndef GPUPRIM_GL_QUIRKS_H
#define GPUPRIM_GL_QUIRKS_H

#include "gl/driver.h"

/* X(name, when it holds). `khr` is true if the kernels use KHR_shader_subgroup. `known` is true on
 * the GPUs that the library has been run on. */
#define GP_QUIRK_TABLE(X)                                                                          \
    /* Driver defects to work around. */                                                           \
    X(cuts_long_loops, has->gpu == GP_GPU_LLVMPIPE)            /* lib/opaque.glsl */               \
    X(unrolls_slowly, has->gpu == GP_GPU_LLVMPIPE)             /* lib/kernel.glsl */               \
    X(stamps_time_late, has->gpu == GP_GPU_LLVMPIPE)           /* gl/timers.c */                   \
    X(overlooks_used_blocks, has->mesa)                        /* host/inspect.c */                \
    X(compiles_on_callers_thread, has->mesa)                   /* gl/driver.c */                   \
    X(refuses_readonly_arguments, has->gpu == GP_GPU_MALI)     /* compile/dialect.h */             \
    X(crashes_on_precise, has->angle)                          /* compile/rounding.h */            \
    X(varies_khr_width, has->gpu == GP_GPU_INTEL)              /* core/device.c */                 \
    X(splits_vectors, khr && has->zink && has->int64 && known) /* lib/stored_quad.glsl */          \
    /* What a driver does without promising it. The portable path relies on none of these. */      \
    X(keeps_arb_width, known)                                   /* core/device.c */                \
    X(fills_subgroups_in_order, khr &&known)                    /* host/group_module.c */          \
    X(has_one_width, khr && has->gpu == GP_GPU_NVIDIA)          /* lib/entry.glsl */               \
    X(starts_groups_in_order, khr && has->gpu == GP_GPU_NVIDIA) /* lib/device/tile_order.glsl */   \
    X(orders_atomics, khr && has->nvidia_driver)                /* lib/control.glsl */             \
    X(honours_volatile, khr && has->nvidia_driver)              /* lib/control.glsl */             \
    X(reads_sparse_faster, khr && has->nvidia_driver)           /* gl/sparse.c */

typedef struct gp_quirks {
#define GP_QUIRK_FIELD(name, when) bool name;
    GP_QUIRK_TABLE(GP_QUIRK_FIELD)
} gp_quirks;

static inline gp_quirks gp_quirks_of(const gp_capabilities *has, bool khr) {
    const bool known = has->gpu == GP_GPU_NVIDIA || has->gpu == GP_GPU_LLVMPIPE;
#define GP_QUIRK_VALUE(name, when) .name = (when),
    return (gp_quirks){GP_QUIRK_TABLE(GP_QUIRK_VALUE)};
}

#endif
