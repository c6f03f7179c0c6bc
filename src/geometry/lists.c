#include "geometry/lists.h"

#include "array/array.h"

gp_lists gp_check_lists(gp_call *call, gp_batch *batch, const gp_list_args *args) {
    const bool has_results =
        args->out_indices.buffer || (args->out_distances2 && args->out_distances2->buffer);
    if (has_results && args->capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0");
    }
    const uint32_t capacity = has_results ? args->capacity : UINT32_MAX;
    gp_lists lists = {.results.capacity = capacity,
                      .count_name = args->names[0],
                      .write_name = args->names[2],
                      .heavy_name = args->names[3],
                      .offsets = GP_PASS(geometry_list_offsets, .name = args->names[1],
                                         .count = batch->count, .capacity = capacity,
                                         .has_results = has_results)};
    lists.offsets.out_offsets =
        gp_check_view(call, "out_offsets", args->out_offsets, 4, batch->max + 1, GP_OUTPUT);
    lists.results.out_indices =
        gp_check_view(call, "out_indices", args->out_indices, 4, capacity, GP_OUTPUT);
    if (args->out_distances2) {
        lists.results.out_distances2 =
            gp_check_view(call, "out_distances2", *args->out_distances2, 4, capacity, GP_OUTPUT);
    }
    lists.offsets.out_count =
        gp_check_view(call, "out_count", args->out_count, 4, 1, GP_OUTPUT | GP_OUT_COUNT);
    lists.offsets.out_total = gp_check_view(call, "out_total", args->out_total, 4, 1, GP_OUTPUT);
    gp_require_an_output(call);
    batch->span += gp_span_of(lists.results.out_indices) + gp_span_of(lists.results.out_distances2);
    return lists;
}

void gp_begin_lists(gp_call *call, const gp_batch *batch, gp_lists *lists, gp_list_pass light) {
    /* Never empty: it would then share an offset with `starts`, and make the scan in-place, which
     * is another variant to compile. */
    lists->counts = gp_scratch(call, gp_max(batch->count.max, 1), 4);
    light.pass->name = lists->count_name;
    *light.lists = (gp_geometry_lists_part){.out_counts = lists->counts};
    gp_run_batch(call, batch, light.pass);
}

void gp_finish_lists(gp_call *call, const gp_batch *batch, gp_lists *lists, gp_list_pass light,
                     gp_list_pass shared) {
    shared.pass->name = lists->heavy_name;
    *shared.lists = *light.lists;
    gp_share_heavy(call, shared.pass, shared.heavy);

    lists->offsets.starts = lists->results.starts =
        gp_scratch(call, batch->count.max + UINT64_C(1), 4);
    lists->offsets.total = gp_scratch(call, 1, 4);
    gp_scan(call, &(gp_scan_args){.op = {.type = GPUPRIM_U32, .saturate = true},
                                  .values = lists->counts,
                                  .count = batch->count,
                                  .out_values = lists->offsets.starts,
                                  .out_total = lists->offsets.total});
    gp_run(call, &lists->offsets.pass);
    if (lists->offsets.has_results) {
        light.pass->name = lists->write_name;
        light.heavy->heavy = (gp_view){0}; /* it lists no more queries, and needs the block */
        *light.lists = *shared.lists = lists->results;
        gp_run_batch(call, batch, light.pass);
        gp_revisit_heavy(call, shared.pass, shared.heavy);
    }
}
