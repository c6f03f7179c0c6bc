/* The sort's arguments, and the choice of algorithm. */
#include "array/sort/steps.h"

/* With a GPU count, the CPU cannot know whether the keys are few, so it lists both the small sort
 * and the radix sort. Only one of them does any work, so they can share scratch and overlap. */
static void sort_by_digits(gp_call *call, gp_sort_args sort, gp_tile_shape shape) {
    const bool by_buckets = gp_may_use_buckets(call, &sort);
    if (sort.count.latch == 0 || sort.radix_only) {
        gp_sort_radix(call, &sort, shape, by_buckets);
        return;
    }
    gp_sort_args few = sort;
    const uint32_t few_words = gp_device_of(call)->tuning.sort_small_words / 2;
    few.count.max = gp_min(few.count.max, few_words / (gp_key_size(sort.order.type) / 4));
    uint64_t mark = gp_scratch_mark(call);
    gp_view parked = gp_sort_and_park(call, &few);
    gp_scratch_rewind(call, mark);
    gp_skip_barrier(call);
    sort.count = gp_if_above(sort.count, few.count.max);
    gp_sort_radix(call, &sort, shape, by_buckets);
    if (parked.buffer != 0) {
        gp_skip_barrier(call);
        gp_unpark(call, &few, parked);
    }
}

/* Pairs lie side by side in scratch, so their writes are long enough with a shorter tile. */
static gp_tile_shape large_shape(const gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    return args->order.type == GPUPRIM_U64 || gp_has_bare_keys(args)
               ? gp_longest_radix_shape(call, args)
               : (gp_tile_shape){tuning->group_threads, tuning->sort_large_pair_rows};
}

void gp_sort(gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint64_t mark = gp_scratch_mark(call);
    gp_sort_args sort = *args;
    uint32_t *max = &sort.count.max;
    if (args->segments.offsets.buffer != 0) {
        gp_sort_segments(call, args);
    } else if (*max == 0 || !gp_ok(call)) {
        return;
    } else if (!sort.radix_only && gp_is_within(call, max, gp_small_sort_limit(call, sort.order))) {
        gp_sort_small(call, &sort);
    } else if (gp_is_within(call, max, tuning->sort_light_limit)) {
        sort_by_digits(call, sort, (gp_tile_shape){tuning->group_threads, tuning->sort_light_rows});
    } else if (gp_is_within(call, max, tuning->sort_medium_limit)) {
        sort_by_digits(call, sort,
                       (gp_tile_shape){tuning->sort_medium_threads, tuning->sort_medium_rows});
    } else {
        sort_by_digits(call, sort, large_shape(call, args));
    }
    gp_scratch_rewind(call, mark);
}

static void check_algorithm(gp_call *call, const gpuprim_sort_desc *desc, gp_key_order order) {
    bool network =
        desc->algorithm == GPUPRIM_SORT_BITONIC || desc->algorithm == GPUPRIM_SORT_BALANCED;
    if ((unsigned)desc->algorithm > GPUPRIM_SORT_BALANCED) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "algorithm is %d, which is no gpuprim_sort_algorithm",
                (int)desc->algorithm);
    }
    if (desc->periods != 0 && desc->algorithm != GPUPRIM_SORT_BALANCED) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "periods is %u, but only GPUPRIM_SORT_BALANCED has periods", desc->periods);
    }
    if (network && (order.type == GPUPRIM_U64 || order.bit_count != 32)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "algorithm is a network, which sorts whole 32-bit keys, but key_type and bit_count "
                "ask for %u bits of %u",
                order.bit_count, 8 * gp_key_size(order.type));
    }
    if (network && (desc->out_indices.buffer || desc->out_keys.buffer)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "algorithm is a network, which works in place, so it cannot give %s",
                desc->out_indices.buffer ? "out_indices" : "out_keys");
    }
    if (network && desc->segments.offsets.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "algorithm is a network, which takes no segments");
    }
    if (desc->values.buffer && desc->out_indices.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "values and out_indices are both set; choose one");
    }
}

static void sort(gp_call *call, const gpuprim_sort_desc *desc) {
    gp_key_order order = gp_check_key_order(call, desc->key_type, desc->descending, desc->first_bit,
                                            desc->bit_count);
    check_algorithm(call, desc, order);
    bool in_place = !desc->out_indices.buffer && !desc->out_keys.buffer;
    uint32_t size = gp_key_size(order.type);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_segments segments = gp_check_segments(call, desc->segments);
    gp_view keys = gp_check_view(call, "keys", desc->keys, size, count.max,
                                 in_place ? GP_READ_WRITE : GP_READ | GP_IN_PLACE);
    gp_view out_keys =
        gp_check_view(call, "out_keys", desc->out_keys, size, count.max, GP_OUTPUT | GP_IN_PLACE);
    gp_view values =
        gp_check_view(call, "values", desc->values, 4, count.max, GP_READ_WRITE | GP_OPTIONAL);
    gp_view out_indices =
        gp_check_view(call, "out_indices", desc->out_indices, 4, count.max, GP_OUTPUT);
    if (!gp_ok(call)) {
        return;
    }
    if (desc->algorithm == GPUPRIM_SORT_BITONIC) {
        gp_sort_network(call, order, keys, values, count, 0);
    } else if (desc->algorithm == GPUPRIM_SORT_BALANCED) {
        gp_sort_network(call, order, keys, values, count,
                        desc->periods ? desc->periods : UINT32_MAX);
    } else {
        gp_sort(call,
                &(gp_sort_args){.order = order,
                                .keys = keys,
                                .values = values,
                                .count = count,
                                .segments = segments,
                                .radix_only = desc->algorithm == GPUPRIM_SORT_RADIX,
                                .out_keys = in_place ? keys : out_keys,
                                .out_values = desc->out_indices.buffer ? out_indices : values});
    }
}

GP_OPERATION(gpuprim_sort, gpuprim_sort_desc, sort)
