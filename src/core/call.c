/* A call from gp_begin to gp_end, and the temporary memory that it takes. */
#include "core/context.h"
#include "gl/staging.h"

#include <stdio.h>

enum {
    SCRATCH_ALIGNMENT = 256
};

bool gp_refuse_inner_call(gpuprim_context *gp, const char *name) {
    /* If the outer call has failed, its message is the one to keep. */
    if (gp->in_call && gp_ok(&gp->call)) {
        (void)snprintf(gp->message, sizeof gp->message,
                       "%s: called inside %s, from a debug callback or another thread; call it "
                       "after that has returned",
                       name, gp->call.name);
    }
    return gp->in_call;
}

gp_call *gp_begin(gpuprim_context *gp, const char *name, const void *desc) {
    if (!gp || gp_refuse_inner_call(gp, name)) {
        return NULL;
    }
    gp->in_call = true;
    gp_call *call = &gp->call;
    *call = (gp_call){.gp = gp, .name = name, .records = call->records, .checked = call->checked};
    call->records.count = 0;
    call->checked.count = 0;
    if (!desc) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "the descriptor is null");
    } else if (gp->mark != 0) {
        gp_check_gl_context(call);
    }
    gp->in_call = gp_ok(call);
    return gp_ok(call) ? call : NULL;
}

gpuprim_status gp_refusal(const gpuprim_context *gp) {
    if (!gp) {
        return GPUPRIM_ERROR_MISSING;
    }
    return gp->in_call ? GPUPRIM_ERROR_STATE : gp->call.status;
}

static void reserve_scratch(gp_call *call) {
    gpuprim_context *gp = call->gp;
    if (call->scratch_peak > gp->scratch.size) {
        /* Slack on regrowth, so that a count that creeps up does not allocate every frame. */
        uint64_t slack = gp->scratch.size > 0 ? call->scratch_peak / 32 : 0;
        const uint64_t room = UINT64_C(16) << 30;
        gp_storage_reserve_sparse(call, &gp->scratch, call->scratch_peak + slack, room,
                                  "gpuprim scratch");
    }
    gp_control_reserve(call, call->zeroed_words);
}

void gp_flush(gp_call *call) {
    if (!gp_ok(call) || call->records.count == 0) {
        return;
    }
    reserve_scratch(call);
    if (call->gp->preparing) {
        gp_rehearse(call);
    } else {
        gp_execute(call);
    }
    call->records.count = 0;
}

gpuprim_status gp_end(gp_call *call) {
    gp_flush(call);
    call->gp->in_call = false;
    return call->status;
}

gpuprim_status gp_end_and_ask(gp_call *call, bool *out_answer) {
    const gpuprim_context *gp = call->gp;
    gp_staging_reserve(call, sizeof(uint32_t)); /* now, while a failure has written nothing */
    gp_flush(call);
    if (gp_ok(call) && !gp->preparing) {
        uint32_t answer = gp_control_read(call, GP_CONTROL_ANSWER) - gp->turn;
        if (answer > 1) {
            gp_fail(call, GPUPRIM_ERROR_STATE,
                    "the GPU did not run the call: conditional rendering is active, or "
                    "GPUPRIM_FAULT_SUBGROUP_WIDTH is set");
        }
        *out_answer = answer == 1;
    }
    return gp_end(call);
}

bool gp_preparing(const gp_call *call) {
    return call->gp->preparing;
}

const gp_device *gp_device_of(const gp_call *call) {
    return &call->gp->device;
}

gp_view gp_slice(gp_view view, uint32_t first, uint32_t items) {
    if (view.buffer != 0) {
        view.offset += (uint64_t)first * view.stride;
        view.items = items;
    }
    return view;
}

gp_view gp_storage_view(gp_call *call, const gp_storage *storage, uint64_t offset, uint64_t items,
                        size_t item_size) {
    const gpuprim_limits *limits = &call->gp->device.limits;
    uint64_t room = limits->block_size - offset % limits->block_alignment;
    if (item_size != 0 && items > room / item_size) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "the work needs an array of %llu items of %llu bytes, but a storage block on this "
                "device holds %llu bytes",
                (unsigned long long)items, (unsigned long long)item_size,
                (unsigned long long)limits->block_size);
        items = 0;
    }
    return (gp_view){.buffer = storage->buffer,
                     .items = (uint32_t)items,
                     .offset = offset,
                     .stride = (uint32_t)item_size,
                     .item_size = (uint32_t)item_size};
}

gp_view gp_scratch(gp_call *call, uint64_t items, size_t item_size) {
    const gp_storage scratch = {.buffer = GP_SCRATCH_BUFFER};
    gp_view view = gp_storage_view(call, &scratch, call->scratch_top, items, item_size);
    call->scratch_top += gp_round_up((uint64_t)view.items * item_size, SCRATCH_ALIGNMENT);
    if (call->scratch_top > call->scratch_peak) {
        call->scratch_peak = call->scratch_top;
    }
    return view;
}

uint64_t gp_scratch_mark(const gp_call *call) {
    return call->scratch_top;
}

void gp_scratch_rewind(gp_call *call, uint64_t mark) {
    call->scratch_top = mark;
}

uint32_t gp_zeroed(gp_call *call, uint32_t words) {
    uint32_t first = call->zeroed_words;
    call->zeroed_words += words;
    return first;
}
