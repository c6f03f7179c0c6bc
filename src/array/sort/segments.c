/* Sorts tiny, short and long segments, each by its own method. Only the GPU knows which kinds
 * occur, so the passes for all three run. See shaders/array/sort/segments.h. */
#include "shaders/array/sort/segments.h"

#include "array/sort/steps.h"

enum {
    TINY_THREADS = 128,
    /* In steps. The slack leaves room for a tiny segment that starts at the very end of a tile. */
    TINY_TILE = TINY_THREADS * SORT_TINY_ROWS - SORT_TINY_LENGTH,
    BATCH_PERCENT = 80 /* how much of a radix tile a batch fills on average */
};

void gp_sort_segments(gp_call *call, const gp_sort_args *args) {
    const uint64_t mark = gp_scratch_mark(call);
    const gp_tile_shape shape = gp_longest_radix_shape(call, args);
    const uint32_t room = gp_tile_size(shape);
    const uint32_t tiles_a_batch = room * BATCH_PERCENT / 100 / TINY_TILE;
    const uint32_t steps_a_batch = tiles_a_batch * TINY_TILE;
    const uint32_t batches = gp_ceil_div(gp_most_steps(args->segments, args->count), steps_a_batch);
    const uint32_t survey = gp_zeroed(call, SORT_SURVEY_BATCH(batches));
    const uint32_t piece_ends = gp_zeroed(call, 2 * gp_max(gp_ceil_div(args->count.max, room), 1));
    gp_array_sort_segments_survey_pass first =
        GP_PASS(array_sort_segments_survey, .name = "sort.survey", .survey = survey,
                .steps_a_batch = steps_a_batch, .piece_ends = piece_ends, .piece_size = room);
    const gp_division division = gp_divide_with(call, args->segments, args->count, TINY_TILE,
                                                &first.pass, &first.divide, &first.division);

    gp_view long_count = gp_scratch(call, 1, 4);
    GP_RUN(call, array_sort_segments_tiny, .name = "sort.tiny", .threads = TINY_THREADS,
           .tile = TINY_TILE, .count = division.steps, .out_long_count = long_count,
           .survey = survey, .tiles_a_batch = tiles_a_batch, .items = gp_items_part(args),
           .division = division.part, .key_order = gp_key_order_part(args->order));
    gp_skip_barrier(call);
    gp_array_sort_segments_short_pass batch =
        GP_PASS(array_sort_segments_short, .name = "sort.short", .threads = shape.threads,
                .tile = steps_a_batch, .count = division.steps, .sort_tile.ROW_COUNT = shape.rows,
                .survey = survey, .tiles_a_batch = tiles_a_batch,
                .tile_digits.first_bit = args->order.first_bit, .items = gp_items_part(args),
                .division = division.part, .key_order = gp_key_order_part(args->order));
    gp_sort_tiles(call, &batch.pass, &batch.tile_sort);
    gp_retry_tiles(call, &batch.pass, &batch.tile_sort);
    if (args->count.max > room) {
        gp_sort_args long_ones = *args;
        long_ones.count = gp_latch_count(call, long_count, args->count.max);
        gp_scratch_rewind(call, mark); /* to need no more scratch than a plain sort */
        gp_sort_radix_pieces(call, &long_ones, piece_ends);
    }
    gp_scratch_rewind(call, mark);
}
