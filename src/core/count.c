/* The pass that latches a GPU count. It also writes the indirect dispatches of later passes, which
 * are known only when the call ends. So it is made then, in a launch that was reserved for it. */
#include "core/context.h"

static void reserve_launch(gp_call *call, gp_count count, gp_view word) {
    if (gp_add_launch(call, gp_exactly(1), 1, 1)) {
        gp_latch *latch = gp_control_latch_of(call, count);
        latch->word = word;
        latch->launch = call->launches.count - 1;
    }
}

void gp_size_dispatches(gp_call *call, gp_count count) {
    reserve_launch(call, count, (gp_view){0});
}

gp_count gp_latch_count(gp_call *call, gp_view word, uint32_t max) {
    const gp_count count = gp_take_latch(call, max);
    reserve_launch(call, count, word);
    return count;
}

uint32_t gp_latch_mark(const gp_call *call) {
    return call->latches_taken;
}

void gp_latch_rewind(gp_call *call, uint32_t mark) {
    call->latches_taken = mark;
}

gp_count gp_if_above(gp_count count, uint32_t floor) {
    return (gp_count){count.max, count.latch + floor * GP_LATCH_FLOOR};
}

static void finish_latch(gp_call *call, const gp_latch *latch) {
    GP_RUN(call, core_count, .name = "count", .threads = 32, .word = latch->word,
           .max_count = latch->count.max, .latch = latch->count.latch,
           .dispatch_count = latch->dispatch_count);
    if (gp_ok(call)) {
        gp_launch *launches = call->launches.items;
        gp_launch *kept = &launches[latch->launch];
        const bool overlaps_next = kept->overlaps_next;
        *kept = launches[--call->launches.count];
        kept->overlaps_next = overlaps_next;
        memcpy(&kept->args[GP_ARG_DISPATCHES], latch->dispatches, sizeof latch->dispatches);
    }
}

/* Removes the reserved launches that got no pass, but keeps their barriers. */
static void drop_unused_launches(gp_call *call) {
    gp_launch *launches = call->launches.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < call->launches.count; i++) {
        if (launches[i].program != 0) {
            launches[kept++] = launches[i];
        } else if (kept > 0) {
            launches[kept - 1].overlaps_next &= launches[i].overlaps_next;
        }
    }
    call->launches.count = kept;
}

void gp_finish_latches(gp_call *call) {
    const gp_latch *latches = call->latches.items;
    for (uint32_t i = 0; i < call->latches.count; i++) {
        if (latches[i].word.buffer != 0 || latches[i].dispatch_count > 0) {
            finish_latch(call, &latches[i]);
        }
    }
    drop_unused_launches(call);
    call->latches.count = call->latches_taken = 0;
}
