/* The interface that primitives are written against. array/expand.c is a short example.
 *
 * A primitive checks its arguments, takes scratch and lists its passes. Nothing runs until gp_end,
 * which waits for the kernels to compile, reserves the scratch and runs the passes with barriers
 * between them. So a call that fails anywhere has written nothing. After an error, later steps do
 * nothing: test gp_ok only before computing with a value whose check may have failed. */
#ifndef GPUPRIM_CORE_CALL_H
#define GPUPRIM_CORE_CALL_H

#include "core/pass.h"
#include "core/tuning.h"
#include "gpuprim/gpuprim.h"

typedef struct gp_call gp_call;

/* ---- The call ---- */

/* Defines a public function. `list` takes the call and the descriptor, and lists the passes.
 * Prepare mode may call `list` several times: see gp_is_within. */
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

/* Starts a call, which gp_end must end. `name` starts its error messages. Returns null if `gp` is
 * null, its GL context is not current, or a call is under way; gp_refusal then gives the status. */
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

/* The receipt must not be `awaited` already. A kernel of the call must use gp_sign_receipt. */
void gp_ask_for_receipt(gp_call *call, gp_receipt *receipt);

/* True if the receipt has just arrived and shows that its call ran. It is true only once. */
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
    GP_IN_PLACE = 8,   /* may coincide with another view that also has this flag */
    GP_OUT_COUNT = 16, /* may coincide with the word of a count given to gp_check_count */
    GP_REBUILT = 32,   /* may write a structure's buffer, which is otherwise read-only */
    GP_OUTPUT = GP_WRITE | GP_OPTIONAL
};

/* Checks that the caller's buffer may be read now. Returns its size, or 0 on failure. */
uint64_t gp_check_buffer(gp_call *call, const char *field, uint32_t buffer);

/* Checks one of the caller's views, including for overlap with the views checked before it. A view
 * of no items may be absent even without GP_OPTIONAL. */
gp_view gp_check_view(gp_call *call, const char *field, gpuprim_view view, size_t item_size,
                      uint32_t items, unsigned flags);

/* Fails the call if all the views checked as GP_OUTPUT were absent, unless none would have an item.
 * The message lists them. */
void gp_require_an_output(gp_call *call);

/* Checks one of the caller's counts. A count on the GPU is latched: see gp_latch_count. */
gp_count gp_check_count(gp_call *call, const char *field, gpuprim_count count);

/* Lists a pass that reads a count from `word`, clamps it to `max`, and keeps it in a latch. The
 * pass raises a fault if it had to clamp, and writes the indirect dispatches of later passes.
 * Latches are reused, so only the last 8 latched counts stay valid. */
gp_count gp_latch_count(gp_call *call, gp_view word, uint32_t max);

/* Takes a latch for a count of at most `max`, which a kernel of the caller's will store in
 * gp_control[latch]. Call gp_size_dispatches after that kernel, and before any pass with the count.
 * It lists a pass that writes their indirect dispatches, unless none of them needs one. */
gp_count gp_take_latch(gp_call *call, uint32_t max);
void gp_size_dispatches(gp_call *call, gp_count count);

/* A rewind lets later counts reuse the latches taken since the mark, so older ones stay valid. */
uint32_t gp_latch_mark(const gp_call *call);
void gp_latch_rewind(gp_call *call, uint32_t mark);

/* ---- Memory ---- */

/* A view of packed items at a byte offset. Fails with GPUPRIM_ERROR_LIMIT if it exceeds a block. */
gp_view gp_packed_view(gp_call *call, uint32_t buffer, uint64_t offset, uint64_t items,
                       size_t item_size);

/* Takes temporary memory, which is packed, 256-aligned, uninitialised, and valid until gp_end or a
 * rewind. Fails the call with GPUPRIM_ERROR_LIMIT if it is larger than a storage block. */
gp_view gp_scratch(gp_call *call, uint64_t items, size_t item_size);

/* Scratch is a stack: a rewind lets later passes reuse what was taken since the mark. */
uint64_t gp_scratch_mark(const gp_call *call);
void gp_scratch_rewind(gp_call *call, uint64_t mark);

/* Lists a packed copy of the view into sparse memory, which is fast to read at random but can be
 * lost. A call has one such copy at a time. To recover from a loss, list the passes that read the
 * copy a second time, on the original view and with the count from gp_if_copy_lost. That count is
 * `count` if the copy was lost, and otherwise 0. If the GPU finds more than `items_a_read` items
 * for each of `reads`, it copies nothing, and the copy counts as lost. */
gp_view gp_copy_to_sparse(gp_call *call, gp_view view, gp_count count, gp_count reads,
                          float items_a_read);
gp_count gp_if_copy_lost(gp_call *call, gp_count count);

/* Takes words of the control buffer that start as zeros, with no dispatch to clear them. They suit
 * tile state and counters, up to some thousands of words. Returns the index of the first word,
 * which a kernel takes as a `zeroed` param and uses in gp_zeroed(i). */
uint32_t gp_zeroed(gp_call *call, uint32_t words);

/* ---- Passes ---- */

/* `pass` is the head of a struct from GP_PASS. */
void gp_run(gp_call *call, const gp_pass *pass);

/* Lets the next pass overlap the previous one, which saves most of a dispatch's cost. Neither may
 * touch a word that the other writes. The tests keep a list of the pairs that may overlap. */
void gp_skip_barrier(gp_call *call);

/* Sets every word of the first `count` items to `value`. */
void gp_fill(gp_call *call, gp_view view, gp_count count, uint32_t value);

/* Like gp_fill, but item i gets value + i * step. */
void gp_fill_rising(gp_call *call, gp_view view, gp_count count, uint32_t value, uint32_t step);

/* Copies the first `count` items between views of one item size. */
void gp_copy(gp_call *call, gp_view from, gp_view to, gp_count count);

/* ---- Choices that prepare mode must foresee ---- */

/* Whether *size is at most `limit`. Use it in every `if` where a count decides which kernels run.
 * In prepare mode, if *size is larger, the call is listed once more, and this time the function
 * lowers *size to `limit` and returns true. That way, later calls with smaller counts find their
 * kernels and memory ready. */
bool gp_is_within(gp_call *call, uint32_t *size, uint32_t limit);

/* The same for a choice that does not depend on a size. Returns false, but prepare mode lists the
 * call again with the answer true. Within a listing, one `id` always gets one answer. */
bool gp_foresees(gp_call *call, uint64_t id);

#endif
