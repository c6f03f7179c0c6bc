/* The end of a call: reserves the memory that its passes need, and runs them. */
#include "core/context.h"

#include "gl/staging.h"

typedef gp_storage allocator(gp_driver *driver, uint64_t size, const char *label);

/* Frees the old buffer first, so that both need not fit at once. A buffer that grows again gets
 * size / slack_share extra, so that a slowly rising count does not allocate every frame. */
static void grow(gp_call *call, gp_storage *storage, uint64_t size, uint32_t slack_share,
                 allocator *allocate, const char *label) {
    if (size > storage->size && gp_ok(call)) {
        uint64_t slack = storage->size > 0 ? size / slack_share : 0;
        gp_storage_free(call->gp->driver, storage);
        *storage = allocate(call->gp->driver, size + slack, label);
    }
}

static void reserve_memory(gp_call *call) {
    gpuprim_context *gp = call->gp;
    grow(call, &gp->scratch, call->scratch_peak, 32, gp_storage_allocate, "gpuprim scratch");
    grow(call, &gp->sparse_copy, call->sparse_peak, 4, gp_storage_allocate_sparse, "gpuprim copy");
    gp_control_reserve(call);
}

/* Reserving memory can replace these buffers, so until now a range has a stand-in name. */
static void settle(const gpuprim_context *gp, gp_range *range) {
    if (range->buffer == GP_SCRATCH_BUFFER) {
        range->buffer = gp->scratch.buffer;
    } else if (range->buffer == GP_SPARSE_BUFFER) {
        range->buffer = gp->sparse_copy.buffer;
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
    if (gp->junk_scratch && call->sparse_peak > 0) {
        gp_control_spread(gp, GP_CONTROL_JUNK, gp->sparse_copy.buffer, call->sparse_peak);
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
    gp_launch_all(gp->driver, launches, call->launches.count);
}

static void finish_programs(gp_call *call) {
    const gp_launch *launches = call->launches.items;
    for (uint32_t i = 0; i < call->launches.count && gp_ok(call); i++) {
        gp_cache_finish(&call->gp->cache, launches[i].program);
    }
}

void gp_flush(gp_call *call) {
    const gpuprim_context *gp = call->gp;
    gp_check_watched(call);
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
        gp_receipt_request(call);
    }
    call->launches.count = 0;
}

void gp_on_success(gp_call *call, void (*commit)(gp_call *, gp_object *), gp_object *changed) {
    call->commit = commit;
    call->changed = changed;
}

gpuprim_status gp_end(gp_call *call) {
    gp_flush(call);
    if (call->commit && gp_ok(call)) {
        call->commit(call, call->changed);
    }
    call->gp->in_call = false;
    return call->gp->error.status;
}

gpuprim_status gp_end_and_wait(gp_call *call, bool *out_more) {
    /* Reserve the download's buffer first, so that running out of memory writes nothing. */
    gp_staging_reserve(call->gp->driver, sizeof(uint32_t));
    gp_flush(call);
    *out_more = gp_ok(call) && !call->gp->preparing && gp_control_wants_more(call);
    return gp_end(call);
}
