/* gpuprim_sort with segments. */
#include "harness/pose.h"
#include "sort_fixture.h"

#include <string.h>

/* Enough items for several tiles of any kernel. */
static uint32_t usual_count(const test_env *env) {
    return env->software ? 40003 : 700003;
}

/* Most tests use this form of the sort, since each other form needs more kernels compiled. */
static sort_case pairs(uint32_t count) {
    return (sort_case){.order.type = GPUPRIM_U32, .payload = WITH_VALUES, .count = count};
}

/* Short, medium and long segments in one call, with some items in none at either end. */
static division of_every_length(test_env *env, uint32_t count) {
    uint32_t long_start = count / 2, long_end = count - count / 8;
    division before = divide(env, DIVIDE_MIXED, 77, long_start);
    division after = divide(env, DIVIDE_SHORT, long_end, count - 301);
    division d = {.count = before.count + 1 + after.count};
    d.offsets = test_array(env, d.count + 1, 4);
    memcpy(d.offsets, before.offsets, sizeof *d.offsets * (before.count + 1));
    memcpy(d.offsets + before.count + 1, after.offsets, sizeof *d.offsets * (after.count + 1));
    return d;
}

static void check_every_length(test_env *env, sort_case c) {
    c.segments = of_every_length(env, c.count);
    check_stable_sort(env, c);
    test_release(env);
}

/* Once over all of the items, and once with many ties and some items in no segment. */
static void check_division(test_env *env, sort_case c, division_pattern pattern) {
    c.segments = divide(env, pattern, 0, c.count);
    check_stable_sort(env, c);
    uint32_t first = rng_below(&env->rng, c.count / 3 + 1);
    c.segments = divide(env, pattern, first, c.count - rng_below(&env->rng, c.count / 3 + 1));
    c.pattern = KEYS_SPECIAL;
    check_stable_sort(env, c);
    test_release(env);
}

static void sorts_a_small_example(void **state) {
    test_env *env = *state;
    gpuprim_sort_desc desc = {
        .keys = test_view(env, (uint32_t[]){9, 3, 1, 3, 5, 4, 0}, 7, 4),
        .key_type = GPUPRIM_U32,
        .values = test_view(env, (uint32_t[]){0, 1, 2, 3, 4, 5, 6}, 7, 4),
        .count.max = 7,
        .segments = {test_view(env, (uint32_t[]){1, 4, 4, 6}, 4, 4), {.max = 3}}};
    assert_ok(env, gpuprim_sort(env->gp, &desc));
    assert_view_equal(env, desc.keys, (uint32_t[]){9, 1, 3, 3, 4, 5, 0}, 7, 4);
    assert_view_equal(env, desc.values, (uint32_t[]){0, 2, 1, 3, 5, 4, 6}, 7, 4);
}

static void sorts_every_division(void **state) {
    test_env *env = *state;
    for (division_pattern pattern = 0; pattern < DIVISION_PATTERNS; pattern++) {
        check_division(env, pairs(usual_count(env)), pattern);
    }
}

static void sorts_few_items_and_whole_tiles(void **state) {
    test_env *env = *state;
    const division_pattern patterns[] = {DIVIDE_INTO_EMPTY, DIVIDE_WHOLE, DIVIDE_MIXED,
                                         DIVIDE_SPARSELY};
    for (uint32_t tile = 1; tile <= 16384; tile *= tile < 256 ? 4 : 2) {
        for (uint32_t count = tile - 1; count <= tile + 1; count++) {
            for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
                sort_case c = pairs(count);
                c.segments = divide(env, patterns[i], 0, count);
                check_stable_sort(env, c);
            }
            test_release(env);
        }
    }
}

static void sorts_segments_of_each_tile_size(void **state) {
    test_env *env = *state;
    sort_case c = pairs(LIKE_TILES_ITEMS);
    c.segments = divide(env, DIVIDE_LIKE_TILES, 0, c.count);
    check_stable_sort(env, c);
    if (is_thorough(env)) {
        c.spare = LARGE_SORT - c.count;
        check_stable_sort(env, c);
        c.payload = KEYS_ALONE;
        check_stable_sort(env, c);
        c.order.type = GPUPRIM_U64;
        c.spare = (1 << 21) - c.count;
        check_stable_sort(env, c);
    }
}

/* The most segments of one length class that the items allow, for every class. */
static void sorts_many_segments_of_one_length(void **state) {
    test_env *env = *state;
    for (uint32_t power = 2; power <= 16384; power *= 2) {
        for (uint32_t length = power; length <= power + 1; length++) {
            sort_case c = pairs(usual_count(env));
            c.segments.count = c.count / length;
            c.segments.offsets = test_array(env, c.segments.count + 1, 4);
            for (uint32_t s = 0; s <= c.segments.count; s++) {
                c.segments.offsets[s] = s * length + c.count % length;
            }
            check_stable_sort(env, c);
            test_release(env);
        }
    }
}

/* Long segments start anywhere in a tile, so some have a last piece of over a tile. Between them
 * are no other segments, or many empty ones. */
static void check_long_neighbours(test_env *env) {
    const uint32_t long_count = env->software ? 12 : 100, least = env->software ? 3000 : 11000;
    for (uint32_t repeats = 1; repeats <= 50; repeats += 49) {
        division d = {.count = long_count * repeats};
        d.offsets = test_array(env, d.count + 1, 4);
        for (uint32_t s = 0; s < d.count; s++) {
            d.offsets[s + 1] =
                d.offsets[s] + (s % repeats ? 0 : least + rng_below(&env->rng, 2 * least));
        }
        sort_case c = pairs(d.offsets[d.count]);
        c.segments = d;
        c.pattern = repeats == 1 ? KEYS_RANDOM : KEYS_FEW;
        check_stable_sort(env, c);
        test_release(env);
    }
}

static void sorts_long_neighbours(void **state) {
    check_long_neighbours(*state);
}

static void sorts_one_of_a_million_among_a_million_of_one(void **state) {
    test_env *env = *state;
    sort_case c = pairs(env->software ? 300000 : 2000000);
    c.segments = divide(env, DIVIDE_AROUND_GIANT, 0, c.count);
    check_stable_sort(env, c);
}

static void sorts_large_arrays(void **state) {
    test_env *env = *state;
    sort_case c = pairs(env->software ? 60000 : LARGE_SORT);
    c.spare = LARGE_SORT - c.count;
    check_every_length(env, c);
    for (c.payload = KEYS_ALONE; c.payload <= WITH_INDICES && !env->software; c.payload++) {
        check_division(env, c, (division_pattern)(DIVIDE_MEDIUM + c.payload));
    }
}

static void is_stable_on_every_pattern(void **state) {
    test_env *env = *state;
    sort_case c = pairs(usual_count(env));
    for (c.pattern = 0; c.pattern < KEY_PATTERNS; c.pattern++) {
        check_every_length(env, c);
    }
    c.algorithm = GPUPRIM_SORT_RADIX;
    c.pattern = KEYS_FEW;
    check_every_length(env, c);
}

/* Uses keys that tie with any padding that a kernel might put in a tile. */
static void padding_never_shows(void **state) {
    test_env *env = *state;
    for (int byte = 0; byte <= 0xFF; byte += 0xFF) {
        sort_case c = pairs(usual_count(env));
        c.keys = memset(test_array(env, c.count, 4), byte, 4 * (size_t)c.count);
        c.order.descending = byte == 0;
        check_every_length(env, c);
    }
}

static void check_form(test_env *env, sort_case c) {
    c.count = usual_count(env);
    check_every_length(env, c);
    c.pattern = KEYS_SPECIAL;
    check_every_length(env, c);
    if (c.order.type == GPUPRIM_U64) {
        c.pattern = KEYS_RANDOM;
        c.order.first_bit = 27;
        c.order.bit_count = 13;
        check_every_length(env, c);
    }
}

/* llvmpipe takes seconds to compile each form, so there a few are divided between the two paths. */
static void sorts_in_a_few_forms(void **state) {
    test_env *env = *state;
    const sort_case few[] = {
        {.order = {GPUPRIM_F32, .descending = true}, .payload = WITH_INDICES},
        {.order.type = GPUPRIM_I32, .out_keys = OUT_KEYS_APART, .layout = STRIDED},
        {.order.type = GPUPRIM_U64, .payload = WITH_VALUES, .out_keys = OUT_KEYS_APART},
        {.order.type = GPUPRIM_U32, .payload = WITH_INDICES, .out_keys = OUT_KEYS_IN_PLACE}};
    for (size_t i = 0; i < sizeof few / sizeof *few; i++) {
        if (is_thorough(env) || i % 2 == env->desc.portable) {
            check_form(env, few[i]);
        }
    }
}

/* A test for each kind of out_keys, so that a GPU's compiles can run side by side. */
static void sorts_in_every_form(void **state) {
    test_env *env = *state;
    if (!is_thorough(env)) {
        skip_because("a software renderer runs this with GPUPRIM_TEST_EFFORT=2");
    }
    const sort_out_keys *out_keys = env->parameter;
    for (uint32_t i = 6 * *out_keys; i < 6 * *out_keys + 6; i++) {
        gpuprim_type type = i % 2 ? GPUPRIM_U64 : (gpuprim_type)(GPUPRIM_U32 + i / 6);
        check_form(env, (sort_case){.order = {type, .descending = i / 4 % 2},
                                    .payload = (sort_payload)(i % 3),
                                    .out_keys = *out_keys,
                                    .layout = (layout)((i + i / 6) % 3)});
    }
}

/* One to four passes, which end in different buffers. */
static void sorts_bit_ranges(void **state) {
    test_env *env = *state;
    const uint32_t ranges[][2] = {{0, 1}, {31, 0}, {3, 9}, {5, 20}, {2, 29}};
    sort_case c = pairs(usual_count(env));
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        c.order = (reference_order){GPUPRIM_U32, i % 2, ranges[i][0], ranges[i][1]};
        c.out_keys = is_thorough(env) ? (sort_out_keys)(i % 3) : NO_OUT_KEYS;
        check_every_length(env, c);
    }
}

static void follows_gpu_counts(void **state) {
    test_env *env = *state;
    const uint32_t max = usual_count(env);
    const uint32_t counts[] = {0, 1, 300, max - 1};
    const division_pattern patterns[] = {DIVIDE_INTO_NONE, DIVIDE_INTO_EMPTY, DIVIDE_WHOLE,
                                         DIVIDE_TINY, DIVIDE_MIXED};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (size_t k = 0; k < sizeof patterns / sizeof *patterns; k++) {
            sort_case c = pairs(counts[i]);
            c.segments = divide(env, patterns[k], 0, c.count);
            for (uint32_t on_gpu = 1; on_gpu <= 3; on_gpu++) {
                c.spare = on_gpu & 1 ? max - c.count : 0;
                c.spare_segments = on_gpu & 2 ? (k % 2 ? 1 : max) : 0;
                check_stable_sort(env, c);
            }
            test_release(env);
        }
    }
}

static void reports_bad_offsets_and_loses_no_item(void **state) {
    test_env *env = *state;
    const division_pattern patterns[] = {DIVIDE_WHOLE, DIVIDE_TINY, DIVIDE_IN_SIXTEEN,
                                         DIVIDE_MIXED};
    for (division_flaw flaw = 0; flaw < DIVISION_FLAWS; flaw++) {
        for (uint32_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
            sort_case c = pairs(env->software ? 20003 : 300003);
            if (is_thorough(env)) {
                c.payload = (sort_payload)((flaw + i) % 3);
                c.out_keys = (sort_out_keys)((flaw + i) / 3 % 2);
            }
            c.spare = (flaw + i) % 2 ? 9000 : 0;
            c.spare_segments = (flaw + i) % 3 ? 0 : 50;
            c.segments = divide(env, patterns[i], 0, c.count);
            spoil_division(&env->rng, flaw, c.segments, c.count);
            check_stable_sort(env, c);
            test_release(env);
        }
    }
    for (uint32_t count = 0; count <= 3; count++) {
        sort_case c = pairs(count);
        c.segments = (division){(uint32_t[]){0, count + 1}, 1};
        check_stable_sort(env, c);
    }
    check_every_length(env, pairs(20003));
}

/* The search for item 0 ends just after an offset of -1, as if a long segment began there. */
static void a_negative_offset_starts_no_long_segment(void **state) {
    test_env *env = *state;
    const uint32_t first_probe = 100;
    sort_case c = pairs(30000);
    c.segments.count = 8 * first_probe;
    c.segments.offsets = test_array(env, c.segments.count + 1, 4);
    for (uint32_t s = 0; s <= c.segments.count; s++) {
        c.segments.offsets[s] = c.count;
    }
    c.segments.offsets[first_probe] = UINT32_MAX;
    c.segments.offsets[2 * first_probe + 1] = 0;
    check_stable_sort(env, c);
}

static void survives_silent_tiles_and_wrong_guesses(void **state) {
    test_env cramped = with_fallbacks(*state);
    sort_case c = pairs(cramped.software ? 50001 : 300001);
    check_every_length(&cramped, c);
    check_division(&cramped, c, DIVIDE_WHOLE);
    check_division(&cramped, c, DIVIDE_MEDIUM);
    check_division(&cramped, c, DIVIDE_TINY);
    check_long_neighbours(&cramped);
}

/* Returns the scratch that a sort takes. It starts from none, since growing adds some slack. */
static size_t scratch_for(test_env *env, const gpuprim_sort_desc *desc) {
    assert_ok(env, gpuprim_scratch_release(env->gp));
    assert_ok(env, gpuprim_sort(env->gp, desc));
    return scratch_size_of(env);
}

static void check_scratch(test_env *env, gpuprim_type type, sort_payload payload) {
    const size_t rounding = 4096; /* each array in scratch starts at a multiple of 256 bytes */
    const uint32_t maxes[] = {100000, type == GPUPRIM_U64 ? 1 << 21 : LARGE_SORT};
    const uint32_t segment_counts[] = {1, 16, 3000, 1000000};
    const uint32_t *zeros = test_array(env, 1000001, 4);
    for (size_t i = 0; i < sizeof maxes / sizeof *maxes; i++) {
        gpuprim_sort_desc desc = {.keys =
                                      test_view(env, NULL, maxes[i], type == GPUPRIM_U64 ? 8 : 4),
                                  .key_type = type,
                                  .count = test_gpu_count(env, 0, maxes[i])};
        if (payload != KEYS_ALONE) {
            *(payload == WITH_VALUES ? &desc.values : &desc.out_indices) =
                test_view(env, NULL, maxes[i], 4);
        }
        size_t plain = scratch_for(env, &desc);
        assert_true(plain >= 4 * (size_t)maxes[i]);
        desc.segments.offsets = test_view(env, zeros, 1000001, 4);
        for (size_t k = 0; k < sizeof segment_counts / sizeof *segment_counts; k++) {
            desc.segments.count.max = segment_counts[k];
            size_t most_long =
                maxes[i] / 1000 < segment_counts[k] ? maxes[i] / 1000 : segment_counts[k];
            size_t totals =
                env->desc.portable ? 0 : most_long * (type == GPUPRIM_U64 ? 8192 : 4096);
            assert_in_range(scratch_for(env, &desc), 0,
                            plain + 16 * (size_t)segment_counts[k] + totals + rounding);
        }
    }
    test_release(env);
}

static void takes_a_sorts_scratch_and_a_little_for_each_segment(void **state) {
    check_scratch(*state, GPUPRIM_U32, WITH_VALUES);
}

/* The tiles, and so their state in scratch, differ by GPU and by form. */
static void takes_no_more_scratch_with_another_gpus_tuning(void **state) {
    const char *vendors[] = {"NVIDIA", "AMD"};
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++) {
        test_env posed = *(test_env *)*state;
        posed.desc.no_sparse_buffers = true; /* the real driver may have no pages to commit */
        posed.gp = pose_as(&posed, pose_of_card(vendors[i]));
        assert_ok(&posed, gpuprim_set_prepare_mode(posed.gp, true));
        for (sort_payload payload = KEYS_ALONE; payload <= WITH_INDICES; payload++) {
            check_scratch(&posed, GPUPRIM_U32, payload);
            check_scratch(&posed, GPUPRIM_U64, payload);
        }
    }
}

static void a_prepared_sort_serves_smaller_counts(void **state) {
    test_env fresh = with_new_context(*state);
    test_env *env = &fresh;
    const uint32_t max = env->software ? 30000 : 3000000;
    gpuprim_sort_desc desc = {.keys = test_view(env, NULL, max, 4),
                              .key_type = GPUPRIM_U32,
                              .values = test_view(env, NULL, max, 4),
                              .count.max = max,
                              .segments =
                                  segments_in(env, PACKED, divide(env, DIVIDE_SINGLY, 0, max), 0)};
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_sort(env->gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    test_steady_state(env, true);
    for (desc.count.max = 3; desc.count.max <= max; desc.count.max *= 10) {
        for (uint32_t segments = 1; segments <= desc.count.max; segments *= 50) {
            desc.segments.count.max = segments;
            assert_ok(env, gpuprim_sort(env->gp, &desc));
        }
    }
    test_steady_state(env, false);
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view keys = test_view(env, (uint32_t[]){2, 2, 1, 0}, 4, 4);
    const gpuprim_view offsets = test_view(env, (uint32_t[]){0, 2, 4}, 3, 4);
    const gpuprim_segments two = {offsets, {.max = 2}};
    const struct {
        gpuprim_status status;
        const char *message;
        gpuprim_sort_desc desc;
    } cases[] = {
        {GPUPRIM_ERROR_VALUE, "segments", {.algorithm = GPUPRIM_SORT_BITONIC, .segments = two}},
        {GPUPRIM_ERROR_VALUE, "segments", {.algorithm = GPUPRIM_SORT_BALANCED, .segments = two}},
        {GPUPRIM_ERROR_MISSING, "segments.offsets", {.segments.count.max = 2}},
        {GPUPRIM_ERROR_RANGE, "segments.offsets", {.segments = {offsets, {.max = 1000}}}},
        {GPUPRIM_ERROR_OVERLAP, "segments.offsets", {.segments = {keys, {.max = 2}}}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_sort_desc desc = cases[i].desc;
        desc.keys = keys;
        desc.key_type = GPUPRIM_U32;
        desc.count.max = 4;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_sort(env->gp, &desc));
    }
    assert_view_equal(env, keys, (uint32_t[]){2, 2, 1, 0}, 4, 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_a_small_example),
        cmocka_unit_test(sorts_every_division),
        cmocka_unit_test(sorts_few_items_and_whole_tiles),
        cmocka_unit_test(sorts_segments_of_each_tile_size),
        cmocka_unit_test(sorts_many_segments_of_one_length),
        cmocka_unit_test(sorts_long_neighbours),
        cmocka_unit_test(sorts_one_of_a_million_among_a_million_of_one),
        cmocka_unit_test(sorts_large_arrays),
        cmocka_unit_test(is_stable_on_every_pattern),
        cmocka_unit_test(padding_never_shows),
        cmocka_unit_test(sorts_in_a_few_forms),
        {"sorts_in_every_form_with_no_out_keys", sorts_in_every_form,
         .initial_state = &(sort_out_keys){NO_OUT_KEYS}},
        {"sorts_in_every_form_with_out_keys_apart", sorts_in_every_form,
         .initial_state = &(sort_out_keys){OUT_KEYS_APART}},
        {"sorts_in_every_form_with_out_keys_in_place", sorts_in_every_form,
         .initial_state = &(sort_out_keys){OUT_KEYS_IN_PLACE}},
        cmocka_unit_test(sorts_bit_ranges),
        cmocka_unit_test(follows_gpu_counts),
        cmocka_unit_test(reports_bad_offsets_and_loses_no_item),
        cmocka_unit_test(a_negative_offset_starts_no_long_segment),
        cmocka_unit_test(survives_silent_tiles_and_wrong_guesses),
        cmocka_unit_test(takes_a_sorts_scratch_and_a_little_for_each_segment),
        cmocka_unit_test(takes_no_more_scratch_with_another_gpus_tuning),
        cmocka_unit_test(a_prepared_sort_serves_smaller_counts),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
