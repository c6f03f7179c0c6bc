#include "array/steps.h"

enum {
    MARGIN = 8 /* places in a tile that array/segments/scan_tile.glsl needs as padding */
};

void gp_scan(gp_call *call, const gp_scan_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool segmented = args->segments.offsets.buffer != 0;
    bool adds_floats = args->op.type == GPUPRIM_F32 && args->op.op == GPUPRIM_SUM;
    uint64_t mark = gp_scratch_mark(call);
    gp_array_scan_pass pass = GP_PASS(
        array_scan, .name = "scan", .threads = tuning->scan_threads,
        .tile = tuning->scan_threads * tuning->scan_rows * 4, .count = args->count,
        .values = args->values, .out_values = args->out_values, .out_total = args->out_total,
        .ROW_COUNT = tuning->scan_rows, .ADDS_FLOATS = adds_floats,
        .inclusive_scan = args->inclusive, .operator= gp_operator_part(args->op, false, segmented));
    if (segmented) {
        pass.tile -= MARGIN;
        gp_division division = gp_divide(call, args->segments, args->count, pass.tile);
        pass.count = division.steps;
        pass.division = division.part;
    }
    gp_run_chained(call, &pass.pass, &pass.chain,
                   (gp_chain){.totals_name = "scan.totals",
                              .value_words = segmented ? 2 : 1,
                              .in_place = gp_same_place(args->values, args->out_values),
                              .in_turn = adds_floats});
    gp_scratch_rewind(call, mark);
}

static void scan(gp_call *call, const gpuprim_scan_desc *desc) {
    gp_scan_args args = {.op = gp_check_operator(call, desc->type, desc->op),
                         .inclusive = desc->inclusive};
    args.count = gp_check_count(call, "count", desc->count);
    args.segments = gp_check_segments(call, desc->segments);
    uint32_t max = args.count.max;
    args.values = gp_check_view(call, "values", desc->values, 4, max, GP_READ | GP_IN_PLACE);
    args.out_values =
        gp_check_view(call, "out_values", desc->out_values, 4, max, GP_WRITE | GP_IN_PLACE);
    args.out_total = gp_check_view(call, "out_total", desc->out_total, 4,
                                   gp_result_count(args.segments), GP_OUTPUT);
    gp_scan(call, &args);
}

GP_OPERATION(gpuprim_scan, gpuprim_scan_desc, scan)
