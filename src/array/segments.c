/* What operations on segments share: their checks, and the division of their work. */
#include "array/steps.h"

enum {
    OFFSETS_A_THREAD = 8
};

gp_segments gp_check_segments(gp_call *call, gpuprim_segments segments) {
    if (!segments.offsets.buffer && !segments.count.buffer && segments.count.max == 0) {
        return (gp_segments){0};
    }
    gp_count count = gp_check_count(call, "segments.count", segments.count);
    uint32_t boundaries = gp_saturate(count.max + UINT64_C(1));
    return (gp_segments){
        gp_check_view(call, "segments.offsets", segments.offsets, 4, boundaries, GP_READ), count};
}

gp_division gp_divide_with(gp_call *call, gp_segments segments, gp_count items, uint32_t tile,
                           gp_pass *pass, gp_array_segments_divide_part *divide,
                           gp_array_segments_division_part *division) {
    const uint32_t most_steps = gp_most_steps(segments, items);
    *division = (gp_array_segments_division_part){.offsets = segments.offsets,
                                                  .segment_count = segments.count,
                                                  .item_count = items,
                                                  .steps_a_tile = tile};
    divide->out_cuts = gp_scratch(call, gp_ceil_div(most_steps, tile) + UINT64_C(2), 4);
    divide->out_steps = gp_scratch(call, 1, 4);
    divide->bad_offsets = gp_zeroed(call, 1);
    divide->finished = gp_zeroed(call, 1);
    pass->tile = gp_device_of(call)->tuning.group_threads * OFFSETS_A_THREAD;
    /* An invocation for each cut, and as many again for the searches of the sort's survey. */
    pass->count =
        gp_exactly(gp_max(segments.count.max, 2 * divide->out_cuts.items * OFFSETS_A_THREAD));
    pass->max_groups = gp_device_of(call)->tuning.resident_groups;
    gp_run(call, pass);

    gp_division result = {*division, gp_exactly(most_steps)};
    result.part.cuts = divide->out_cuts;
    if (items.latch != 0 || segments.count.latch != 0) {
        result.steps = gp_latch_count(call, divide->out_steps, most_steps);
    }
    return result;
}

gp_division gp_divide(gp_call *call, gp_segments segments, gp_count items, uint32_t tile) {
    gp_array_segments_divide_pass pass = GP_PASS(array_segments_divide, .name = "segments.divide");
    return gp_divide_with(call, segments, items, tile, &pass.pass, &pass.divide, &pass.division);
}
