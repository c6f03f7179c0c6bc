/* Copies and fills by a kernel, which is far faster than GL's own copy. */
#include "core/call.h"

static void copy_or_fill(gp_call *call, gp_view from, gp_view to, gp_count count, uint32_t value,
                         uint32_t step) {
    uint32_t words = gp_max(to.item_size / 4, 1);
    GP_RUN(call, core_copy, .name = from.buffer != 0 ? "copy" : "fill",
           .tile = gp_max(2048 / words, 1), .count = count, .source = from, .target = to,
           .WORDS = words, .value = value, .rise = step);
}

void gp_fill(gp_call *call, gp_view view, gp_count count, uint32_t value) {
    copy_or_fill(call, (gp_view){0}, view, count, value, 0);
}

void gp_fill_rising(gp_call *call, gp_view view, gp_count count, uint32_t value, uint32_t step) {
    copy_or_fill(call, (gp_view){0}, view, count, value, step);
}

void gp_copy(gp_call *call, gp_view from, gp_view to, gp_count count) {
    copy_or_fill(call, from, to, count, 0, 0);
}
