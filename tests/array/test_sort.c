/* gpuprim_sort with the stable algorithms. */
#include "sizes.h"
#include "sort_fixture.h"

#include <string.h>

/* A GPU sorts larger inputs by counting than llvmpipe does, so there the radix sort is run too. */
static const uint32_t *check_sort(test_env *env, sort_case c) {
    if (!env->software && c.algorithm == GPUPRIM_SORT_AUTO && c.count < 20000) {
        sort_case radix = c;
        radix.algorithm = GPUPRIM_SORT_RADIX;
        check_stable_sort(env, radix);
    }
    return check_stable_sort(env, c);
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

/* Some subgroups see only equal keys; others see the end of a run, or one stray key. */
static void is_stable_on_runs_of_equal_keys(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {23456, env->software ? 100001 : LARGE_SORT};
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
    sort_case c = {.order.type = GPUPRIM_F32, .payload = WITH_INDICES, .count = 3};
    c.keys = (const uint32_t[]){0, 0x80000000, 0};
    assert_memory_equal(check_sort(env, c), ((uint32_t[]){0, 1, 2}), 12);
    c.keys = (const uint32_t[]){0x3F800000, 0xFFC00000, 0xFF800000, 0x7FC00000};
    c.count = 4;
    assert_memory_equal(check_sort(env, c), ((uint32_t[]){2, 0, 1, 3}), 16);
    check_sort(env, (sort_case){.order.type = GPUPRIM_F32,
                                .payload = WITH_INDICES,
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
    check_sort(env, (sort_case){.order.type = GPUPRIM_U64, .count = 9000, .layout = UNALIGNED});
}

/* One to four passes, which end in different buffers. */
static void sorts_bit_ranges(void **state) {
    test_env *env = *state;
    const uint32_t ranges[][2] = {{0, 1}, {31, 0}, {3, 9}, {5, 20}, {0, 24}, {2, 29}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        for (sort_payload kind = KEYS_ALONE; kind <= WITH_INDICES; kind++) {
            sort_case c = {.order = {GPUPRIM_U32, i % 2, ranges[i][0], ranges[i][1]},
                           .payload = kind,
                           .count = 12345,
                           .spare = 655};
            check_sort(env, c);
            c.count = 500;
            c.spare = 0;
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
                                    .spare = 100000 - counts[i]});
    }
}

/* The GPU count chooses between counting and the radix sort. Three digits need a copy back. */
static void one_algorithm_takes_each_gpu_count(void **state) {
    test_env *env = *state;
    const size_list list = gpu_count_seam_sizes();
    for (uint32_t i = 0; i < list.count; i++) {
        sort_case c = {.order = {.type = GPUPRIM_U32, .bit_count = 24},
                       .payload = WITH_VALUES,
                       .count = list.sizes[i],
                       .spare = 20000};
        check_stable_sort(env, c);
        c.order = (reference_order){.type = GPUPRIM_U64};
        check_stable_sort(env, c);
        test_release(env);
    }
}

static void medium_tiles_follow_light_ones(void **state) {
    test_env *env = *state;
    const size_list list = sort_tile_limits();
    for (uint32_t i = 0; i < list.count; i++) {
        check_stable_sort(env, (sort_case){.order.type = GPUPRIM_U32,
                                           .payload = i % 2 ? WITH_VALUES : KEYS_ALONE,
                                           .count = list.sizes[i]});
        test_release(env);
    }
}

/* By counting and by radix, with an odd and an even number of passes. */
static void writes_out_keys(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 400, 12345, env->software ? 2 : LARGE_SORT};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (uint32_t form = 0; form < 3 * 2; form++) {
            sort_case c = {.order = {.type = GPUPRIM_U32, .bit_count = form % 4 < 2 ? 0 : 20},
                           .payload = (sort_payload)(form % 3),
                           .out_keys = form < 3 ? OUT_KEYS_APART : OUT_KEYS_IN_PLACE,
                           .count = counts[i],
                           .spare = form % 2 * 100};
            check_sort(env, c);
            c.order.bit_count = c.order.bit_count ? 0 : 5;
            check_sort(env, c);
            test_release(env);
        }
    }
    for (uint32_t count = 200; count < 30000; count *= 100) {
        check_sort(env, (sort_case){.order = {GPUPRIM_U64, .descending = true},
                                    .payload = WITH_VALUES,
                                    .out_keys = OUT_KEYS_APART,
                                    .pattern = KEYS_FEW,
                                    .count = count,
                                    .layout = STRIDED});
    }
}

static void sorts_fields_in_place(void **state) {
    test_env *env = *state;
    for (uint32_t count = 400; count < 20000; count *= 30) {
        check_sort(env, (sort_case){.order.type = GPUPRIM_U32,
                                    .payload = WITH_VALUES,
                                    .count = count,
                                    .layout = STRIDED});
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
    test_env cramped = with_fallbacks(*state);
    sort_case c = {.order.type = GPUPRIM_U32};
    for (c.payload = KEYS_ALONE; c.payload <= WITH_VALUES; c.payload++) {
        for (c.count = 500; c.count <= 50000; c.count *= 100) {
            check_stable_sort(&cramped, c);
        }
    }
}

static void large_tiles_stay_within_their_scratch(void **state) {
    test_env *env = *state;
    test_env fresh = with_new_context(env);
    check_stable_sort(
        &fresh,
        (sort_case){.order.type = GPUPRIM_U32, .count = 70001, .spare = LARGE_SORT - 70001});
    /* On a small device, llvmpipe's tiles are shorter than any GPU's. */
    const size_t percent = env->software && host_gl_wants_small() ? 118 : 115;
    assert_in_range(scratch_size_of(&fresh), 4 * LARGE_SORT, 4 * LARGE_SORT / 100 * percent);

    /* A GPU count reaches the large tiles' seams without the cost of a large sort. */
    size_list list = large_sort_seam_sizes();
    for (uint32_t i = 0; i < list.count; i++) {
        sort_case c = {.order.type = GPUPRIM_U32, .count = list.sizes[i]};
        c.spare = LARGE_SORT - c.count;
        check_sort(env, c);
        if (!env->software) {
            c.order.type = GPUPRIM_F32;
            c.payload = WITH_VALUES;
            c.pattern = i % 2 ? KEYS_SPECIAL : KEYS_RANDOM;
            check_sort(env, c);
        }
        test_release(env);
    }
    for (sort_payload kind = KEYS_ALONE; kind <= WITH_INDICES && !env->software; kind++) {
        check_sort(env,
                   (sort_case){.order.type = GPUPRIM_I32, .payload = kind, .count = LARGE_SORT});
        check_sort(env, (sort_case){.order.type = GPUPRIM_U64, .payload = kind, .count = 1 << 21});
        test_release(env);
    }
}

static void a_prepared_sort_serves_smaller_counts(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    uint32_t *keys = test_array(env, LARGE_SORT, 4);
    make_keys(&env->rng, KEYS_REVERSED, GPUPRIM_U32, LARGE_SORT, keys);
    gpuprim_sort_desc desc = {.keys = test_view(env, keys, LARGE_SORT, 4),
                              .key_type = GPUPRIM_U32,
                              .count.max = LARGE_SORT};
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    assert_ok(env, gpuprim_sort(gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(gp, false));
    assert_view_equal(env, desc.keys, keys, LARGE_SORT, 4);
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
        {GPUPRIM_ERROR_VALUE,
         "out_keys",
         {.key_type = GPUPRIM_U32, .algorithm = GPUPRIM_SORT_BITONIC, .out_keys = other}},
        {GPUPRIM_ERROR_VALUE,
         "out_keys",
         {.key_type = GPUPRIM_U32, .algorithm = GPUPRIM_SORT_BALANCED, .out_keys = other}},
        {GPUPRIM_ERROR_OVERLAP,
         "out_keys",
         {.key_type = GPUPRIM_U32, .out_keys = {keys.buffer, keys.offset + 4, 0}}},
        {GPUPRIM_ERROR_OVERLAP,
         "out_keys",
         {.key_type = GPUPRIM_U32, .values = other, .out_keys = other}},
        {GPUPRIM_ERROR_OVERLAP,
         "out_keys",
         {.key_type = GPUPRIM_U32, .out_indices = other, .out_keys = other}},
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
        cmocka_unit_test(one_algorithm_takes_each_gpu_count),
        cmocka_unit_test(writes_out_keys),
        cmocka_unit_test(sorts_fields_in_place),
        cmocka_unit_test(survives_silent_tiles_and_wrong_guesses),
        cmocka_unit_test(medium_tiles_follow_light_ones),
        cmocka_unit_test(large_tiles_stay_within_their_scratch),
        cmocka_unit_test(a_prepared_sort_serves_smaller_counts),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
