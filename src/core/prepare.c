/* Prepare mode. A call is listed as usual, along with the ways that smaller counts would take, and
 * execute.c then reserves memory for all of it but launches no work. */
#include "core/context.h"

gpuprim_status gpuprim_set_prepare_mode(gpuprim_context *gp, bool enabled) {
    if (!gp || gp_refuse_inner_call(gp, "gpuprim_set_prepare_mode")) {
        return gp_refusal(gp);
    }
    gp->preparing = enabled;
    return GPUPRIM_OK;
}

static void take(gp_call *call, const gp_way *way, const void *args, uint32_t size) {
    if (gp_ok(call)) {
        uint64_t mark = gp_scratch_mark(call);
        way->run(call, args, size);
        gp_scratch_rewind(call, mark);
    }
}

/* Each at its largest size, which needs the most memory. One that holds no more than the ways
 * before it is never chosen. */
static void foresee(gp_call *call, const gp_way *first, const gp_way *end, const void *args) {
    uint32_t covered = 0;
    for (const gp_way *way = first; way < end; way++) {
        if (way->up_to > covered) {
            covered = way->up_to;
            take(call, way, args, covered);
        }
    }
}

void gp_choose(gp_call *call, const gp_way *ways, const void *args, uint32_t size) {
    const gp_way *chosen = ways;
    while (size > chosen->up_to) {
        chosen++;
    }
    take(call, chosen, args, size);
    if (call->gp->preparing) {
        foresee(call, ways, chosen, args);
    }
}
