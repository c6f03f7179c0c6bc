/* A compaction of the keys that start a run. */
#include "array/steps.h"

gpuprim_status gpuprim_runs(gpuprim_context *gp, const gpuprim_runs_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_runs", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_key_order order =
        gp_check_key_order(call, desc->key_type, false, desc->first_bit, desc->bit_count);
    if (!desc->out_keys.buffer && !desc->out_offsets.buffer && !desc->out_count.buffer &&
        !desc->out_total.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "there is no output: set out_keys, out_offsets, out_count or out_total");
    }
    const unsigned output = GP_WRITE | GP_OPTIONAL;
    uint32_t size = gp_key_size(order.type);
    uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    gp_compaction c = {.totals_name = "runs.totals", .order = order, .capacity = capacity};
    gp_count count = gp_check_count(call, "count", desc->count);
    c.keys = gp_check_view(call, "keys", desc->keys, size, count.max, GP_READ);
    c.out_records = gp_check_view(call, "out_keys", desc->out_keys, size, capacity, output);
    c.records = desc->out_keys.buffer ? c.keys : (gp_view){0};
    c.out_indices = gp_check_view(call, "out_offsets", desc->out_offsets, 4,
                                  gp_saturate(capacity + UINT64_C(1)), output);
    c.out_count = gp_check_view(call, "out_count", desc->out_count, 4, 1, output | GP_OUT_COUNT);
    c.out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, output);

    gp_pass pass = {.name = "runs", .shader = "array/runs.comp", .count = count};
    gp_run_compaction(call, &pass, &c);
    return gp_end(call);
}
