/* A call from gp_begin to gp_end, and the temporary memory that it takes. */
#include "core/context.h"
#include "core/memory.h"
#include "core/staging.h"

#include <stdlib.h>

enum {
    SCRATCH_ALIGNMENT = 256
};

void *gp_list_add(gp_call *call, gp_list *list, size_t item_size) {
    if (list->count == list->capacity) {
        uint32_t capacity = gp_max(2 * list->capacity, 16);
        void *items = realloc(list->items, capacity * item_size);
        if (!items) {
            gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
            return NULL;
        }
        list->items = items;
        list->capacity = capacity;
    }
    return memset((char *)list->items + list->count++ * item_size, 0, item_size);
}

gp_call *gp_begin(gpuprim_context *gp, const char *name, const void *desc) {
    if (!gp) {
        return NULL;
    }
    gp_call *call = &gp->call;
    *call = (gp_call){.gp = gp, .name = name, .records = call->records, .checked = call->checked};
    call->records.count = 0;
    call->checked.count = 0;
    if (!desc) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "the descriptor is null");
        return NULL;
    }
    return call;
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
    if (gp_ok(call) && UINT64_C(8) * call->zeroed_words > gp_zeroed_size(gp)) {
        gp_control_resize(call, call->zeroed_words + call->zeroed_words / 2);
    }
}

gpuprim_status gp_end(gp_call *call) {
    if (call->zeroed_words > 0 && !call->clearer_recorded) {
        gp_fill(call, gp_scratch(call, 0, 4), gp_exactly(0), 0);
    }
    if (gp_ok(call) && call->records.count > 0) {
        reserve_scratch(call);
        if (gp_ok(call) && !call->gp->preparing) {
            gp_execute(call);
        }
    }
    return call->status;
}

gpuprim_status gp_end_and_read(gp_call *call, gp_view word, uint32_t *out_value) {
    const gpuprim_context *gp = call->gp;
    gp_staging_reserve(call, sizeof *out_value); /* now, while a failure has written nothing */
    if (gp_end(call) == GPUPRIM_OK && !gp->preparing) {
        GLuint buffer = word.buffer == GP_SCRATCH_BUFFER ? gp->scratch.buffer : word.buffer;
        gp_download(call, buffer, word.offset, sizeof *out_value, out_value);
    }
    return call->status;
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
