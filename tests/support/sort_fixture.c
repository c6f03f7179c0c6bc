#include "sort_fixture.h"

#include <string.h>

/* The words of a sort's arrays, as they are to be afterwards. */
typedef struct sort_arrays {
    uint32_t *keys, *values, *out_keys, *out_indices;
} sort_arrays;

/* The factor is odd, so that indices get distinct values. The second is its inverse mod 2^32. */
static const uint32_t value_factor = 0x9E3779B1u, inverse_factor = 0x0E8B2F51u;

static bool sorts_keys_in_place(sort_case c) {
    return c.out_keys == OUT_KEYS_IN_PLACE ||
           (c.out_keys == NO_OUT_KEYS && c.payload != WITH_INDICES);
}

static void expect_sorted(test_env *env, sort_case c, division d, sort_arrays *arrays) {
    size_t size = reference_key_size(c.order.type);
    uint32_t first = d.offsets[0], items = d.offsets[d.count] - first;
    const uint32_t *keys = copy_of_items(env, arrays->keys, c.count, size);
    const uint32_t *values = copy_of_items(env, arrays->values, c.count, 4);
    reference_segmented_sort(c.order, keys, d.offsets, d.count, arrays->out_indices);
    const uint32_t *order = arrays->out_indices + first;
    uint32_t *sorted = sorts_keys_in_place(c) ? arrays->keys : arrays->out_keys;
    reference_gather(keys, size, c.count, order, items, sorted + first * size / 4);
    reference_gather(values, 4, c.count, order, items, arrays->values + first);
}

static uint32_t *sorted_by_bits(test_env *env, size_t size, const uint32_t *keys, uint32_t count) {
    uint32_t *order = test_array(env, count, 4), *sorted = test_array(env, count, size);
    reference_sort((reference_order){.type = size == 8 ? GPUPRIM_U64 : GPUPRIM_U32}, keys, count,
                   order);
    reference_gather(keys, size, count, order, count, sorted);
    return sorted;
}

static void assert_same_items(test_env *env, const uint32_t *before, const uint32_t *after,
                              uint32_t count, size_t size) {
    assert_int_equal(memcmp(sorted_by_bits(env, size, before, count),
                            sorted_by_bits(env, size, after, count), count * size),
                     0);
}

static void expect_nothing_lost(test_env *env, sort_case c, const gpuprim_sort_desc *desc,
                                sort_arrays *arrays) {
    size_t size = reference_key_size(c.order.type);
    const uint32_t *keys = copy_of_items(env, arrays->keys, c.count, size);
    const uint32_t *values = copy_of_items(env, arrays->values, c.count, 4);
    allow_what_was_written(env, desc->values, arrays->values, c.count, 4);
    allow_what_was_written(env, desc->out_indices, arrays->out_indices, c.count, 4);
    assert_same_items(env, values, arrays->values, c.count, 4);
    if (!sorts_keys_in_place(c)) {
        allow_what_was_written(env, desc->out_keys, arrays->out_keys, c.count, size);
        return;
    }
    allow_what_was_written(env, desc->keys, arrays->keys, c.count, size);
    assert_same_items(env, keys, arrays->keys, c.count, size);
    for (size_t i = 0; c.payload == WITH_VALUES && i < c.count; i++) {
        size_t origin = (uint32_t)(arrays->values[i] * inverse_factor);
        assert_memory_equal(&arrays->keys[i * size / 4], &keys[origin * size / 4], size);
    }
}

const uint32_t *check_stable_sort(test_env *env, sort_case c) {
    uint32_t max = c.count + c.spare;
    size_t size = reference_key_size(c.order.type);
    sort_arrays arrays = {keys_in_pattern(env, c.pattern, c.order.type, max),
                          test_array(env, max, 4), untouched_items(env, max, size),
                          untouched_items(env, max, 4)};
    if (c.keys) {
        memcpy(arrays.keys, c.keys, c.count * size);
    }
    for (uint32_t i = 0; i < max; i++) {
        arrays.values[i] = i * value_factor;
    }
    gpuprim_sort_desc desc = {.keys = view_in(env, c.layout, arrays.keys, max, size),
                              .key_type = c.order.type,
                              .count = count_with_spare(env, c.count, c.spare),
                              .descending = c.order.descending,
                              .first_bit = c.order.first_bit,
                              .bit_count = c.order.bit_count,
                              .algorithm = c.algorithm,
                              .segments = segments_in(env, c.layout, c.segments, c.spare_segments)};
    if (c.payload == WITH_VALUES) {
        desc.values = view_in(env, c.layout, arrays.values, max, 4);
    } else if (c.payload == WITH_INDICES) {
        desc.out_indices = view_in(env, c.layout, NULL, max, 4);
    }
    if (c.out_keys != NO_OUT_KEYS) {
        desc.out_keys =
            c.out_keys == OUT_KEYS_APART ? view_in(env, c.layout, NULL, max, size) : desc.keys;
    }
    assert_ok(env, gpuprim_sort(env->gp, &desc));

    division d = division_or_whole(env, c.segments, c.count);
    bool sound = division_is_sound(d, c.count);
    assert_int_equal(test_take_faults(env), sound ? 0 : GPUPRIM_FAULT_INDEX_RANGE);
    if (sound) {
        expect_sorted(env, c, d, &arrays);
    } else {
        expect_nothing_lost(env, c, &desc, &arrays);
    }
    assert_view_equal(env, desc.keys, arrays.keys, max, size);
    if (c.out_keys == OUT_KEYS_APART) {
        assert_view_equal(env, desc.out_keys, arrays.out_keys, max, size);
    }
    assert_output_equal(env, desc.values, arrays.values, max, 4);
    assert_output_equal(env, desc.out_indices, arrays.out_indices, max, 4);
    assert_output_equal(env, desc.segments.offsets, d.offsets, d.count + 1, 4);
    return arrays.out_indices;
}
