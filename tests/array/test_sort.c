/* gpuprim_sort with the stable algorithms. */
#include "array_reference.h"
#include "harness.h"
#include "sizes.h"

#include <string.h>

typedef enum payload {
    KEYS_ALONE,
    WITH_VALUES,
    INDICES_ONLY
} payload;

typedef struct sort_case {
    gpuprim_context *gp; /* default: the harness's */
    reference_order order;
    gpuprim_sort_algorithm algorithm;
    payload payload;
    key_pattern pattern;
    const uint32_t *keys; /* in place of a pattern */
    uint32_t count;
    uint32_t max; /* above the count: the count is on the GPU */
    size_t offset;
    size_t stride;
} sort_case;

/* Past every GPU's limit for medium tiles. */
enum {
    LARGE = (1 << 21) + 4321
};

/* Returns the permutation that the GPU was found to agree with. */
static const uint32_t *check_algorithm(test_env *env, sort_case c) {
    uint32_t max = c.max > c.count ? c.max : c.count;
    size_t size = reference_key_size(c.order.type);
    uint32_t *keys = test_array(env, max, size);
    uint32_t *values = test_array(env, max, 4);
    make_keys(&env->rng, c.pattern, c.order.type, max, keys);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, max, values);
    if (c.keys) {
        memcpy(keys, c.keys, c.count * size);
    }
    gpuprim_view second = test_view_at(env, values, max, 4, c.offset, c.stride);
    gpuprim_sort_desc desc = {
        .keys = test_view_at(env, keys, max, size, c.offset, c.stride),
        .key_type = c.order.type,
        .descending = c.order.descending,
        .first_bit = c.order.first_bit,
        .bit_count = c.order.bit_count,
        .values = c.payload == WITH_VALUES ? second : (gpuprim_view){0},
        .count = max > c.count ? test_gpu_count(env, c.count, max) : (gpuprim_count){.max = max},
        .algorithm = c.algorithm,
        .out_indices = c.payload == INDICES_ONLY ? second : (gpuprim_view){0}};
    assert_ok(env, gpuprim_sort(c.gp ? c.gp : env->gp, &desc));

    uint32_t *order = test_array(env, max, 4);
    uint32_t *expected_keys = memcpy(test_array(env, max, size), keys, max * size);
    uint32_t *expected_second = memcpy(test_array(env, max, 4), values, (size_t)max * 4);
    reference_sort(c.order, keys, c.count, order);
    if (c.payload == INDICES_ONLY) {
        memcpy(expected_second, order, (size_t)c.count * 4);
    } else {
        reference_gather(keys, size, max, order, c.count, expected_keys);
    }
    if (c.payload == WITH_VALUES) {
        reference_gather(values, 4, max, order, c.count, expected_second);
    }
    assert_view_equal(env, desc.keys, expected_keys, max, size);
    assert_view_equal(env, second, expected_second, max, 4);
    return order;
}

/* A real GPU sorts more keys by counting than llvmpipe does, so the radix sort gets those too. */
static const uint32_t *check_sort(test_env *env, sort_case c) {
    if (!env->software && !c.gp && c.algorithm == GPUPRIM_SORT_AUTO && c.count < 20000) {
        sort_case radix = c;
        radix.algorithm = GPUPRIM_SORT_RADIX;
        check_algorithm(env, radix);
    }
    return check_algorithm(env, c);
}

static void sorts_at_every_seam(void **state) {
    test_env *env = *state;
    size_list list = seam_sizes();
    for (uint32_t i = 0; i < list.count; i++) {
        sort_case c = {.order.type = GPUPRIM_U32, .count = list.sizes[i]};
        check_sort(env, c);
        c.payload = WITH_VALUES;
        check_sort(env, c);
        c.algorithm = GPUPRIM_SORT_RADIX;
        check_sort(env, c);
        test_release(env);
    }
    check_sort(env, (sort_case){.order.type = GPUPRIM_U32, .count = 1001000});
}

static void is_stable_on_every_pattern(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {500, 4096, 23456};
    for (key_pattern pattern = 0; pattern < KEY_PATTERNS; pattern++) {
        for (uint32_t i = 0; i < 3 * 2 * 3; i++) {
            check_sort(env, (sort_case){.order = {GPUPRIM_U32 + i / 6, .descending = i / 3 % 2},
                                        .payload = WITH_VALUES,
                                        .pattern = pattern,
                                        .count = counts[i % 3]});
        }
        check_sort(env, (sort_case){.order.type = GPUPRIM_I32, .pattern = pattern, .count = 23456});
        test_release(env);
    }
}

/* Some subgroups hold one key only, and others a run's end, or a single stray. */
static void is_stable_on_runs_of_equal_keys(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {23456, env->software ? 100001 : LARGE};
    for (uint32_t i = 0; i < 2 * 2; i++) {
        uint32_t count = counts[i / 2];
        uint32_t *keys = test_array(env, count, 4);
        uint32_t run = 0;
        for (uint32_t k = 0; k < count; k++) {
            run = rng_below(&env->rng, 1500) ? run : rng_u32(&env->rng) & 0x83010103u;
            keys[k] = rng_below(&env->rng, 3000) ? run : rng_u32(&env->rng);
        }
        check_sort(env, (sort_case){.order.type = GPUPRIM_U32,
                                    .payload = i % 2 ? WITH_VALUES : KEYS_ALONE,
                                    .keys = keys,
                                    .count = count});
        test_release(env);
    }
}

static void padding_never_shows(void **state) {
    test_env *env = *state;
    sort_case c = {.order.type = GPUPRIM_U32, .payload = WITH_VALUES, .count = 3};
    c.keys = (const uint32_t[]){1, 0xFFFFFFFF, 2};
    assert_memory_equal(check_sort(env, c), ((uint32_t[]){0, 2, 1}), 12);
    uint32_t *keys = test_array(env, 9001, 4);

    /* Keys that tie with the padding in every pass but the last. */
    for (uint32_t i = 0; i < 9001; i++) {
        keys[i] = rng_u32(&env->rng) | (i % 3 ? 0 : 0x00FFFFFF);
    }
    for (uint32_t count = 8900; count <= 9001; count += 10) {
        check_sort(env, (sort_case){.order.type = GPUPRIM_U32, .keys = keys, .count = count});
    }
    c.keys = keys;
    for (c.count = 1; c.count <= 9001; c.count += 3000) {
        c.order.descending = true;
        memset(keys, 0, (size_t)c.count * 4);
        check_sort(env, c);
        c.order.descending = false;
        memset(keys, 0xFF, (size_t)c.count * 4);
        check_sort(env, c);
    }
}

static void orders_zeros_and_nans(void **state) {
    test_env *env = *state;
    sort_case c = {.order.type = GPUPRIM_F32, .payload = INDICES_ONLY, .count = 3};
    c.keys = (const uint32_t[]){0, 0x80000000, 0};
    assert_memory_equal(check_sort(env, c), ((uint32_t[]){0, 1, 2}), 12);
    c.keys = (const uint32_t[]){0x3F800000, 0xFFC00000, 0xFF800000, 0x7FC00000};
    c.count = 4;
    assert_memory_equal(check_sort(env, c), ((uint32_t[]){2, 0, 1, 3}), 16);
    check_sort(env, (sort_case){.order.type = GPUPRIM_F32,
                                .payload = INDICES_ONLY,
                                .pattern = KEYS_SPECIAL,
                                .count = 30000});
}

static void sorts_64_bit_keys(void **state) {
    test_env *env = *state;
    for (uint32_t count = 199; count < 30000; count *= 100) {
        sort_case c = {.order.type = GPUPRIM_U64, .payload = WITH_VALUES, .count = count};
        check_sort(env, c);
        c.pattern = KEYS_FEW;
        c.order.descending = true;
        check_sort(env, c);
        c.pattern = KEYS_RANDOM;
        c.order.first_bit = 27;
        c.order.bit_count = 13;
        check_sort(env, c);
    }
    check_sort(env, (sort_case){.order.type = GPUPRIM_U64, .count = 9000, .offset = 4});
}

/* One to four passes, which end in different buffers. */
static void sorts_bit_ranges(void **state) {
    test_env *env = *state;
    const uint32_t ranges[][2] = {{0, 1}, {31, 0}, {3, 9}, {5, 20}, {0, 24}, {2, 29}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        for (payload kind = KEYS_ALONE; kind <= INDICES_ONLY; kind++) {
            sort_case c = {.order = {GPUPRIM_U32, i % 2, ranges[i][0], ranges[i][1]},
                           .payload = kind,
                           .count = 12345,
                           .max = 13000};
            check_sort(env, c);
            c.count = c.max = 500;
            check_sort(env, c);
        }
    }
}

static void follows_a_gpu_count(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 5000, 99999};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        check_sort(env, (sort_case){.order = {.type = GPUPRIM_F32, .descending = true},
                                    .payload = WITH_VALUES,
                                    .count = counts[i],
                                    .max = 100000});
    }
}

static void sorts_fields_in_place(void **state) {
    test_env *env = *state;
    for (uint32_t count = 400; count < 20000; count *= 30) {
        check_sort(env, (sort_case){.order.type = GPUPRIM_U32,
                                    .payload = WITH_VALUES,
                                    .count = count,
                                    .offset = 4,
                                    .stride = 20});
    }
    gpuprim_view pairs = test_view(env, (uint32_t[]){3, 30, 1, 10, 2, 20}, 6, 4);
    assert_ok(env, gpuprim_sort(env->gp,
                                &(gpuprim_sort_desc){.keys = {pairs.buffer, pairs.offset, 8},
                                                     .key_type = GPUPRIM_U32,
                                                     .values = {pairs.buffer, pairs.offset + 4, 8},
                                                     .count.max = 3}));
    assert_view_equal(env, pairs, (uint32_t[]){1, 10, 2, 20, 3, 30}, 6, 4);
}

static void survives_silent_tiles_and_wrong_guesses(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.test_fallbacks = true;
    sort_case c = {.gp = test_context(env, &desc), .order.type = GPUPRIM_U32};
    for (c.payload = KEYS_ALONE; c.payload <= WITH_VALUES; c.payload++) {
        for (c.count = 500; c.count <= 50000; c.count *= 100) {
            check_sort(env, c);
        }
    }
}

static void large_tiles_stay_within_their_scratch(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    check_sort(env, (sort_case){.gp = gp, .order.type = GPUPRIM_U32, .count = 70001, .max = LARGE});
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_in_range(info.scratch_size, 4 * LARGE, 4 * LARGE / 100 * 115);

    /* A GPU count reaches the large tiles' seams without the cost of a large sort. */
    size_list list = large_sort_seam_sizes();
    for (uint32_t i = 0; i < list.count; i++) {
        sort_case c = {.order.type = GPUPRIM_U32, .count = list.sizes[i], .max = LARGE};
        check_sort(env, c);
        if (!env->software) {
            c.order.type = GPUPRIM_F32;
            c.payload = WITH_VALUES;
            c.pattern = i % 2 ? KEYS_SPECIAL : KEYS_RANDOM;
            check_sort(env, c);
        }
        test_release(env);
    }
    for (payload kind = KEYS_ALONE; kind <= INDICES_ONLY && !env->software; kind++) {
        check_sort(env, (sort_case){.order.type = GPUPRIM_I32, .payload = kind, .count = LARGE});
        check_sort(env, (sort_case){.order.type = GPUPRIM_U64, .payload = kind, .count = 1 << 21});
        test_release(env);
    }
}

static void a_prepared_sort_serves_smaller_counts(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    uint32_t *keys = test_array(env, LARGE, 4);
    make_keys(&env->rng, KEYS_REVERSED, GPUPRIM_U32, LARGE, keys);
    gpuprim_sort_desc desc = {
        .keys = test_view(env, keys, LARGE, 4), .key_type = GPUPRIM_U32, .count.max = LARGE};
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    assert_ok(env, gpuprim_sort(gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(gp, false));
    assert_view_equal(env, desc.keys, keys, LARGE, 4);
    test_steady_state(env, true);
    for (desc.count.max = 5; desc.count.max <= 50000; desc.count.max *= 100) {
        assert_ok(env, gpuprim_sort(gp, &desc));
    }
    test_steady_state(env, false);
    assert_int_equal(test_read_word(env, desc.keys), keys[49999]);
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view keys = test_view(env, (uint32_t[]){4, 3, 2, 1}, 4, 4);
    const gpuprim_view other = test_view(env, NULL, 4, 4);
    const struct {
        gpuprim_status status;
        const char *message;
        gpuprim_sort_desc desc;
    } cases[] = {
        {GPUPRIM_ERROR_MISSING, "key_type", {.keys = keys}},
        {GPUPRIM_ERROR_VALUE, "first_bit is 32", {.key_type = GPUPRIM_U32, .first_bit = 32}},
        {GPUPRIM_ERROR_VALUE, "unsigned", {.key_type = GPUPRIM_F32, .bit_count = 8}},
        {GPUPRIM_ERROR_VALUE, "periods", {.key_type = GPUPRIM_U32, .periods = 1}},
        {GPUPRIM_ERROR_VALUE,
         "32-bit",
         {.key_type = GPUPRIM_U64, .algorithm = GPUPRIM_SORT_BITONIC}},
        {GPUPRIM_ERROR_VALUE,
         "out_indices",
         {.key_type = GPUPRIM_U32, .algorithm = GPUPRIM_SORT_BALANCED, .out_indices = other}},
        {GPUPRIM_ERROR_VALUE,
         "both",
         {.key_type = GPUPRIM_U32, .values = other, .out_indices = other}},
        {GPUPRIM_ERROR_OVERLAP, "values", {.key_type = GPUPRIM_U32, .values = keys}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_sort_desc desc = cases[i].desc;
        desc.keys = keys;
        desc.count.max = 2;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_sort(env->gp, &desc));
    }
    assert_view_equal(env, keys, (uint32_t[]){4, 3, 2, 1}, 4, 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_at_every_seam),
        cmocka_unit_test(is_stable_on_every_pattern),
        cmocka_unit_test(is_stable_on_runs_of_equal_keys),
        cmocka_unit_test(padding_never_shows),
        cmocka_unit_test(orders_zeros_and_nans),
        cmocka_unit_test(sorts_64_bit_keys),
        cmocka_unit_test(sorts_bit_ranges),
        cmocka_unit_test(follows_a_gpu_count),
        cmocka_unit_test(sorts_fields_in_place),
        cmocka_unit_test(survives_silent_tiles_and_wrong_guesses),
        cmocka_unit_test(large_tiles_stay_within_their_scratch),
        cmocka_unit_test(a_prepared_sort_serves_smaller_counts),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
