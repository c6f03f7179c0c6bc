/* The end of a call: reserves the memory that its passes need, and runs them. */
#include "core/context.h"

#include "gl/staging.h"

static void reserve_memory(gp_call *call) {
    gpuprim_context *gp = call->gp;
    if (call->scratch_peak > gp->scratch.size) {
        /* Slack on regrowth, so that a count that creeps up does not allocate every frame. */
        uint64_t slack = gp->scratch.size > 0 ? call->scratch_peak / 32 : 0;
        const uint64_t room = UINT64_C(16) << 30;
        gp_storage_reserve_sparse(gp->driver, &gp->scratch, call->scratch_peak + slack, room,
                                  gp->device.tuning.sparse_from, "gpuprim scratch");
    }
    gp_control_reserve(call);
}

/* Reserving can change these two buffers' names, so until then a range has a stand-in. */
static void settle(const gpuprim_context *gp, gp_range *range) {
    if (range->buffer == GP_SCRATCH_BUFFER) {
        range->buffer = gp->scratch.buffer;
    } else if (range->buffer == GP_CONTROL_BUFFER) {
        *range = gp_control_settle(gp, *range);
    }
}

static void run_launches(gp_call *call) {
    gpuprim_context *gp = call->gp;
    gp_launch_check(gp->driver, call->launches.count);
    if (!gp_ok(call)) {
        return;
    }
    if (gp->junk_scratch && call->scratch_peak > 0) {
        gp_control_spread(gp, GP_CONTROL_JUNK, gp->scratch.buffer, call->scratch_peak);
    }
    gp_turn turn = gp_control_take_turn(call);
    gp_launch *launches = call->launches.items;
    for (gp_launch *launch = launches; launch < launches + call->launches.count; launch++) {
        for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
            settle(gp, &launch->ranges[i]);
        }
        settle(gp, &launch->indirect);
        settle(gp, &launch->count);
        if (!launch->host) {
            launch->args[GP_ARG_ZEROED] = turn.first_zeroed;
            launch->args[GP_ARG_TURN] = turn.number;
        }
    }
    gp_launch_all(gp->driver, launches, call->launches.count, !gp->skip_state_restore);
}

static void finish_programs(gp_call *call) {
    const gp_launch *launches = call->launches.items;
    for (uint32_t i = 0; i < call->launches.count && gp_ok(call); i++) {
        gp_cache_finish(&call->gp->cache, launches[i].program);
    }
}

void gp_flush(gp_call *call) {
    const gpuprim_context *gp = call->gp;
    gp_finish_latches(call);
    if (!gp->in_background) {
        finish_programs(call);
    }
    if (gp_ok(call) && call->launches.count > 0) {
        reserve_memory(call);
        if (gp_ok(call) && !gp->preparing) {
            run_launches(call);
        } else if (gp_ok(call) && !gp->in_background) {
            gp_launch_empty(gp->driver, call->launches.items, call->launches.count,
                            gp_control_words(gp, GP_CONTROL_ZEROS, 3));
        }
    }
    call->launches.count = 0;
}

gpuprim_status gp_end(gp_call *call) {
    gp_flush(call);
    call->gp->in_call = false;
    return call->gp->error.status;
}

gpuprim_status gp_end_and_wait(gp_call *call, bool *out_more) {
    /* Now, while a failure has written nothing. */
    gp_staging_reserve(call->gp->driver, sizeof(uint32_t));
    gp_flush(call);
    *out_more = gp_ok(call) && !call->gp->preparing && gp_control_wants_more(call);
    return gp_end(call);
}
