/* Scans the counts, then finds each output slot's source by searching the sums: Horn, "Stream
 * Reduction Operations for GPGPU Applications" (2005). */
#include "array/steps.h"

enum {
    SLOTS_A_RUN = 8
};

static void expand(gp_call *call, const gpuprim_expand_desc *desc) {
    bool slots = desc->out_sources.buffer || desc->out_ranks.buffer;
    uint32_t capacity = desc->capacity;
    if ((slots || desc->out_count.buffer) && capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0, and has no default");
    }
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view counts = gp_check_view(call, "counts", desc->counts, 4, count.max, GP_READ);
    gp_view out_sources =
        gp_check_view(call, "out_sources", desc->out_sources, 4, capacity, GP_OUTPUT);
    gp_view out_ranks = gp_check_view(call, "out_ranks", desc->out_ranks, 4, capacity, GP_OUTPUT);
    gp_view out_count =
        gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT | GP_OUT_COUNT);
    gp_view out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, GP_OUTPUT);
    gp_require_an_output(call);

    gp_view ends = gp_scratch(call, count.max, 4);
    gp_scan(call, &(gp_scan_args){.op = {.type = GPUPRIM_U32, .saturate = true},
                                  .inclusive = true,
                                  .values = counts,
                                  .count = count,
                                  .out_values = ends});

    /* The pass covers the whole capacity. Groups past the real total end at once, which costs less
     * than a pass to latch that total as a count. */
    GP_RUN(call, array_expand, .name = "expand",
           .tile = gp_device_of(call)->tuning.group_threads * SLOTS_A_RUN,
           .count = gp_exactly(slots ? capacity : 0), .ends = ends, .item_count = count,
           .capacity = capacity, .out_sources = out_sources, .out_ranks = out_ranks,
           .out_count = out_count, .out_total = out_total);
}

GP_OPERATION(gpuprim_expand, gpuprim_expand_desc, expand)
