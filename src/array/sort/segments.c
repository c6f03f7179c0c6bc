/* Sorts segments, each kind in its own way: see shaders/array/sort/segments.h. Only the GPU knows
 * which kinds there are, so the passes for all of them run. */
#include "shaders/array/sort/segments.h"

#include "array/steps.h"
#include "shaders/array/sort/radix.h"

typedef struct plan {
    const gp_sort_args *args;
    gp_radix_shape shape;
    uint32_t tiles_a_batch;
    uint32_t survey, pieces; /* zeroed words */
    gp_division division;
} plan;

static uint32_t room_of(const plan *p) {
    return p->shape.threads * p->shape.rows;
}

static void survey(gp_call *call, plan *p) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_sort_args *args = p->args;
    uint32_t tile = tuning->sort_tiny_threads * tuning->sort_tiny_rows - SORT_TINY_LENGTH;
    p->tiles_a_batch = room_of(p) * tuning->sort_batch_percent / 100 / tile;
    uint32_t batches =
        gp_ceil_div(gp_most_steps(args->segments, args->count), p->tiles_a_batch * tile);
    p->survey = gp_zeroed(call, SORT_SURVEY_BATCH(batches));
    p->pieces = gp_zeroed(call, 2 * gp_max(gp_ceil_div(args->count.max, room_of(p)), 1));
    p->division = gp_divide(call, args->segments, args->count, tile,
                            &(gp_pass){.name = "sort.survey",
                                       .shader = "array/sort/segments_survey.comp",
                                       .params = {{"survey", p->survey},
                                                  {"steps_a_batch", p->tiles_a_batch * tile},
                                                  {"pieces", p->pieces},
                                                  {"piece_size", room_of(p)}}});
}

static void run_in_shared_memory(gp_call *call, const plan *p, gp_pass *pass) {
    const gp_sort_args *args = p->args;
    pass->count = p->division.steps;
    gp_add_buffer(pass, "keys", args->keys, GP_READ | gp_key_access(args->order));
    gp_add_buffer(pass, "values", args->values, GP_READ);
    gp_add_buffer(pass, "out_keys", args->out_keys, GP_WRITE | gp_key_access(args->order));
    gp_add_buffer(pass, "out_values", args->out_values, GP_WRITE);
    gp_add_param(pass, "survey", p->survey);
    gp_add_param(pass, "tiles_a_batch", p->tiles_a_batch);
    gp_add_division(pass, &p->division);
    gp_run_ordered(call, pass, args->order);
}

void gp_sort_segments(gp_call *call, const gp_sort_args *args) {
    uint64_t mark = gp_scratch_mark(call);
    plan p = {.args = args, .shape = gp_large_radix_shape(call, args)};
    survey(call, &p);
    gp_view long_count = gp_scratch(call, 1, 4);
    run_in_shared_memory(
        call, &p,
        &(gp_pass){.name = "sort.tiny",
                   .shader = "array/sort/segments_tiny.comp",
                   .threads = gp_device_of(call)->tuning.sort_tiny_threads,
                   .tile = p.division.tile,
                   .defines = {{"ROW_COUNT", gp_device_of(call)->tuning.sort_tiny_rows}},
                   .buffers = {{"out_long_count", long_count, GP_WRITE}}});
    gp_skip_barrier(call);
    run_in_shared_memory(
        call, &p,
        &(gp_pass){.name = "sort.short",
                   .shader = "array/sort/segments_short.comp",
                   .threads = p.shape.threads,
                   .tile = p.division.tile * p.tiles_a_batch,
                   .defines = {{"ROW_COUNT", p.shape.rows}},
                   .params = {{"first_bit", args->order.first_bit},
                              {"key_passes", gp_ceil_div(args->order.bit_count, DIGIT_BITS)}}});
    if (args->count.max > room_of(&p)) {
        gp_sort_args long_ones = *args;
        long_ones.count = gp_latch_count(call, long_count, args->count.max);
        gp_scratch_rewind(call, mark); /* so that all this takes no more than a plain sort */
        gp_sort_radix_pieces(call, &long_ones, p.pieces);
    }
    gp_scratch_rewind(call, mark);
}
