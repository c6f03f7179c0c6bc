#include "geometry/batch.h"

#include "array/array.h"

#include <math.h>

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
    batch->span += gp_span_of(checked);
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
