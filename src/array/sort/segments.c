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

/* Only passes that look back need the totals of a segment's digits in advance. */
static uint32_t totals_a_segment(const gp_call *call, const gp_sort_args *args) {
    return gp_device_of(call)->tuned ? DIGITS * gp_digit_count(args->order) : 0;
}

static gp_pieces take_pieces(gp_call *call, const gp_sort_args *args, uint32_t piece_size) {
    const uint32_t most_pieces = gp_max(gp_ceil_div(args->count.max, piece_size), 1);
    const uint64_t most_long = gp_max(gp_min(args->segments.count.max, most_pieces), 1);
    gp_pieces pieces = {.part.piece_words = gp_zeroed(call, SORT_PIECE_WORDS * most_pieces)};
    if (totals_a_segment(call, args) != 0) {
        pieces.digit_totals = gp_scratch(call, most_long * totals_a_segment(call, args), 4);
    }
    return pieces;
}

void gp_sort_segments(gp_call *call, const gp_sort_args *args) {
    const uint64_t mark = gp_scratch_mark(call);
    const gp_tile_shape shape = gp_longest_radix_shape(call, args);
    const uint32_t room = gp_tile_size(shape);
    const uint32_t tiles_a_batch = room * BATCH_PERCENT / 100 / TINY_TILE;
    const uint32_t steps_a_batch = tiles_a_batch * TINY_TILE;
    const uint32_t batches = gp_ceil_div(gp_most_steps(args->segments, args->count), steps_a_batch);
    const uint32_t survey = gp_zeroed(call, SORT_SURVEY_BATCH(batches));
    const gp_pieces pieces = take_pieces(call, args, room);
    const uint64_t survey_mark = gp_scratch_mark(call);
    gp_array_sort_segments_survey_pass first = GP_PASS(
        array_sort_segments_survey, .name = "sort.survey", .survey = survey,
        .steps_a_batch = steps_a_batch, .piece_words = pieces.part.piece_words, .piece_size = room,
        .out_digit_totals = pieces.digit_totals, .totals_a_segment = totals_a_segment(call, args));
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
        gp_scratch_rewind(call, survey_mark);
        gp_sort_radix_pieces(call, &long_ones, pieces);
    }
    gp_scratch_rewind(call, mark);
}
