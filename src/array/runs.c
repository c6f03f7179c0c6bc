/* A compaction of the keys that start a run. */
#include "array/steps.h"

static void runs(gp_call *call, const gpuprim_runs_desc *desc) {
    gp_key_order order =
        gp_check_key_order(call, desc->key_type, false, desc->first_bit, desc->bit_count);
    uint32_t size = gp_key_size(order.type);
    uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    gp_array_runs_pass pass =
        GP_PASS(array_runs, .name = "runs", .count = gp_check_count(call, "count", desc->count),
                .key_order = gp_key_order_part(order), .compact.capacity = capacity);
    gp_array_compact_part *c = &pass.compact;
    c->keys = gp_check_view(call, "keys", desc->keys, size, pass.count.max, GP_READ);
    c->out_records = gp_check_view(call, "out_keys", desc->out_keys, size, capacity, GP_OUTPUT);
    c->records = desc->out_keys.buffer ? c->keys : (gp_view){0};
    c->out_indices = gp_check_view(call, "out_offsets", desc->out_offsets, 4,
                                   gp_saturate(capacity + UINT64_C(1)), GP_OUTPUT);
    c->out_count =
        gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT | GP_OUT_COUNT);
    c->out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, GP_OUTPUT);
    gp_require_an_output(call);
    gp_run_compaction(call, &pass.pass, c, &pass.chain, "runs.totals");
}

GP_OPERATION(gpuprim_runs, gpuprim_runs_desc, runs)
