#include "array/steps.h"

enum {
    LOADS_IN_FLIGHT = 4
};

void gp_reduce(gp_call *call, gp_operator op, gp_view values, gp_count count, gp_view out_total) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    uint32_t components = values.item_size / 4;
    uint64_t mark = gp_scratch_mark(call);
    gp_view partials = gp_scratch(call, tuning->resident_groups, 16);
    gp_pass pass = {
        .name = "reduce",
        .shader = "array/reduce.comp",
        .threads = tuning->reduce_threads,
        .tile = tuning->reduce_threads * LOADS_IN_FLIGHT * (components == 1 ? 4 : 1),
        .count = count,
        .max_groups = tuning->resident_groups,
        .buffers = {{"values", values, components == 3 ? GP_READ : GP_READ | GP_WIDE},
                    {"partials", partials, GP_READ_WRITE},
                    {"out_total", out_total, GP_WRITE}},
        .defines = {{"COMPONENTS", components}},
        .params = {{"finished", gp_zeroed(call, 1)}},
    };
    gp_add_operator(&pass, op);
    gp_run(call, &pass);
    gp_scratch_rewind(call, mark);
}

gpuprim_status gpuprim_reduce(gpuprim_context *gp, const gpuprim_reduce_desc *desc) {
    gp_call *call = GP_BEGIN(gp, "gpuprim_reduce", &desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_operator op = gp_check_operator(call, desc->type, desc->op);
    if (desc->components > 4) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "components is %u; it must be at most 4",
                desc->components);
    }
    size_t size = sizeof(uint32_t) * gp_max(desc->components, 1);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view values = gp_check_view(call, "values", desc->values, size, count.max, GP_READ);
    gp_view out_total = gp_check_view(call, "out_total", desc->out_total, size, 1, GP_WRITE);
    gp_reduce(call, op, values, count, out_total);
    return gp_end(call);
}
