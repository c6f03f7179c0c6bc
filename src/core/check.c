/* Checks of the caller's buffers, views and counts. */
#include "core/context.h"

#include <stdio.h>

typedef unsigned long long wide;

/* A flag for a checked view that is the word of a GPU count. */
enum {
    IS_COUNT = 1 << 16
};

uint64_t gp_check_buffer(gp_call *call, const char *field, uint32_t buffer) {
    if (!gp_ok(call)) {
        return 0;
    }
    if (buffer == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is required, but its buffer is 0", field);
        return 0;
    }
    const gp_known_buffer *known = call->buffers.items;
    for (uint32_t i = 0; i < call->buffers.count; i++) {
        if (known[i].name == buffer) {
            return known[i].size;
        }
    }
    gp_buffer_state state = gp_buffer_query(call->gp->driver, buffer);
    if (!state.exists) {
        gp_fail(call, GPUPRIM_ERROR_BUFFER, "%s: %u is not a buffer in this GL context", field,
                buffer);
        return 0;
    }
    gp_check_owner(call, field, buffer, GP_READ);
    if (state.locked) {
        gp_fail(call, GPUPRIM_ERROR_MAPPED, "%s: buffer %u is mapped, and not persistently", field,
                buffer);
        return 0;
    }
    gp_watch(call, gp_object_of(call->gp, buffer));
    gp_known_buffer *added = gp_list_add(&call->gp->error, &call->buffers, sizeof *added);
    if (added) {
        *added = (gp_known_buffer){buffer, state.size};
    }
    return gp_ok(call) ? state.size : 0;
}

static uint64_t view_end(gp_view view) {
    return view.offset + (uint64_t)(view.items - 1) * view.stride + view.item_size;
}

/* The first item that ends after the byte at `position`. */
static uint64_t first_ending_after(gp_view view, uint64_t position) {
    uint64_t first_end = view.offset + view.item_size;
    return position < first_end ? 0 : (position - first_end) / view.stride + 1;
}

static uint32_t gcd(uint32_t a, uint32_t b) {
    while (b != 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* An exact test, so interleaved views do not count as overlapping. The pattern of two strided views
 * repeats, so it is enough to test the items of `a` for one period, starting where `b` does. */
static bool views_overlap(gp_view a, gp_view b) {
    if (a.buffer != b.buffer || a.items == 0 || b.items == 0) {
        return false;
    }
    uint64_t first = first_ending_after(a, b.offset);
    uint64_t period = b.stride / gcd(a.stride, b.stride);
    for (uint64_t i = first; i < a.items && i <= first + period; i++) {
        uint64_t start = a.offset + i * a.stride;
        uint64_t j = first_ending_after(b, start);
        if (j >= b.items) {
            return false;
        }
        if (b.offset + j * b.stride < start + a.item_size) {
            return true;
        }
    }
    return false;
}

static bool may_share(const gp_checked_view *a, const gp_checked_view *b) {
    unsigned either = a->flags | b->flags;
    if (!(either & GP_WRITE)) {
        return true;
    }
    bool same = a->view.offset == b->view.offset && a->view.item_size == b->view.item_size &&
                a->view.items == b->view.items &&
                (a->view.stride == b->view.stride || a->view.items == 1);
    bool in_place = (a->flags & b->flags & GP_IN_PLACE) != 0;
    bool own_count = (either & IS_COUNT) && (either & GP_OUT_COUNT);
    return same && (in_place || own_count);
}

static void remember(gp_call *call, gp_checked_view view) {
    gp_checked_view *added = gp_list_add(&call->gp->error, &call->checked, sizeof view);
    if (added) {
        *added = view;
    }
}

static void check_overlap(gp_call *call, gp_checked_view next) {
    const gp_checked_view *checked = call->checked.items;
    for (uint32_t i = 0; i < call->checked.count; i++) {
        const gp_checked_view *other = &checked[i];
        if (!may_share(&next, other) && views_overlap(next.view, other->view)) {
            gp_fail(call, GPUPRIM_ERROR_OVERLAP,
                    "%s (bytes %llu to %llu) overlaps %s (bytes %llu to %llu) in buffer %u",
                    next.field, (wide)next.view.offset, (wide)view_end(next.view), other->field,
                    (wide)other->view.offset, (wide)view_end(other->view), next.view.buffer);
        }
    }
    remember(call, next);
}

void gp_forget_views(gp_call *call) {
    call->checked.count = 0;
}

static void check_layout(gp_call *call, const char *field, gpuprim_view view, size_t item_size) {
    size_t block_size = call->gp->device.limits.block_size;
    if (view.offset % 4 != 0) {
        gp_fail(call, GPUPRIM_ERROR_ALIGNMENT, "%s.offset is %llu, which is not a multiple of 4",
                field, (wide)view.offset);
    } else if (view.stride % 4 != 0) {
        gp_fail(call, GPUPRIM_ERROR_ALIGNMENT, "%s.stride is %llu, which is not a multiple of 4",
                field, (wide)view.stride);
    } else if (view.stride < item_size) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s.stride is %llu, less than an item's %llu bytes",
                field, (wide)view.stride, (wide)item_size);
    } else if (view.stride > block_size) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "%s.stride is %llu, but a storage block on this device holds %llu bytes", field,
                (wide)view.stride, (wide)block_size);
    }
}

static void check_extent(gp_call *call, const char *field, gp_view view, uint64_t buffer_size) {
    const gpuprim_limits *limits = &call->gp->device.limits;
    uint64_t span = view.items > 0 ? view_end(view) - view.offset : 0;
    if (view.offset > buffer_size || span > buffer_size - view.offset) {
        gp_fail(call, GPUPRIM_ERROR_RANGE,
                "%s: %u items of %u bytes at offset %llu and stride %u span %llu bytes, but buffer "
                "%u has %llu in all",
                field, view.items, view.item_size, (wide)view.offset, view.stride, (wide)span,
                view.buffer, (wide)buffer_size);
    }
    span += view.offset % limits->block_alignment;
    if (span > limits->block_size) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "%s: %u items span %llu bytes, but a storage block on this device holds %llu",
                field, view.items, (wide)span, (wide)limits->block_size);
    }
}

gp_view gp_check_view(gp_call *call, const char *field, gpuprim_view view, size_t item_size,
                      uint32_t items, unsigned flags) {
    if (!gp_ok(call) || (view.buffer == 0 && (flags & GP_OPTIONAL))) {
        remember(call, (gp_checked_view){field, {.items = items}, flags});
        return (gp_view){0};
    }
    if (view.buffer == 0 && items == 0) {
        return gp_scratch(call, 0, item_size);
    }
    view.stride = view.stride != 0 ? view.stride : item_size;
    uint64_t buffer_size = gp_check_buffer(call, field, view.buffer);
    check_layout(call, field, view, item_size);
    gp_view checked = {.buffer = view.buffer,
                       .items = items,
                       .offset = view.offset,
                       .stride = (uint32_t)view.stride,
                       .item_size = (uint32_t)item_size};
    check_extent(call, field, checked, buffer_size);
    if (gp_ok(call)) {
        check_overlap(call, (gp_checked_view){field, checked, flags});
    }
    if (flags & GP_WRITE) {
        gp_check_owner(call, field, view.buffer, flags);
    }
    return gp_ok(call) ? checked : (gp_view){0};
}

void gp_require_an_output(gp_call *call) {
    char names[256] = "";
    bool has_items = false;
    const gp_checked_view *checked = call->checked.items;
    for (uint32_t i = 0; i < call->checked.count; i++) {
        if ((checked[i].flags & GP_OUTPUT) == GP_OUTPUT) {
            if (checked[i].view.buffer != 0) {
                return;
            }
            has_items |= checked[i].view.items > 0;
            const size_t used = strlen(names);
            (void)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                           checked[i].field);
        }
    }
    if (has_items) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "there is no output: set at least one of %s", names);
    }
}

gp_count gp_check_count(gp_call *call, const char *field, gpuprim_count count) {
    if (count.buffer == 0) {
        return gp_exactly(count.max);
    }
    if (count.max == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "%s.max is 0, but a count on the GPU needs an upper bound", field);
    }
    gpuprim_view word = {.buffer = count.buffer, .offset = count.offset};
    return gp_latch_count(call, gp_check_view(call, field, word, 4, 1, GP_READ | IS_COUNT),
                          count.max);
}
