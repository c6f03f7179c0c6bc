/* What a primitive is written against.
 *
 *     gp_call *call = gp_begin_with(gp, "gpuprim_gather", desc);
 *     if (!call) return gp_refusal(gp);
 *     gp_count n = gp_check_count(call, "count", desc->count);
 *     gp_view in = gp_check_view(call, "indices", desc->indices, 4, n.max, GP_READ);
 *     gp_run(call, &(gp_pass){...});
 *     return gp_end(call);
 *
 * Until gp_end, passes are only listed. gp_end then waits for their kernels, reserves the scratch
 * and runs them, with a barrier around each, so a call that fails anywhere has written nothing. The
 * first error sticks and turns the later steps into no-ops: code needs to test gp_ok only before it
 * computes with values that a failed check may have left absurd. */
#ifndef GPUPRIM_CORE_CALL_H
#define GPUPRIM_CORE_CALL_H

#include "base/arithmetic.h"
#include "compile/variant.h"
#include "core/tuning.h"
#include "gpuprim/gpuprim.h"

typedef struct gp_call gp_call;

/* ---- The call ---- */

/* Null, with the message set, if `gp` is, if its GL context is not current, or if another call is
 * under way; gp_refusal then has the status. Otherwise the call must reach gp_end. `name` opens
 * every message of the call. */
gp_call *gp_begin(gpuprim_context *gp, const char *name);
gpuprim_status gp_refusal(const gpuprim_context *gp);

/* gp_begin for a call with a descriptor, which must not be null. */
gp_call *gp_begin_with(gpuprim_context *gp, const char *name, const void *desc);

gpuprim_status gp_end(gp_call *call);

/* Blocks. gp_end, and whether a pass asked for another call with gp_ask_for_more in GLSL. */
gpuprim_status gp_end_and_wait(gp_call *call, bool *out_more);

/* Conditional rendering can drop a call's passes, and GL does not tell. A receipt does, some time
 * later and with no wait. Start from zeros. */
typedef struct gp_receipt {
    gpuprim_ticket ticket;
    uint32_t turn;
    bool awaited;
} gp_receipt;

/* For a receipt that is not awaited, in a call that has a pass with gp_sign_receipt in its GLSL. */
void gp_ask_for_receipt(gp_call *call, gp_receipt *receipt);

/* True, once, if the receipt has just arrived and its call ran. */
bool gp_receipt_shows_run(gp_call *call, gp_receipt *receipt);

bool gp_ok(const gp_call *call);
gp_error *gp_error_of(const gp_call *call); /* for the lower layers to report into */
void gp_fail(gp_call *call, gpuprim_status status, const char *format, ...) GP_PRINTF(3, 4);

/* Fails the call, and gives false, if the pointer is null. */
#define GP_REQUIRE(call, pointer)                                                                  \
    ((pointer) || (gp_fail(call, GPUPRIM_ERROR_MISSING, #pointer " is null"), false))

typedef struct gp_device {
    bool tuned;
    gpuprim_limits limits;
    gp_tuning tuning;
} gp_device;

const gp_device *gp_device_of(const gp_call *call);

/* ---- Views and counts ---- */

/* A checked range of items. All zeros when absent; sizes are bytes. */
typedef struct gp_view {
    uint32_t buffer; /* a GL name, or one of the stand-ins below */
    uint32_t items;
    uint64_t offset;
    uint32_t stride;
    uint32_t item_size;
} gp_view;

#define GP_SCRATCH_BUFFER 0xFFFFFFFFu
#define GP_SPARSE_BUFFER 0xFFFFFFFDu

typedef struct gp_count {
    uint32_t max;
    uint32_t latch; /* where the control buffer holds the real count; 0 if that is `max` */
} gp_count;

enum {
    GP_READ = 1,
    GP_WRITE = 2,
    GP_READ_WRITE = GP_READ | GP_WRITE,

    /* For gp_check_view. */
    GP_OPTIONAL = 4,   /* may be absent */
    GP_IN_PLACE = 8,   /* may be exactly another view that has this flag too */
    GP_OUT_COUNT = 16, /* may be the word of a count that gp_check_count took */
    GP_REBUILT = 32,   /* may write a structure's buffer, which is otherwise only to be read */

    /* For a pass's buffers. */
    GP_WIDE = 64,      /* also give NAME_quad and NAME_set_quad */
    GP_POLLED = 128,   /* read with gp_poll */
    GP_RECEIVED = 256, /* read with gp_receive */
    GP_OWN_BLOCK = 512 /* the shader declares the block, at NAME_BINDING, and the view's offset is
                          a multiple of 256 */
};

/* The size of a buffer of the caller's that may be read now, or 0 after failing the call. */
uint64_t gp_check_buffer(gp_call *call, const char *field, uint32_t buffer);

/* Checks a view of the caller's, also for overlap with those checked before. A view of no items
 * may be absent even without GP_OPTIONAL. */
gp_view gp_check_view(gp_call *call, const char *field, gpuprim_view view, size_t item_size,
                      uint32_t items, unsigned flags);

/* Checks a count of the caller's. One on the GPU is latched: see gp_latch_count. */
gp_count gp_check_count(gp_call *call, const char *field, gpuprim_count count);

/* Lists a pass that clamps the word to `max`, raising the fault if it must, keeps the result and
 * writes the indirect dispatches of later passes. The last 8 latched counts stay valid. */
gp_count gp_latch_count(gp_call *call, gp_view word, uint32_t max);

/* A GPU count that the library's kernels see as 0 unless it is above `floor`, at most 65,535. */
gp_count gp_if_above(gp_count count, uint32_t floor);

static inline gp_count gp_exactly(uint32_t n) {
    return (gp_count){.max = n};
}

static inline gp_count gp_at_most(gp_count count, uint32_t max) {
    return (gp_count){gp_min(count.max, max), count.latch};
}

static inline bool gp_same_place(gp_view a, gp_view b) {
    return a.buffer == b.buffer && a.offset == b.offset;
}

/* `items` items of `view`, from `first` on. */
gp_view gp_slice(gp_view view, uint32_t first, uint32_t items);

/* Packed items at a byte offset. Fails the call with GPUPRIM_ERROR_LIMIT if larger than a block. */
gp_view gp_packed_view(gp_call *call, uint32_t buffer, uint64_t offset, uint64_t items,
                       size_t item_size);

/* ---- Memory ---- */

/* Packed, 256-aligned, full of junk, and valid until gp_end or a rewind. Fails the call with
 * GPUPRIM_ERROR_LIMIT if it is larger than a block. */
gp_view gp_scratch(gp_call *call, uint64_t items, size_t item_size);

/* Scratch is a stack: a rewind lets later passes reuse what was taken since the mark. */
uint64_t gp_scratch_mark(const gp_call *call);
void gp_scratch_rewind(gp_call *call, uint64_t mark);

/* Lists a packed copy of the view into memory that is fast to read at random, but can be lost. A
 * call has one such copy at a time. After the passes that read it, run them again on the view
 * itself over gp_if_copy_lost, which is 0 unless it was, and then `count`. */
gp_view gp_copy_to_sparse(gp_call *call, gp_view view, gp_count count);
gp_count gp_if_copy_lost(gp_call *call, gp_count count);

/* Words of the control buffer that are zero until this call's passes write them, at no extra
 * dispatch. Meant for tile state and counters, up to some thousands. Returns the index of the first
 * for gp_zeroed(i) in GLSL. */
uint32_t gp_zeroed(gp_call *call, uint32_t words);

/* ---- Passes ---- */

/* The dispatcher declares, for a buffer called NAME:
 *
 *   HAS_NAME             1, or 0 if the view is absent, and then nothing else exists
 *   NAME(i)              the first word of item i: a uint lvalue, fit for atomics
 *   NAME_word(i, w)      word w of item i
 *
 * and with GP_WIDE, for items of one, two or four words, through vector accesses where the
 * view's alignment and the number of blocks allow:
 *
 *   uvec4 NAME_quad(q)   items 4q to 4q + 3, which must all exist; or the four-word item q
 *   uvec2 NAME_pair(i)   instead, for two-word items
 *   NAME_set_quad(q, v), NAME_set_pair(i, v)
 *
 * Without GP_WRITE the block is readonly. */
typedef struct gp_buffer {
    const char *name;
    gp_view view;
    unsigned flags;
} gp_buffer;

/* Besides its buffers, a kernel sees what shaders/lib/kernel.glsl declares, and:
 *
 *   THREADS, TILE        as uint constants; the dispatcher writes the local size
 *   each define          as a decimal int, fit for #if; a new value is a new variant
 *   each param           as a uint; floats travel through gp_float_bits and uintBitsToFloat
 *
 * Buffer, define and param names are macros, so a shader cannot use them for anything else.
 * Lists end at the first null name. All strings must be literals. A kernel has no #version line and
 * may #include "lib/x.glsl"; each file is included once, whatever #if surrounds the line. */
typedef struct gp_pass {
    const char *name;    /* "sort.scatter": for timings and debuggers */
    const char *shader;  /* its path under shaders/ */
    uint32_t threads;    /* a work group; default 256 */
    uint32_t tile;       /* items a work group; default `threads` */
    gp_count count;      /* ceil(count / tile) groups run, and always at least one */
    uint32_t max_groups; /* optional: launch no more; the kernel strides by gp_group_count() */
    gp_buffer buffers[GP_MAX_BUFFERS];
    gp_value defines[GP_MAX_DEFINES];
    gp_value params[GP_MAX_PARAMS];
    const char *surplus; /* a name that was added to a full list */
} gp_pass;

void gp_run(gp_call *call, const gp_pass *pass);

/* Lets the next pass run beside the last one, which saves most of a dispatch's cost. Neither may
 * touch a word that the other writes. The tests allow it only to the pairs that they list. */
void gp_skip_barrier(gp_call *call);

/* For what several passes share. If the list is full, gp_run fails the call. */
void gp_add_buffer(gp_pass *pass, const char *name, gp_view view, unsigned flags);
void gp_add_define(gp_pass *pass, const char *name, uint32_t value);
void gp_add_param(gp_pass *pass, const char *name, uint32_t value);

/* Lets a kernel test a define against a public enumerator, by its name. */
#define GP_ADD_ENUMERATOR(pass, name) gp_add_define(pass, #name, name)

/* A second count reaches a kernel as two params, its max and its latch: see gp_count_at in GLSL. */

/* Sets every word of the first `count` items to `value`. */
void gp_fill(gp_call *call, gp_view view, gp_count count, uint32_t value);

/* The same with value + i * step for item i. */
void gp_fill_rising(gp_call *call, gp_view view, gp_count count, uint32_t value, uint32_t step);

/* Copies the first `count` items between views of one item size. */
void gp_copy(gp_call *call, gp_view from, gp_view to, gp_count count);

/* ---- Algorithms that depend on a size ---- */

typedef struct gp_way {
    uint32_t up_to; /* the largest size that it is for: UINT32_MAX in the last way */
    void (*run)(gp_call *call, const void *args, uint32_t size);
} gp_way;

/* Runs the first way that holds the size, and gives back the scratch that it took. Any choice of
 * kernels by count must go through this, so that prepare mode can foresee the smaller counts. */
void gp_choose(gp_call *call, const gp_way *ways, const void *args, uint32_t size);

#endif
