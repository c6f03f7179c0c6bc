/* The pass that latches a GPU count. It also writes the indirect dispatches of later passes, which
 * are known only when the call ends. So it is made then, in a launch that was reserved for it. */
#include "core/context.h"

gp_count gp_latch_count(gp_call *call, gp_view word, uint32_t max) {
    uint32_t place = call->launches.count;
    gp_add_launch(call, gp_exactly(1), 1, 1);
    return gp_control_add_latch(call, word, max, place);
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

void gp_finish_latches(gp_call *call) {
    const gp_latch *latches = call->latches.items;
    for (uint32_t i = 0; i < call->latches.count; i++) {
        finish_latch(call, &latches[i]);
    }
    call->latches.count = call->latches_taken = 0;
}
