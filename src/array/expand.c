/* A scan, then a search from each output: Horn, "Stream Reduction Operations for GPGPU
 * Applications" (2005). */
#include "array/steps.h"

enum {
    THREADS = 256,
    SLOTS_A_RUN = 8
};

gpuprim_status gpuprim_expand(gpuprim_context *gp, const gpuprim_expand_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_expand", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    bool slots = desc->out_sources.buffer || desc->out_ranks.buffer;
    if (!slots && !desc->out_count.buffer && !desc->out_total.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "there is no output: set out_sources, out_ranks, out_count or out_total");
    }
    uint32_t capacity = desc->capacity;
    if ((slots || desc->out_count.buffer) && capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0, and has no default");
    }
    const unsigned output = GP_WRITE | GP_OPTIONAL;
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view counts = gp_check_view(call, "counts", desc->counts, 4, count.max, GP_READ);
    gp_view out_sources =
        gp_check_view(call, "out_sources", desc->out_sources, 4, capacity, output);
    gp_view out_ranks = gp_check_view(call, "out_ranks", desc->out_ranks, 4, capacity, output);
    gp_view out_count =
        gp_check_view(call, "out_count", desc->out_count, 4, 1, output | GP_OUT_COUNT);
    gp_view out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, output);

    gp_view ends = gp_scratch(call, count.max, 4);
    gp_scan(call, &(gp_scan_args){.op = {.type = GPUPRIM_U32, .saturate = true},
                                  .inclusive = true,
                                  .values = counts,
                                  .count = count,
                                  .out_values = ends});

    /* Groups past the real total end at once, which saves latching that as a count. */
    gp_run(call, &(gp_pass){.name = "expand",
                            .shader = "array/expand.comp",
                            .threads = THREADS,
                            .tile = THREADS * SLOTS_A_RUN,
                            .count = gp_exactly(slots ? capacity : 0),
                            .buffers = {{"ends", ends, GP_READ},
                                        {"out_sources", out_sources, GP_WRITE | GP_WIDE},
                                        {"out_ranks", out_ranks, GP_WRITE | GP_WIDE},
                                        {"out_count", out_count, GP_WRITE},
                                        {"out_total", out_total, GP_WRITE}},
                            .params = {{"item_max", count.max},
                                       {"item_latch", count.latch},
                                       {"capacity", capacity}}});
    return gp_end(call);
}
