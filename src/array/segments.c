/* What operations on segments share: their checks, and the division of their work. */
#include "array/steps.h"

enum {
    DIVIDE_THREADS = 256,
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

static void add_division(gp_pass *pass, const gp_division *division, unsigned cut_access) {
    gp_add_buffer(pass, "offsets", division->segments.offsets, GP_READ);
    gp_add_buffer(pass, "cuts", division->cuts, cut_access);
    gp_add_param(pass, "segment_max", division->segments.count.max);
    gp_add_param(pass, "segment_latch", division->segments.count.latch);
    gp_add_param(pass, "item_max", division->items.max);
    gp_add_param(pass, "item_latch", division->items.latch);
    gp_add_param(pass, "steps_a_tile", division->tile);
}

void gp_add_division(gp_pass *pass, const gp_division *division) {
    add_division(pass, division, GP_READ);
}

gp_division gp_divide(gp_call *call, gp_segments segments, gp_count items, uint32_t tile,
                      const gp_pass *survey) {
    gp_division division = {.segments = segments,
                            .items = items,
                            .steps = gp_exactly(gp_most_steps(segments, items)),
                            .tile = tile};
    division.cuts = gp_scratch(call, gp_ceil_div(division.steps.max, tile) + UINT64_C(2), 4);
    gp_view steps = gp_scratch(call, 1, 4);

    gp_pass pass =
        survey ? *survey
               : (gp_pass){.name = "segments.divide", .shader = "array/segments/divide.comp"};
    pass.threads = DIVIDE_THREADS;
    pass.tile = DIVIDE_THREADS * OFFSETS_A_THREAD;
    /* An invocation for each cut, and as many again for a survey's searches. */
    pass.count = gp_exactly(gp_max(segments.count.max, 2 * division.cuts.items * OFFSETS_A_THREAD));
    pass.max_groups = gp_device_of(call)->tuning.resident_groups;
    add_division(&pass, &division, GP_READ_WRITE);
    gp_add_buffer(&pass, "out_steps", steps, GP_WRITE);
    gp_add_param(&pass, "bad_offsets", gp_zeroed(call, 1));
    gp_add_param(&pass, "finished", gp_zeroed(call, 1));
    gp_run(call, &pass);
    if (items.latch != 0 || segments.count.latch != 0) {
        division.steps = gp_latch_count(call, steps, division.steps.max);
    }
    return division;
}
