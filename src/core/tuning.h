/* Every value that depends on the GPU rather than on the algorithm. Kernels receive them as
 * defines, so C and GLSL cannot disagree. */
#ifndef GPUPRIM_CORE_TUNING_H
#define GPUPRIM_CORE_TUNING_H

#include <stdint.h>

/* X(name, on an unknown GPU, on NVIDIA, on llvmpipe). The first column must fit 32 KiB of shared
 * memory; it also serves when the limits or the path rule out a GPU's own column. */
#define GP_TUNING_TABLE(X)                                                                         \
    /* Work groups of 256 that fill the GPU, for kernels that stride over their input. */          \
    X(resident_groups, 512, 1056, 16)                                                              \
    /* With a GPU count, launching this many groups for nothing beats an indirect dispatch. */     \
    X(direct_groups, 256, 1024, 4)                                                                 \
                                                                                                   \
    /* Arrays. */                                                                                  \
    X(scan_threads, 256, 256, 64)                                                                  \
                                                                                                   \
    /* Grid and point tree. */                                                                     \
    X(query_threads, 64, 128, 64)                                                                  \
                                                                                                   \
    /* Ray tree. */                                                                                \
    X(ray_threads, 64, 64, 64)                                                                     \
                                                                                                   \
    /* Graphs. */                                                                                  \
    X(bfs_threads, 256, 256, 64)

typedef struct gp_tuning {
#define GP_TUNING_FIELD(name, unknown, nvidia, llvmpipe) uint32_t name;
    GP_TUNING_TABLE(GP_TUNING_FIELD)
#undef GP_TUNING_FIELD
} gp_tuning;

#endif
