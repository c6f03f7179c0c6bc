/* The control buffer: the faults, latched counts and zeroed words. shaders/core/control.h has its
 * layout, and only control.c touches it. */
#ifndef GPUPRIM_CORE_CONTROL_H
#define GPUPRIM_CORE_CONTROL_H

#include "core/call.h"
#include "gl/memory.h"
#include "shaders/core/control.h"

/* Stands for the control buffer in a gp_range, until gp_control_settle puts in the real name. A
 * size of 0 in such a range means the header and the whole pool. */
#define GP_CONTROL_BUFFER 0xFFFFFFFEu

typedef struct gp_control {
    gp_storage storage;
    uint32_t pool_words;
    uint32_t used_words;
    uint32_t turn;
} gp_control;

/* ---- Its memory ---- */

/* gp_control_reserve makes room for the call's zeroed words, and gp_control_shrink gives the pool
 * its minimum size. Both may replace the buffer, but they keep the faults. */
void gp_control_reserve(gp_call *call);
void gp_control_shrink(gp_call *call);
void gp_control_free(gpuprim_context *gp);

/* How many bytes the buffer has beyond its minimum size. */
uint64_t gp_control_growth(const gpuprim_context *gp);

/* ---- Latches ---- */

/* A GPU count, with the indirect dispatches that later passes want of it. */
typedef struct gp_latch {
    gp_view word; /* where the count is before it is clamped; absent after gp_take_latch */
    gp_count count;
    uint32_t launch; /* the index of the launch that is reserved for core/count.comp */
    uint32_t dispatch_count;
    struct {
        uint32_t tile, max_groups;
    } dispatches[GP_MAX_DISPATCHES];
} gp_latch;

/* The count's record. Latches are reused, so this is the latest one in its place. */
gp_latch *gp_control_latch_of(gp_call *call, gp_count count);

/* The range where the latching pass will write this dispatch. Absent if the latch is full. */
gp_range gp_control_dispatch(gp_call *call, gp_count count, uint32_t tile, uint32_t max_groups);

/* The count as a uniform block. */
gp_range gp_control_count_block(gp_count count);

/* ---- Running a call ---- */

typedef struct gp_turn {
    uint32_t number;       /* even, and different for each call that runs */
    uint32_t first_zeroed; /* where the call's zeroed words start in the pool */
} gp_turn;

gp_turn gp_control_take_turn(gp_call *call);
gp_range gp_control_settle(const gpuprim_context *gp, gp_range range);

/* ---- The named words ---- */

gp_range gp_control_words(const gpuprim_context *gp, uint32_t first, uint32_t count);

/* Fills the first `size` bytes of a buffer with one of the control buffer's constant words. */
void gp_control_spread(const gpuprim_context *gp, uint32_t word, uint32_t buffer, uint64_t size);
void gp_control_clear(const gpuprim_context *gp, uint32_t word);

/* These two wait for the GPU. They return 0 if the call has failed. */
uint32_t gp_control_read(gp_call *call, uint32_t word);
bool gp_control_wants_more(gp_call *call);

#endif
