/* Sorts segments: those that fit a radix tile in shared memory, several to a work group, and the
 * longer ones by the radix sort's passes. Only the GPU knows which there are, so both always run.
 */
#include "array/steps.h"

#include "shaders/array/sort/radix.h"

static void sort_short_segments(gp_call *call, const gp_sort_args *args, gp_radix_shape shape,
                                const gp_division *division) {
    gp_pass pass = {.name = "sort.segments",
                    .shader = "array/sort/segments.comp",
                    .threads = shape.threads,
                    .tile = division->tile,
                    .count = division->steps,
                    .buffers = {{"keys", args->keys, GP_READ | gp_key_access(args->order)},
                                {"values", args->values, GP_READ},
                                {"out_keys", args->out_keys, GP_WRITE},
                                {"out_values", args->out_values, GP_WRITE}},
                    .defines = {{"ROW_COUNT", shape.rows}},
                    .params = {{"first_bit", args->order.first_bit},
                               {"key_passes", gp_ceil_div(args->order.bit_count, DIGIT_BITS)}}};
    gp_add_division(&pass, division);
    gp_run_ordered(call, &pass, args->order);
}

void gp_sort_segments(gp_call *call, const gp_sort_args *args) {
    uint64_t mark = gp_scratch_mark(call);
    gp_radix_shape shape = gp_large_radix_shape(call, args);
    uint32_t room = shape.threads * shape.rows;
    /* Short segments that start in so many steps end within half the room, as counting needs. */
    uint32_t tile = room / 2 - SORT_COUNTED_LENGTH;
    gp_division division = gp_divide(call, args->segments, args->count, tile, room);
    sort_short_segments(call, args, shape, &division);
    gp_scratch_rewind(call, mark); /* the pieces need no cuts */
    if (args->count.max > room) {
        gp_sort_radix_pieces(call, args, &division);
    }
    gp_scratch_rewind(call, mark);
}
