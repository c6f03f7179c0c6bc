/* The views that the library makes itself: parts of others, and scratch. */
#include "core/context.h"

enum {
    SCRATCH_ALIGNMENT = 256
};

gp_view gp_slice(gp_view view, uint32_t first, uint32_t items) {
    if (view.buffer != 0) {
        view.offset += (uint64_t)first * view.stride;
        view.items = items;
    }
    return view;
}

gp_view gp_as_items_of(gp_view view, uint32_t size) {
    if (view.items > 0) {
        view.items = (view.items - 1) * (view.stride / size) + view.item_size / size;
    }
    view.item_size = view.stride = view.buffer != 0 ? size : 0;
    return view;
}

gp_view gp_packed_view(gp_call *call, uint32_t buffer, uint64_t offset, uint64_t items,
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
    return (gp_view){.buffer = buffer,
                     .items = (uint32_t)items,
                     .offset = offset,
                     .stride = (uint32_t)item_size,
                     .item_size = (uint32_t)item_size};
}

gp_view gp_scratch(gp_call *call, uint64_t items, size_t item_size) {
    gp_view view = gp_packed_view(call, GP_SCRATCH_BUFFER, call->scratch_top, items, item_size);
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
