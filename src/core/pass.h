/* A pass: one dispatch of a kernel of the library.
 *
 * A kernel declares what it takes, in lines that start with @. The build makes a struct of them:
 *
 *     @in ends                    GP_RUN(call, array_expand, .name = "expand", .count = slots,
 *     @out quads out_ranks               .ends = ends, .out_ranks = ranks,
 *     @param count item_count            .item_count = count);
 *
 * A file that the kernel includes may declare more. Those fields are a struct of their own, the
 * file's part: array/key_order.glsl has a gp_array_key_order_part, called `key_order` in the pass.
 *
 * @in, @out and @inout declare blocks, which C gives as views. For a block called NAME, GLSL gets:
 *
 *     NAME(i), NAME_word(i, w)   the first word of item i, and its word w: uints, fit for atomics
 *     HAS_NAME                   0 if the view is absent. An absent @in reads as zeros, and writes
 *                                to an absent @out cost nothing. Test it before using an @inout.
 *
 * These qualifiers may come before the names. The first two use vector accesses, where the view's
 * alignment and the number of blocks allow:
 *
 *     wide       if items have two or four words: NAME_pair(i) and NAME_set_pair(i, v), or
 *                NAME_quad(i) and NAME_set_quad(i, v)
 *     quads      if items have one word: NAME_quad(q) and NAME_set_quad(q, v), for the items 4q to
 *                4q + 3, which must all exist
 *     received   the block is read with gp_receive
 *     polled     the block is read with gp_poll
 *
 * @structure is the view of a whole structure, which the kernel reads through its module.
 *
 * @option is an int constant, fit for #if. Each new value compiles a new variant.
 *
 * @param TYPE is a value that costs no variant. TYPE is bool, int, uint, float, uvec3, uvec4, vec3,
 * `zeroed` for an index from gp_zeroed, or `count`. A count is read as NAME(), and has a NAME_max.
 *
 * All these names are macros in GLSL, so the kernel cannot use them for anything else. It also sees
 * THREADS, TILE and shaders/lib/kernel.glsl. It has no #version line, and each file that it
 * includes comes once, whatever #if surrounds the line. */
#ifndef GPUPRIM_CORE_PASS_H
#define GPUPRIM_CORE_PASS_H

#include "compile/variant.h"
#include "core/view.h"

typedef struct gp_uvec3 {
    uint32_t v[3];
} gp_uvec3;

typedef struct gp_uvec4 {
    uint32_t v[4];
} gp_uvec4;

typedef struct gp_vec3 {
    float v[3];
} gp_vec3;

#define GP_PASS_FIELDS                                                                             \
    const gp_kernel *kernel;                                                                       \
    const char *name;    /* "sort.scatter": a literal, for timings and debuggers */                \
    uint32_t threads;    /* a work group; default group_threads */                                 \
    uint32_t tile;       /* items a work group; default `threads` */                               \
    gp_count count;      /* ceil(count / tile) groups run, and always at least one */              \
    uint32_t max_groups; /* optional: launch no more; the kernel strides by gp_group_count() */

typedef struct gp_pass {
    GP_PASS_FIELDS
} gp_pass;

/* Each kernel's struct starts with the fields above, which are also its member `pass`. */
#define GP_PASS_HEAD                                                                               \
    union {                                                                                        \
        gp_pass pass;                                                                              \
        struct {                                                                                   \
            GP_PASS_FIELDS                                                                         \
        };                                                                                         \
    }

#include "gpuprim_kernels.h"

/* The gp_FILE_pass of a kernel, where FILE is its path under shaders/, with underscores for
 * slashes. */
#define GP_PASS(file, ...)                                                                         \
    ((gp_##file##_pass){.kernel = &gpuprim_impl_##file##_kernel, __VA_ARGS__})

#define GP_RUN(call, file, ...) gp_run(call, &GP_PASS(file, __VA_ARGS__).pass)

#endif
