/* What a primitive is written against. array/expand.c is a short example.
 *
 * A primitive checks its arguments, takes scratch and lists its passes. Nothing runs until gp_end,
 * which waits for the kernels, reserves the scratch and runs the passes with barriers between. So a
 * call that fails anywhere has written nothing. The first error sticks, and the later steps then do
 * nothing: code needs to test gp_ok only before it computes with values that failed their check. */
#ifndef GPUPRIM_CORE_CALL_H
#define GPUPRIM_CORE_CALL_H

#include "core/pass.h"
#include "core/tuning.h"
#include "gpuprim/gpuprim.h"

typedef struct gp_call gp_call;

/* ---- The call ---- */

/* Defines a public function. `list` takes the call and the descriptor, and lists the passes. In
 * prepare mode it may be called several times: see gp_is_within. */
#define GP_OPERATION(name, desc_type, list)                                                        \
    gpuprim_status name(gpuprim_context *gp, const desc_type *desc) {                              \
        gp_call *call = gp_begin_with(gp, #name, desc);                                            \
        if (!call) {                                                                               \
            return gp_refusal(gp);                                                                 \
        }                                                                                          \
        do {                                                                                       \
            list(call, desc);                                                                      \
        } while (gp_list_again(call));                                                             \
        return gp_end(call);                                                                       \
    }

/* Starts a call, which must reach gp_end. `name` opens each of its messages. Gives null if `gp` is
 * null, if its GL context is not current, or if a call is under way: gp_refusal has the status. */
gp_call *gp_begin(gpuprim_context *gp, const char *name);
gpuprim_status gp_refusal(const gpuprim_context *gp);

/* gp_begin for a call with a descriptor, which must not be null. */
gp_call *gp_begin_with(gpuprim_context *gp, const char *name, const void *desc);

bool gp_list_again(gp_call *call);
gpuprim_status gp_end(gp_call *call);

/* gp_end, then waits to learn whether a kernel asked for another call with gp_ask_for_more. */
gpuprim_status gp_end_and_wait(gp_call *call, bool *out_more);

/* Conditional rendering can drop a call's passes, and GL does not report that. A receipt tells the
 * CPU, some time later and with no wait, whether the call ran. A new one is all zeros. */
typedef struct gp_receipt {
    gpuprim_ticket ticket;
    uint32_t turn;
    bool awaited;
} gp_receipt;

/* The receipt must not be awaited yet, and a kernel of the call must use gp_sign_receipt. */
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
    uint32_t lanes; /* in a team */
    gpuprim_limits limits;
    gp_tuning tuning;
} gp_device;

const gp_device *gp_device_of(const gp_call *call);

/* ---- Checks ---- */

enum {
    GP_READ = 1,
    GP_WRITE = 2,
    GP_READ_WRITE = GP_READ | GP_WRITE,
    GP_OPTIONAL = 4,   /* may be absent */
    GP_IN_PLACE = 8,   /* may be exactly another view that has this flag too */
    GP_OUT_COUNT = 16, /* may be the word of a count that gp_check_count took */
    GP_REBUILT = 32,   /* may write a structure's buffer, which is otherwise only to be read */
    GP_OUTPUT = GP_WRITE | GP_OPTIONAL
};

/* The size of a buffer of the caller's that may be read now, or 0 after failing the call. */
uint64_t gp_check_buffer(gp_call *call, const char *field, uint32_t buffer);

/* Checks a view of the caller's, also for overlap with those checked before. A view of no items
 * may be absent even without GP_OPTIONAL. */
gp_view gp_check_view(gp_call *call, const char *field, gpuprim_view view, size_t item_size,
                      uint32_t items, unsigned flags);

/* Fails the call if every GP_OUTPUT so far was absent. The message lists them. */
void gp_require_an_output(gp_call *call);

/* Checks a count of the caller's. One on the GPU is latched: see gp_latch_count. */
gp_count gp_check_count(gp_call *call, const char *field, gpuprim_count count);

/* Lists a pass that clamps the word to `max`, raising the fault if it must, keeps the result and
 * writes the indirect dispatches of later passes. The last 8 latched counts stay valid. */
gp_count gp_latch_count(gp_call *call, gp_view word, uint32_t max);

/* ---- Memory ---- */

/* Packed items at a byte offset. Fails the call with GPUPRIM_ERROR_LIMIT if larger than a block. */
gp_view gp_packed_view(gp_call *call, uint32_t buffer, uint64_t offset, uint64_t items,
                       size_t item_size);

/* Packed, 256-aligned, full of junk, and valid until gp_end or a rewind. Fails the call with
 * GPUPRIM_ERROR_LIMIT if it is larger than a block. */
gp_view gp_scratch(gp_call *call, uint64_t items, size_t item_size);

/* Scratch is a stack: a rewind lets later passes reuse what was taken since the mark. */
uint64_t gp_scratch_mark(const gp_call *call);
void gp_scratch_rewind(gp_call *call, uint64_t mark);

/* Lists a packed copy of the view into memory that is fast to read at random, but can be lost. A
 * call has one such copy at a time. After the passes that read it, list them again on the view
 * itself, with the count from gp_if_copy_lost. That is `count` if the copy was lost, and else 0. */
gp_view gp_copy_to_sparse(gp_call *call, gp_view view, gp_count count);
gp_count gp_if_copy_lost(gp_call *call, gp_count count);

/* Words of the control buffer that are zero until this call's passes write them, at no extra
 * dispatch. Meant for tile state and counters, up to some thousands. Returns the index of the first
 * for gp_zeroed(i) in GLSL. */
uint32_t gp_zeroed(gp_call *call, uint32_t words);

/* ---- Passes ---- */

/* `pass` is the head of a struct from GP_PASS. */
void gp_run(gp_call *call, const gp_pass *pass);

/* Lets the next pass run beside the last one, which saves most of a dispatch's cost. Neither may
 * touch a word that the other writes. The tests allow it only to the pairs that they list. */
void gp_skip_barrier(gp_call *call);

/* Sets every word of the first `count` items to `value`. */
void gp_fill(gp_call *call, gp_view view, gp_count count, uint32_t value);

/* The same with value + i * step for item i. */
void gp_fill_rising(gp_call *call, gp_view view, gp_count count, uint32_t value, uint32_t step);

/* Copies the first `count` items between views of one item size. */
void gp_copy(gp_call *call, gp_view from, gp_view to, gp_count count);

/* ---- Choices that prepare mode must foresee ---- */

/* Whether *size is at most the limit. Use it for each `if` by which a count chooses kernels. When
 * preparing for a larger size, the core lists the call again, and this then lowers *size to the
 * limit and says yes. So the smaller counts of later calls find their kernels and memory ready. */
bool gp_is_within(gp_call *call, uint32_t *size, uint32_t limit);

/* The same for a choice that no size makes. It is false, but a prepared call is also listed with it
 * true. Within one listing, choices with the same `id` get the same answer. */
bool gp_foresees(gp_call *call, uint64_t id);

#endif
