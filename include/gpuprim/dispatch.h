/* For your own shaders: GLSL modules that query the library's structures or make a work group
 * cooperate, and a dispatcher that runs compute shaders over views and GPU counts. The rules at the
 * top of core.h hold here too. */
#ifndef GPUPRIM_DISPATCH_H
#define GPUPRIM_DISPATCH_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Modules: docs/modules.md lists the GLSL names that each one declares ---- */

/* There is no default module: 0 is an error. */
typedef enum gpuprim_module {
    GPUPRIM_MODULE_GRID = 1,
    GPUPRIM_MODULE_POINT_TREE,
    GPUPRIM_MODULE_RAY_TREE,
    GPUPRIM_MODULE_BVH,
    GPUPRIM_MODULE_GROUP /* sums, scans, appends and a sort across a work group; takes no binding */
} gpuprim_module;

typedef struct gpuprim_glsl_desc {
    gpuprim_module module;
    const char *prefix; /* required: every name in the module starts with this and an underscore */
    uint32_t binding;   /* the storage binding at which the structure's buffer will be bound */
    /* Grid and point tree: the largest k of a k-nearest search, 1 to 256; default 16. */
    uint32_t max_k;
    /* BVH and ray tree, optional: the name of your GLSL function that accepts or rejects a hit. */
    const char *accept;
    /* BVH, optional: the name of your GLSL function that says whether a closest point may lie on a
     * triangle. */
    const char *accept_closest;
    /* Group, required: the invocations in the shader's work group. Another number than the product
     * of the shader's local sizes is a compile error. */
    uint32_t group_size;
} gpuprim_glsl_desc;

/* Gives a module's source text, for a compute shader in GLSL 4.30, GLSL ES 3.10 or later. A
 * structure's module serves fragment shaders too. Put the text after the shader's #version and
 * #extension lines. It is valid as long as the context, and equal descriptors give the same
 * pointer. */
GPUPRIM_API gpuprim_status gpuprim_glsl(gpuprim_context *gp, const gpuprim_glsl_desc *desc,
                                        const char **out_text);

/* ---- Kernels ---- */

#define GPUPRIM_MAX_BINDINGS 8
#define GPUPRIM_MAX_PARAMS_SIZE 4096

typedef struct gpuprim_kernel gpuprim_kernel;

/* `source` is a compute shader that declares its own local size and storage blocks. Without a
 * #version line it is GLSL 4.30 or, on OpenGL ES, GLSL ES 3.20. After its leading preprocessor
 * lines, the library inserts the modules and these names:
 *
 *   uint gpuprim_item()        the index of this invocation's item
 *   uint gpuprim_item_count()  the pass's number of items. Every work group runs whole, so that
 *                              barrier() is safe. Compare the item with this number before you
 *                              read or write.
 *   uint gpuprim_group()       the index of this invocation's work group
 *   uint gpuprim_word(uint binding, uint item)
 *                              where that item of the binding's view starts, as an index into a
 *                              block that is one array of uint, int or float
 *   GPUPRIM_PARAMS { float dt; } params;
 *                              declares the std140 block that a pass's `params` fill, of at most
 *                              GPUPRIM_MAX_PARAMS_SIZE bytes
 *   GPUPRIM_NONE               as in C
 *
 * gpuprim_pass says what these and GL's built-in IDs give for each shape of pass. */
typedef struct gpuprim_kernel_desc {
    const char *source;
    const char *name;                 /* optional: shown in errors, timings and GL debuggers */
    const gpuprim_glsl_desc *modules; /* optional */
    uint32_t module_count;
} gpuprim_kernel_desc;

/* Compiles the kernel before it returns. On failure *out_kernel is null.
 * Errors: GPUPRIM_ERROR_COMPILE, with the driver's log and the line numbers in `source`, or if
 * a module's group_size is not the kernel's. GPUPRIM_ERROR_UNSUPPORTED on ANGLE, if the kernel has
 * `precise` and writes to a block with an instance name, which would crash the compiler.
 * GPUPRIM_ERROR_VALUE if the kernel uses:
 * - a plain uniform with no initial value, or a subroutine uniform, since nothing can set those;
 * - a block, sampler or image that declares no binding, and so shares binding 0 with another of
 *   its kind;
 * - a module's P_closest_hits or P_any_hits as less than the whole of main (see docs/rays.md). */
GPUPRIM_API gpuprim_status gpuprim_kernel_create(gpuprim_context *gp,
                                                 const gpuprim_kernel_desc *desc,
                                                 gpuprim_kernel **out_kernel);

/* Null is ignored. */
GPUPRIM_API void gpuprim_kernel_destroy(gpuprim_context *gp, gpuprim_kernel *kernel);

/* If the view starts at 0 or at a multiple of 256, the kernel's block may have any layout. At any
 * other offset, the block must be one array of uint, int or float, indexed with gpuprim_word. */
typedef struct gpuprim_binding {
    gpuprim_view view; /* if absent, the binding stays as you left it */
    size_t item_size;  /* bytes, a multiple of 4; default 4 */
    /* The view must hold this many items, and the bound range ends with the last of them. By
     * default, the range runs to the end of the buffer. */
    uint32_t item_count;
} gpuprim_binding;

/* A pass has one of three shapes, and one kernel may serve passes of all three. Below, n is the
 * count, S is the number of invocations in a work group, and the extent is (w, h, d).
 *
 *                         a count of items   count_is_groups   an extent
 *   gl_NumWorkGroups      (n / S, 1, 1)      (n, 1, 1)         the extent / the local size
 *   gpuprim_group()       gl_WorkGroupID.x   the same          counts along x, then y, then z
 *   gpuprim_item_count()  n                  n * S             w * h * d
 *   gpuprim_item()        gpuprim_group() * S +                x + w * (y + h * z), from
 *                         gl_LocalInvocationIndex, for both    gl_GlobalInvocationID
 *
 * The divisions round up. An invocation that this puts beyond the count or outside the extent has
 * an item of at least gpuprim_item_count().
 *
 * Either kind of count may be a GPU count, and may need more work groups than GL allows along x.
 * gl_WorkGroupID, gl_NumWorkGroups and gl_GlobalInvocationID still behave as if all lay along x. So
 * with a one-dimensional local size, gl_GlobalInvocationID.x is the item. */
typedef struct gpuprim_pass {
    const gpuprim_kernel *kernel;
    gpuprim_binding bindings[GPUPRIM_MAX_BINDINGS]; /* by storage binding; they may overlap */
    gpuprim_count count; /* read when this pass starts, so an earlier pass may write it */
    const void *params;  /* required if the kernel uses its GPUPRIM_PARAMS block */
    size_t params_size;  /* bytes; must reach the end of that block's last member */
    /* Runs a work group for each of `count`, which gpuprim_group() numbers. */
    bool count_is_groups;
    /* In place of `count`: the invocations along each axis, rounded up to whole work groups. GL's
     * built-in IDs mean what they always do. 0 means 1, but three zeros mean no extent, so leave
     * out the pass for an empty image. */
    uint32_t extent[3];
} gpuprim_pass;

typedef struct gpuprim_dispatch_desc {
    const gpuprim_pass *passes;
    uint32_t pass_count;
} gpuprim_dispatch_desc;

/* Runs the passes in order, and each sees what the earlier ones wrote. All passes are checked
 * before the first one runs. A pass with a count of 0 does not run its `main`. Your textures,
 * images and uniform blocks stay bound, for the kernels to use.
 *
 * Errors: GPUPRIM_ERROR_MISSING if a block that the kernel uses has no buffer. Uniform blocks,
 * atomic counters and storage bindings above 7 are checked only until the first time that they have
 * a buffer. GPUPRIM_ERROR_LIMIT if gpuprim_item_count() could exceed 2^32 - 1, or if an extent
 * needs more work groups along an axis than limits.group_count. GPUPRIM_ERROR_VALUE if:
 * - a pass has an extent together with a count or count_is_groups;
 * - a pass has no extent, and its kernel uses GL's IDs as a position in an image or a volume (see
 *   docs/dispatcher.md);
 * - a pass has an extent or count_is_groups, and its kernel is P_closest_hits or P_any_hits;
 * - `params` end before the block's last member does;
 * - GL cannot bind a view's offset, and the kernel never calls gpuprim_word for that binding;
 * - the kernel declares an array of vec3, structs or matrices whose stride does not match the
 *   view's, such as `vec3 points[]` over items of 12 bytes;
 * - the kernel declares an array of elements wider than 4 bytes, and the binding has the pass's
 *   count or number of items as its item_count, but no item_size;
 * - a module's binding holds the wrong kind of structure or only part of one, or is also the
 *   binding of one of the kernel's own blocks.
 *
 * Faults: GPUPRIM_FAULT_LOOP_CUT. */
GPUPRIM_API gpuprim_status gpuprim_dispatch(gpuprim_context *gp, const gpuprim_dispatch_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
