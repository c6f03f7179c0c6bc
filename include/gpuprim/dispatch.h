/* The host's own shaders: GLSL modules that query the library's structures, and a dispatcher that
 * runs compute shaders over views and GPU counts. The rules at the top of core.h hold here too. */
#ifndef GPUPRIM_DISPATCH_H
#define GPUPRIM_DISPATCH_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Modules ---- */

/* There is no default module: 0 is an error. */
typedef enum gpuprim_module {
    GPUPRIM_MODULE_GRID = 1,
    GPUPRIM_MODULE_POINT_TREE,
    GPUPRIM_MODULE_RAY_TREE,
    GPUPRIM_MODULE_BVH
} gpuprim_module;

typedef struct gpuprim_glsl_desc {
    gpuprim_module module;
    const char *prefix; /* required: every name in the text starts with it and an underscore */
    uint32_t binding;   /* the storage binding at which the structure's buffer will be bound */
    uint32_t max_k;     /* grid and point tree: room in a k-nearest result, 1 to 256; default 16 */
    const char *accept; /* ray tree and BVH, optional: the host's hook that accepts a hit */
} gpuprim_glsl_desc;

/* Text for a compute or fragment shader, to go after its #version and #extension lines: GLSL 4.30
 * or later, or GLSL ES 3.10 or later, where it makes highp the default for int and float.
 * The text lasts as long as the context; equal descriptors give the same pointer. */
GPUPRIM_API gpuprim_status gpuprim_glsl(gpuprim_context *gp, const gpuprim_glsl_desc *desc,
                                        const char **out_text);

/* ---- Kernels ---- */

#define GPUPRIM_MAX_BINDINGS 8
#define GPUPRIM_MAX_PARAMS_SIZE 4096

typedef struct gpuprim_kernel gpuprim_kernel;

/* `source` is a compute shader with its own local size and storage blocks; without a #version line
 * it is GLSL 4.30 or, on OpenGL ES, GLSL ES 3.20. After its leading preprocessor lines it gains the
 * modules, and these:
 *
 *   uint gpuprim_item()        this invocation's item. The last work group runs whole, so compare
 *   uint gpuprim_item_count()  it with the count.
 *   uint gpuprim_word(uint binding, uint item)
 *                              where that item of the binding's view starts, as an index into a
 *                              block that is one array of uint, int or float
 *   GPUPRIM_PARAMS { float dt; } params;
 *                              declares the std140 block that a pass's `params` fill
 *
 * gl_GlobalInvocationID, gl_WorkGroupID and gl_NumWorkGroups are those of one row of work groups,
 * however long. A view at offset 0, or at a multiple of 256, may be a block of any layout; one at
 * another offset needs gpuprim_word. */
typedef struct gpuprim_kernel_desc {
    const char *source;
    const char *name;                 /* optional: shown in errors, timings and GL debuggers */
    const gpuprim_glsl_desc *modules; /* optional */
    uint32_t module_count;
} gpuprim_kernel_desc;

/* Compiles at once. On failure *out_kernel is null.
 * Errors: GPUPRIM_ERROR_COMPILE, with the driver's log and the lines of `source`.
 * GPUPRIM_ERROR_VALUE if it reads a plain uniform with no initial value, or if a block, sampler or
 * image with no binding falls on another. */
GPUPRIM_API gpuprim_status gpuprim_kernel_create(gpuprim_context *gp,
                                                 const gpuprim_kernel_desc *desc,
                                                 gpuprim_kernel **out_kernel);

/* Null is ignored. */
GPUPRIM_API void gpuprim_kernel_destroy(gpuprim_context *gp, gpuprim_kernel *kernel);

typedef struct gpuprim_binding {
    gpuprim_view view;   /* absent: the binding stays as the host left it */
    size_t item_size;    /* bytes, a multiple of 4; default 4 */
    uint32_t item_count; /* items that it must hold, and ends with; by default, all of the buffer */
} gpuprim_binding;

typedef struct gpuprim_pass {
    const gpuprim_kernel *kernel;
    gpuprim_binding bindings[GPUPRIM_MAX_BINDINGS]; /* by storage binding; they may overlap */
    gpuprim_count count; /* read at the start, so an earlier pass may set it */
    const void *params;  /* required if the kernel uses its block */
    size_t params_size;  /* at least to the end of the block's last member */
} gpuprim_pass;

typedef struct gpuprim_dispatch_desc {
    const gpuprim_pass *passes;
    uint32_t pass_count;
} gpuprim_dispatch_desc;

/* Runs the passes in order, each seeing what the earlier ones wrote. All are checked before the
 * first runs. The host's textures, images and uniform blocks stay bound for its kernels to use.
 *
 * Errors: GPUPRIM_ERROR_MISSING if a block that the kernel uses has no buffer. GPUPRIM_ERROR_VALUE
 * if the kernel takes GL's IDs for a position in an image; if a view needs gpuprim_word, and the
 * kernel does not call it for that binding; if its array and a view differ on the size of an item;
 * or if a module's binding has another kind of structure, a part of one, or a block of the
 * kernel's.
 *
 * Faults: GPUPRIM_FAULT_LOOP_CUT. */
GPUPRIM_API gpuprim_status gpuprim_dispatch(gpuprim_context *gp, const gpuprim_dispatch_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
