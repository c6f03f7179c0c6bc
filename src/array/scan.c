#include "array/steps.h"

enum {
    MARGIN = 8 /* places of a tile that array/segments/scan_tile.glsl keeps from the items */
};

void gp_scan(gp_call *call, const gp_scan_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool segmented = args->segments.offsets.buffer != 0;
    bool adds_floats = args->op.type == GPUPRIM_F32 && args->op.op == GPUPRIM_SUM;
    uint64_t mark = gp_scratch_mark(call);
    gp_pass pass = {
        .name = "scan",
        .shader = adds_floats ? "array/scan_floats.comp" : "array/scan.comp",
        .threads = tuning->scan_threads,
        .tile = tuning->scan_threads * tuning->scan_rows * 4,
        .count = args->count,
        .buffers = {{"values", args->values, GP_READ | GP_WIDE},
                    {"out_values", args->out_values, GP_WRITE | GP_WIDE},
                    {"out_total", args->out_total, GP_WRITE}},
        .defines = {{"ROW_COUNT", tuning->scan_rows}},
        .params = {{"inclusive_scan", args->inclusive}},
    };
    if (segmented) {
        pass.tile -= MARGIN;
        gp_division division = gp_divide(call, args->segments, args->count, pass.tile, NULL);
        pass.count = division.steps;
        gp_add_division(&pass, &division);
    }
    gp_add_operator(&pass, args->op, false, segmented);
    gp_run_chained(call, &pass,
                   (gp_chain){.totals_name = "scan.totals",
                              .value_words = segmented ? 2 : 1,
                              .in_place = gp_same_place(args->values, args->out_values),
                              .in_turn = adds_floats});
    gp_scratch_rewind(call, mark);
}

gpuprim_status gpuprim_scan(gpuprim_context *gp, const gpuprim_scan_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_scan", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_scan_args args = {.op = gp_check_operator(call, desc->type, desc->op),
                         .inclusive = desc->inclusive};
    args.count = gp_check_count(call, "count", desc->count);
    args.segments = gp_check_segments(call, desc->segments);
    uint32_t max = args.count.max;
    args.values = gp_check_view(call, "values", desc->values, 4, max, GP_READ | GP_IN_PLACE);
    args.out_values =
        gp_check_view(call, "out_values", desc->out_values, 4, max, GP_WRITE | GP_IN_PLACE);
    args.out_total = gp_check_view(call, "out_total", desc->out_total, 4,
                                   gp_result_count(args.segments), GP_WRITE | GP_OPTIONAL);
    gp_scan(call, &args);
    return gp_end(call);
}
