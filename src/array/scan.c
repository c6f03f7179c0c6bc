#include "array/steps.h"

void gp_scan(gp_call *call, const gp_scan_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_pass pass = {
        .name = "scan",
        .shader = "array/scan.comp",
        .threads = tuning->scan_threads,
        .tile = tuning->scan_threads * tuning->scan_rows * 4,
        .count = args->count,
        .buffers = {{"values", args->values, GP_READ | GP_WIDE},
                    {"out_values", args->out_values, GP_WRITE | GP_WIDE},
                    {"out_total", args->out_total, GP_WRITE}},
        .params = {{"inclusive_scan", args->inclusive}},
    };
    gp_add_operator(&pass, args->op);

    if (args->op.type == GPUPRIM_F32 && args->op.op == GPUPRIM_SUM) {
        pass.shader = "array/scan_floats.comp";
        gp_run_twice(call, &pass, "scan.totals", 16);
        return;
    }
    /* Look-back may read a tile that is not its own. */
    gp_run_chained(call, &pass, "scan.totals", !gp_same_place(args->values, args->out_values));
}

gpuprim_status gpuprim_scan(gpuprim_context *gp, const gpuprim_scan_desc *desc) {
    gp_call *call = GP_BEGIN(gp, "gpuprim_scan", &desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_scan_args args = {.op = gp_check_operator(call, desc->type, desc->op),
                         .inclusive = desc->inclusive};
    args.count = gp_check_count(call, "count", desc->count);
    uint32_t max = args.count.max;
    args.values = gp_check_view(call, "values", desc->values, 4, max, GP_READ | GP_IN_PLACE);
    args.out_values =
        gp_check_view(call, "out_values", desc->out_values, 4, max, GP_WRITE | GP_IN_PLACE);
    args.out_total =
        gp_check_view(call, "out_total", desc->out_total, 4, 1, GP_WRITE | GP_OPTIONAL);
    gp_scan(call, &args);
    return gp_end(call);
}
