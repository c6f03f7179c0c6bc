#include "geometry/batch.h"

#include "array/array.h"

#include <math.h>

static uint64_t span_of(gp_view view) {
    return (uint64_t)view.items * view.stride;
}

/* query_order is empty rather than absent, so that sorted and unsorted batches share a variant. */
static gp_batch begin_batch(gp_call *call, gp_view structure, gp_count count,
                            uint32_t work_budget) {
    return (gp_batch){
        .part = {.structure = structure,
                 .query_order = gp_scratch(call, 0, 4),
                 .work_budget = work_budget != 0 ? work_budget : GPUPRIM_DEFAULT_WORK_BUDGET},
        .count = count,
        .max = count.max,
        .threads = gp_device_of(call)->tuning.query_threads};
}

gp_batch gp_check_batch(gp_call *call, gp_view structure, const char *field, gpuprim_view queries,
                        size_t query_size, gpuprim_count count, uint32_t work_budget) {
    gp_batch batch =
        begin_batch(call, structure, gp_check_count(call, "count", count), work_budget);
    batch.part.queries = gp_check_each(call, &batch, field, queries, query_size, GP_READ);
    return batch;
}

gp_batch gp_batch_of_items(gp_call *call, gp_view structure, const gp_shape *shape,
                           uint32_t count_word, uint32_t work_budget) {
    gp_batch batch = begin_batch(call, structure, gp_exactly(shape->max), work_budget);
    if (shape->gpu_count) {
        gp_view word = gp_packed_view(call, structure.buffer, UINT64_C(4) * count_word, 1, 4);
        batch.count = gp_latch_count(call, word, shape->max);
    }
    batch.count.max = shape->most;
    return batch;
}

gp_view gp_check_each(gp_call *call, gp_batch *batch, const char *field, gpuprim_view view,
                      size_t item_size, unsigned flags) {
    const gp_view checked = gp_check_view(call, field, view, item_size, batch->max, flags);
    batch->span += span_of(checked);
    return checked;
}

float gp_check_distance(gp_call *call, const char *field, float distance) {
    if (!(distance >= 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s is %g, not 0 or more", field, (double)distance);
    }
    return distance;
}

float gp_check_distance_limit(gp_call *call, const char *field, float limit) {
    return gp_check_distance(call, field, limit) == 0 ? INFINITY : limit;
}

/* Once sorted in space, queries access their own inputs and outputs at random. That is many times
 * slower if those span more memory than the GPU can translate addresses for. So the batch is cut
 * into windows, runs of queries that span little enough memory. A key's top bits are the number of
 * its window, so the sort reorders queries only within a window. */
uint32_t gp_window_bits(const gp_call *call, const gp_batch *batch) {
    const uint64_t room = gp_device_of(call)->tuning.window_size;
    const uint64_t span = batch->span * batch->count.max / gp_max(batch->max, 1);
    uint32_t bits = 0;
    while (bits < 8 && span > room << bits) {
        bits++;
    }
    return bits;
}

gp_geometry_order_keys_part gp_take_order_keys(gp_call *call, const gp_batch *batch,
                                               uint32_t bits) {
    const uint32_t window_bits = gp_window_bits(call, batch);
    const uint32_t window_size = gp_ceil_div(batch->count.max, 1u << window_bits);
    return (gp_geometry_order_keys_part){.out_keys = gp_scratch(call, batch->count.max, 4),
                                         .window_size = window_size,

                                         .place_bits = bits - window_bits};
}

void gp_sort_batch(gp_call *call, gp_batch *batch, gp_geometry_order_keys_part keys, gp_count count,
                   gp_view out_keys) {
    batch->part.query_order = gp_scratch(call, count.max, 4);
    batch->part.ordered_count = count;
    gp_sort(call,
            &(gp_sort_args){.order = gp_low_bits(keys.place_bits + gp_window_bits(call, batch)),
                            .keys = keys.out_keys,
                            .count = count,
                            .out_keys = out_keys,
                            .out_values = batch->part.query_order});
}

void gp_run_batch(gp_call *call, const gp_batch *batch, gp_pass *pass) {
    pass->count = batch->count;
    pass->threads = pass->threads != 0 ? pass->threads : batch->threads;
    if (batch->count.max > 0) {
        gp_run(call, pass);
    }
}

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
    batch->span += span_of(lists.results.out_indices) + span_of(lists.results.out_distances2);
    return lists;
}

void gp_run_lists(gp_call *call, const gp_batch *batch, gp_lists lists, gp_pass *pass,
                  gp_geometry_lists_part *part) {
    /* Never empty: it would then share an offset with `starts`, and make the scan in-place, which
     * is another variant to compile. */
    const gp_view counts = gp_scratch(call, gp_max(batch->count.max, 1), 4);
    pass->name = lists.count_name;
    *part = (gp_geometry_lists_part){.out_counts = counts};
    gp_run_batch(call, batch, pass);

    lists.offsets.starts = lists.results.starts =
        gp_scratch(call, batch->count.max + UINT64_C(1), 4);
    lists.offsets.total = gp_scratch(call, 1, 4);
    gp_scan(call, &(gp_scan_args){.op = {.type = GPUPRIM_U32, .saturate = true},
                                  .values = counts,
                                  .count = batch->count,
                                  .out_values = lists.offsets.starts,
                                  .out_total = lists.offsets.total});
    gp_run(call, &lists.offsets.pass);
    if (lists.offsets.has_results) {
        pass->name = lists.write_name;
        *part = lists.results;
        gp_run_batch(call, batch, pass);
    }
}
