/* Work that runs in a spatial order reaches its own items at random. That is many times slower once
 * they span more memory than the GPU can translate addresses for, so such work is sorted by window
 * first: a run of items small enough. The window's number leads the sort key. */
#ifndef GPUPRIM_GEOMETRY_WINDOW_H
#define GPUPRIM_GEOMETRY_WINDOW_H

#include "core/call.h"

typedef struct gp_windows {
    uint32_t bits;  /* of a window's number: at most 8, and 0 if one holds everything */
    uint32_t items; /* in each */
} gp_windows;

static inline uint64_t gp_span(gp_view view) {
    return (uint64_t)view.items * view.stride;
}

/* For `items` that take `size` bytes in all. */
static inline gp_windows gp_choose_windows(const gp_call *call, uint32_t items, uint64_t size) {
    uint64_t room = gp_device_of(call)->tuning.window_size;
    uint32_t bits = 0;
    while (bits < 8 && size > room << bits) {
        bits++;
    }
    return (gp_windows){bits, gp_max(gp_ceil_div(items, 1u << bits), 1)};
}

#endif
