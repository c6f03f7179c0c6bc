/* The sort's arguments, and the choice of algorithm. */
#include "array/steps.h"

static gp_sort_args with_count(const void *args, uint32_t max) {
    gp_sort_args fewer = *(const gp_sort_args *)args;
    fewer.count = gp_at_most(fewer.count, max);
    return fewer;
}

static void sort_small(gp_call *call, const void *args, uint32_t max) {
    gp_sort_args sort = with_count(args, max);
    gp_sort_small(call, &sort);
}

/* Only the GPU knows whether its count is small, so the passes for both cases run. One set has
 * nothing to do, so they can share scratch, and run side by side. */
static void sort_by_digits(gp_call *call, gp_sort_args sort, gp_radix_shape shape) {
    if (sort.count.latch == 0 || sort.radix_only) {
        gp_sort_radix(call, &sort, shape);
        return;
    }
    const gp_sort_args few = with_count(&sort, gp_small_sort_limit(call, sort.order) / 2);
    uint64_t mark = gp_scratch_mark(call);
    gp_view parked = gp_sort_and_park(call, &few);
    gp_scratch_rewind(call, mark);
    gp_skip_barrier(call);
    sort.count = gp_if_above(sort.count, few.count.max);
    gp_sort_radix(call, &sort, shape);
    if (parked.buffer != 0) {
        gp_skip_barrier(call);
        gp_unpark(call, &few, parked);
    }
}

static void sort_light(gp_call *call, const void *args, uint32_t max) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    sort_by_digits(call, with_count(args, max),
                   (gp_radix_shape){tuning->sort_light_threads, tuning->sort_light_rows});
}

static void sort_medium(gp_call *call, const void *args, uint32_t max) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    sort_by_digits(call, with_count(args, max),
                   (gp_radix_shape){tuning->sort_medium_threads, tuning->sort_medium_rows});
}

static void sort_large(gp_call *call, const void *args, uint32_t max) {
    sort_by_digits(call, with_count(args, max), gp_large_radix_shape(call, args));
}

void gp_sort(gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_way ways[] = {
        {args->radix_only ? 0 : gp_small_sort_limit(call, args->order), sort_small},
        {tuning->sort_light_limit, sort_light},
        {tuning->sort_medium_limit, sort_medium},
        {UINT32_MAX, sort_large}};
    if (args->segments.offsets.buffer != 0) {
        gp_sort_segments(call, args);
    } else if (args->count.max > 0) {
        gp_choose(call, ways, args, args->count.max);
    }
}

static void sort_low_bits(gp_call *call, const void *args, uint32_t bits) {
    gp_sort_args sort = *(const gp_sort_args *)args;
    sort.order = (gp_key_order){.type = GPUPRIM_U32, .bit_count = bits};
    gp_sort(call, &sort);
}

void gp_sort_short_keys(gp_call *call, gp_view keys, uint32_t bits, gp_count count,
                        gp_view out_keys, gp_view out_order) {
    const gp_way by_passes[] = {
        {8, sort_low_bits}, {16, sort_low_bits}, {24, sort_low_bits}, {UINT32_MAX, sort_low_bits}};
    gp_sort_args args = {
        .keys = keys, .count = count, .out_keys = out_keys, .out_values = out_order};
    gp_choose(call, by_passes, &args, bits);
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

gpuprim_status gpuprim_sort(gpuprim_context *gp, const gpuprim_sort_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_sort", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_key_order order = gp_check_key_order(call, desc->key_type, desc->descending, desc->first_bit,
                                            desc->bit_count);
    check_algorithm(call, desc, order);
    bool in_place = !desc->out_indices.buffer && !desc->out_keys.buffer;
    uint32_t size = gp_key_size(order.type);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_segments segments = gp_check_segments(call, desc->segments);
    gp_view keys = gp_check_view(call, "keys", desc->keys, size, count.max,
                                 in_place ? GP_READ_WRITE : GP_READ | GP_IN_PLACE);
    gp_view out_keys = gp_check_view(call, "out_keys", desc->out_keys, size, count.max,
                                     GP_WRITE | GP_OPTIONAL | GP_IN_PLACE);
    gp_view values =
        gp_check_view(call, "values", desc->values, 4, count.max, GP_READ_WRITE | GP_OPTIONAL);
    gp_view out_indices =
        gp_check_view(call, "out_indices", desc->out_indices, 4, count.max, GP_WRITE | GP_OPTIONAL);
    if (!gp_ok(call)) {
        return gp_end(call);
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
    return gp_end(call);
}
