/* gpuprim_reduce and gpuprim_scan with segments. */
#include "reduce_fixture.h"

#include <math.h>
#include <string.h>

typedef struct scan_case {
    gpuprim_type type;
    gpuprim_op op;
    bool inclusive;
    bool in_place;
    bool without_totals;
    key_pattern pattern;
    const void *values; /* in place of a pattern */
    uint32_t count;
    uint32_t spare; /* items past the count, which is then on the GPU */
    division segments;
    uint32_t spare_segments;
    layout layout;
} scan_case;

/* Enough items for several tiles of any kernel. */
static uint32_t usual_count(const test_env *env) {
    return env->software ? 40003 : 1000003;
}

static void check_scan(test_env *env, scan_case c) {
    uint32_t max = c.count + c.spare;
    division d = c.segments;
    uint32_t slots = d.count + c.spare_segments;
    uint32_t *values = operands_in_pattern(env, c.pattern, c.type, c.op, max);
    if (c.values) {
        memcpy(values, c.values, 4 * (size_t)c.count);
    }
    gpuprim_scan_desc desc = {.values = view_in(env, c.layout, values, max, 4),
                              .type = c.type,
                              .count = count_with_spare(env, c.count, c.spare),
                              .op = c.op,
                              .inclusive = c.inclusive,
                              .segments = segments_in(env, c.layout, d, c.spare_segments)};
    desc.out_values = c.in_place ? desc.values : view_in(env, c.layout, NULL, max, 4);
    if (!c.without_totals) {
        desc.out_total = view_in(env, c.layout, NULL, slots, 4);
    }
    uint32_t *expected = test_read(env, desc.out_values, max, 4);
    uint32_t *totals = untouched_items(env, slots, 4);
    assert_ok(env, gpuprim_scan(env->gp, &desc));

    bool sound = division_is_sound(d, c.count);
    assert_int_equal(test_take_faults(env), sound ? 0 : GPUPRIM_FAULT_INDEX_RANGE);
    if (sound) {
        reference_segmented_scan(c.type, c.op, c.inclusive, values, d.offsets, d.count, expected,
                                 totals);
    } else {
        allow_what_was_written(env, desc.out_values, expected, c.count, 4);
        allow_what_was_written(env, desc.out_total, totals, d.count, 4);
    }
    assert_view_equal(env, desc.out_values, expected, max, 4);
    assert_output_equal(env, desc.out_total, totals, slots, 4);
    assert_view_equal(env, desc.values, c.in_place ? expected : values, max, 4);
    assert_view_equal(env, desc.segments.offsets, d.offsets, d.count + 1, 4);
}

/* The scan, and the reduction of the same segments. Few segments are reduced in pieces, so they are
 * tried again with enough spare ones to be reduced in tiles. */
static void check_both(test_env *env, scan_case c) {
    reduce_case reduction = {.type = c.type,
                             .op = c.op,
                             .pattern = c.pattern,
                             .values = c.values,
                             .count = c.count,
                             .spare = c.spare,
                             .segments = c.segments,
                             .spare_segments = c.spare_segments,
                             .layout = c.layout};
    check_reduction(env, reduction);
    const uint32_t many = (c.count + c.spare) / 256;
    if (c.segments.count + c.spare_segments < many) {
        reduction.spare_segments = many;
        check_reduction(env, reduction);
    }
    check_scan(env, c);
}

/* Once over all of the items, and once with some in no segment at either end. */
static void check_division(test_env *env, scan_case c, division_pattern pattern) {
    c.segments = divide(env, pattern, 0, c.count);
    check_both(env, c);
    uint32_t first = rng_below(&env->rng, c.count / 3 + 1);
    c.segments = divide(env, pattern, first, c.count - rng_below(&env->rng, c.count / 3 + 1));
    check_both(env, c);
    test_release(env);
}

static void check_every_division(test_env *env, scan_case c) {
    for (division_pattern pattern = 0; pattern < DIVISION_PATTERNS; pattern++) {
        check_division(env, c, pattern);
    }
}

static void sums_a_small_example(void **state) {
    test_env *env = *state;
    gpuprim_scan_desc scan = {
        .values = test_view(env, (uint32_t[]){9, 1, 2, 3, 4, 5, 9}, 7, 4),
        .type = GPUPRIM_U32,
        .count.max = 7,
        .out_values = test_view(env, NULL, 7, 4),
        .out_total = test_view(env, NULL, 3, 4),
        .segments = {test_view(env, (uint32_t[]){1, 4, 4, 6}, 4, 4), {.max = 3}}};
    gpuprim_reduce_desc reduce = {.values = scan.values,
                                  .type = GPUPRIM_U32,
                                  .count.max = 7,
                                  .out_total = test_view(env, NULL, 3, 4),
                                  .segments = scan.segments};
    assert_ok(env, gpuprim_reduce(env->gp, &reduce));
    assert_view_equal(env, reduce.out_total, (uint32_t[]){6, 0, 9}, 3, 4);
    assert_ok(env, gpuprim_scan(env->gp, &scan));
    assert_view_equal(env, scan.out_total, (uint32_t[]){6, 0, 9}, 3, 4);
    assert_view_equal(env, scan.out_values, (uint32_t[]){TEST_GUARD, 0, 1, 3, 0, 4, TEST_GUARD}, 7,
                      4);
}

static void sums_every_division(void **state) {
    test_env *env = *state;
    check_every_division(env, (scan_case){.type = GPUPRIM_U32, .count = usual_count(env)});
}

static void sums_few_items_and_whole_tiles(void **state) {
    test_env *env = *state;
    const division_pattern patterns[] = {DIVIDE_INTO_EMPTY, DIVIDE_WHOLE, DIVIDE_SINGLY,
                                         DIVIDE_MIXED, DIVIDE_SPARSELY};
    for (uint32_t tile = 1; tile <= 16384; tile *= tile < 256 ? 4 : 2) {
        for (uint32_t count = tile - 1; count <= tile + 1; count++) {
            for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
                check_both(env, (scan_case){.type = GPUPRIM_U32,
                                            .count = count,
                                            .segments = divide(env, patterns[i], 0, count)});
            }
            test_release(env);
        }
    }
}

static void sums_one_of_a_million_among_a_million_of_one(void **state) {
    test_env *env = *state;
    scan_case c = {.type = GPUPRIM_U32, .count = 2000000};
    c.segments = divide(env, DIVIDE_AROUND_GIANT, 0, c.count);
    check_both(env, c);
}

static void sums_segments_of_each_tile_size(void **state) {
    test_env *env = *state;
    scan_case c = {.type = GPUPRIM_U32, .count = LIKE_TILES_ITEMS};
    c.segments = divide(env, DIVIDE_LIKE_TILES, 0, c.count);
    check_both(env, c);
}

/* Segments that are long on average are reduced in pieces, whose size is a power of two. These end
 * on and around its multiples, among empty and tiny ones. Few values make ties for the index. */
static void reduces_few_long_segments_in_pieces(void **state) {
    test_env *env = *state;
    const uint32_t unit = env->software ? 512 : 4096, count = 100 * unit + 3;
    for (uint32_t round = 0; round < 12 + DIVISION_FLAWS; round++) {
        reduce_case c = {.type = GPUPRIM_U32, .count = count};
        uint32_t *offsets = c.segments.offsets = test_array(env, 64, 4);
        offsets[0] = round % 3 * (unit - 1);
        for (uint32_t s = 1; s < 64 && offsets[s - 1] < count - round % 2 * 9 * unit; s++) {
            uint32_t units = offsets[s - 1] / unit + rng_below(&env->rng, s % 4 ? 3 : 12);
            uint32_t end = units * unit + rng_below(&env->rng, 7);
            end = end > offsets[s - 1] + 3 ? end - 3 : offsets[s - 1];
            offsets[c.segments.count = s] = end < count ? end : count;
        }
        if (round >= 12) {
            spoil_division(&env->rng, (division_flaw)(round - 12), c.segments, count);
        } else if (round % 4 == 3) {
            c.op = GPUPRIM_MIN;
            c.pattern = KEYS_FEW;
            c.outputs = TOTAL_AND_INDICES;
        }
        c.spare = round % 5 == 0 ? 5 * unit : 0;
        c.spare_segments = round % 5 == 1 ? 9 : 0;
        check_reduction(env, c);
        test_release(env);
    }
}

static void sums_far_more_segments_than_items(void **state) {
    test_env *env = *state;
    scan_case c = {.type = GPUPRIM_U32, .count = 7};
    c.segments.count = env->software ? 100000 : 3000000;
    c.segments.offsets = test_array(env, c.segments.count + 1, 4);
    for (uint32_t s = 0; s <= c.segments.count; s++) {
        c.segments.offsets[s] = s / (c.segments.count / c.count);
    }
    check_both(env, c);
}

/* A run that is not thorough takes only a type and an operator that no other test has. */
static void every_type_and_operator(void **state) {
    test_env *env = *state;
    for (gpuprim_type type = GPUPRIM_U32; type <= GPUPRIM_F32; type++) {
        for (gpuprim_op op = GPUPRIM_SUM; op <= GPUPRIM_MAX; op++) {
            bool chosen = (type == GPUPRIM_I32 && op == GPUPRIM_MAX) ||
                          (type == GPUPRIM_F32 && op == GPUPRIM_MIN);
            if (!chosen && !is_thorough(env)) {
                continue;
            }
            scan_case c = {.type = type, .op = op, .count = usual_count(env) / 2};
            c.inclusive = op == GPUPRIM_MAX;
            check_division(env, c, DIVIDE_MIXED);
            c.pattern = KEYS_SPECIAL;
            c.inclusive = c.inclusive != is_thorough(env);
            check_division(env, c, DIVIDE_TINY);
            check_division(env, c, DIVIDE_SPARSELY);
        }
    }
}

static void scans_in_place(void **state) {
    test_env *env = *state;
    scan_case c = {.type = GPUPRIM_U32, .inclusive = true, .in_place = true};
    c.without_totals = true;
    c.count = usual_count(env);
    for (division_pattern pattern = 0; pattern < DIVISION_PATTERNS; pattern++) {
        c.segments = divide(env, pattern, pattern % 2 * 9001, c.count - pattern % 3 * 777);
        check_scan(env, c);
        test_release(env);
    }
}

static void follows_gpu_counts(void **state) {
    test_env *env = *state;
    const uint32_t max = usual_count(env) * 2;
    const uint32_t counts[] = {0, 1, 300, 8192, max - 1};
    const division_pattern patterns[] = {DIVIDE_INTO_NONE, DIVIDE_INTO_EMPTY, DIVIDE_WHOLE,
                                         DIVIDE_TINY, DIVIDE_MIXED};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (size_t k = 0; k < sizeof patterns / sizeof *patterns; k++) {
            scan_case c = {.type = GPUPRIM_U32, .count = counts[i]};
            c.segments = divide(env, patterns[k], 0, c.count);
            for (uint32_t on_gpu = 1; on_gpu <= 3; on_gpu++) {
                c.spare = on_gpu & 1 ? max - c.count : 0;
                c.spare_segments = on_gpu & 2 ? (k % 2 ? 1 : max) : 0;
                check_both(env, c);
            }
            test_release(env);
        }
    }
}

static void clamps_a_count_of_segments(void **state) {
    test_env *env = *state;
    gpuprim_reduce_desc desc = {
        .values = test_view(env, (uint32_t[]){1, 2, 3, 4}, 4, 4),
        .type = GPUPRIM_U32,
        .count.max = 4,
        .out_total = test_view(env, NULL, 2, 4),
        .segments = {test_view(env, (uint32_t[]){0, 1, 3}, 3, 4), test_gpu_count(env, 3, 2)}};
    assert_ok(env, gpuprim_reduce(env->gp, &desc));
    assert_view_equal(env, desc.out_total, (uint32_t[]){1, 5}, 2, 4);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_COUNT_CLAMPED);
}

static void takes_unaligned_and_strided_views(void **state) {
    test_env *env = *state;
    scan_case c = {.type = GPUPRIM_U32, .count = usual_count(env) / 2};
    for (c.layout = is_thorough(env) ? UNALIGNED : STRIDED; c.layout <= STRIDED; c.layout++) {
        check_division(env, c, DIVIDE_MIXED);
        check_division(env, c, DIVIDE_TINY);
    }
}

/* Every other segment, and the items in none, hold huge values, infinities or NaNs. These would
 * spoil a segment's sum if it were computed as the difference of two prefix sums. */
static void float_sums_stay_within_their_segments(void **state) {
    test_env *env = *state;
    const float poisons[] = {1e30f, INFINITY, NAN};
    const division_pattern patterns[] = {DIVIDE_SHORT, DIVIDE_MIXED, DIVIDE_NEAR_TILES};
    const uint32_t count = usual_count(env);
    for (size_t round = 0; round < 9; round++) {
        division d = divide(env, patterns[round / 3], 3, count - 3);
        float *values = test_array(env, count, 4);
        for (uint32_t i = 0, s = 0; i < count; i++) {
            while (s <= d.count && d.offsets[s] <= i) {
                s++;
            }
            values[i] = s % 2 == 0 && s > 0 && s <= d.count ? 1.0f : poisons[round % 3];
        }
        gpuprim_scan_desc scan = {.values = test_view(env, values, count, 4),
                                  .type = GPUPRIM_F32,
                                  .count.max = count,
                                  .inclusive = true,
                                  .out_values = test_view(env, NULL, count, 4),
                                  .out_total = test_view(env, NULL, d.count, 4),
                                  .segments = segments_in(env, PACKED, d, 0)};
        gpuprim_reduce_desc reduce = {.values = scan.values,
                                      .type = GPUPRIM_F32,
                                      .count.max = count,
                                      .out_total = test_view(env, NULL, d.count, 4),
                                      .segments = scan.segments};
        assert_ok(env, gpuprim_scan(env->gp, &scan));
        assert_ok(env, gpuprim_reduce(env->gp, &reduce));
        const float *sums = test_read(env, scan.out_values, count, 4);
        const float *scanned = test_read(env, scan.out_total, d.count, 4);
        const float *reduced = test_read(env, reduce.out_total, d.count, 4);
        for (uint32_t s = 1; s < d.count; s += 2) {
            float length = (float)(d.offsets[s + 1] - d.offsets[s]);
            assert_true(scanned[s] == length && reduced[s] == length);
            for (uint32_t i = d.offsets[s]; i < d.offsets[s + 1]; i++) {
                assert_true(sums[i] == (float)(i - d.offsets[s] + 1));
            }
        }
        test_release(env);
    }
}

static const division_pattern float_patterns[] = {DIVIDE_SHORT, DIVIDE_MIXED, DIVIDE_WHOLE,
                                                  DIVIDE_AROUND_GIANT, DIVIDE_NEAR_TILES};

static void float_sums_are_accurate_and_repeat(void **state) {
    test_env *env = *state;
    const uint32_t count = 3 * usual_count(env);
    for (size_t round = 0; round < sizeof float_patterns / sizeof *float_patterns; round++) {
        division d = divide(env, float_patterns[round], 0, count);
        float *values = test_array(env, count, 4);
        for (uint32_t i = 0; i < count; i++) {
            values[i] = rng_unit(&env->rng);
        }
        gpuprim_scan_desc scan = {.values = test_view(env, values, count, 4),
                                  .type = GPUPRIM_F32,
                                  .count.max = count,
                                  .inclusive = true,
                                  .out_values = test_view(env, NULL, count, 4),
                                  .out_total = test_view(env, NULL, d.count, 4),
                                  .segments = segments_in(env, PACKED, d, 0)};
        gpuprim_reduce_desc reduce = {.values = scan.values,
                                      .type = GPUPRIM_F32,
                                      .count.max = count,
                                      .out_total = test_view(env, NULL, d.count, 4),
                                      .segments = scan.segments};
        const float *sums = NULL, *totals = NULL;
        for (int run = 0; run < (env->software ? 3 : 10); run++) {
            assert_ok(env, gpuprim_scan(env->gp, &scan));
            assert_ok(env, gpuprim_reduce(env->gp, &reduce));
            sums = sums ? sums : test_read(env, scan.out_values, count, 4);
            totals = totals ? totals : test_read(env, reduce.out_total, d.count, 4);
            assert_view_equal(env, scan.out_values, sums, count, 4);
            assert_view_equal(env, reduce.out_total, totals, d.count, 4);
        }
        for (uint32_t s = 0; s < d.count; s++) {
            double exact = 0;
            for (uint32_t i = d.offsets[s]; i < d.offsets[s + 1]; i++) {
                exact += values[i];
                assert_true(fabs(sums[i] - exact) <= 1e-5 * exact);
            }
            assert_true(fabs(totals[s] - exact) <= 1e-5 * exact);
        }
        test_release(env);
    }
}

static void check_weights(test_env *env, division d, uint32_t count, bool has_negatives) {
    float *values = test_array(env, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        float size = ldexpf((float)rng_below(&env->rng, 1 << 24), -(int)rng_below(&env->rng, 24));
        float sign = has_negatives && rng_below(&env->rng, 2) ? -1.0f : 1.0f;
        values[i] = rng_below(&env->rng, 5) == 0 ? sign * size : 0;
    }
    gpuprim_scan_desc desc = {.values = test_view(env, values, count, 4),
                              .type = GPUPRIM_F32,
                              .count.max = count,
                              .out_values = test_view(env, NULL, count, 4),
                              .out_total = test_view(env, NULL, d.count, 4),
                              .segments = segments_in(env, PACKED, d, 0)};
    const float *sums[2], *totals[2];
    for (int inclusive = 0; inclusive < 2; inclusive++) {
        desc.inclusive = inclusive;
        assert_ok(env, gpuprim_scan(env->gp, &desc));
        sums[inclusive] = test_read(env, desc.out_values, count, 4);
        totals[inclusive] = test_read(env, desc.out_total, d.count, 4);
    }
    for (uint32_t s = 0; s < d.count; s++) {
        float last = 0;
        for (uint32_t i = d.offsets[s]; i < d.offsets[s + 1]; i++) {
            float next = sums[1][i];
            bool right = values[i] > 0 ? next >= last : values[i] < 0 ? next <= last : next == last;
            if (!right || sums[0][i] != last) {
                fail_msg("item %u, of the segment from %u to %u, is %a; the sums are %a, %a before "
                         "it and %a through it",
                         i, d.offsets[s], d.offsets[s + 1], (double)values[i], (double)last,
                         (double)sums[0][i], (double)next);
            }
            last = next;
        }
        assert_true(totals[0][s] == last && totals[1][s] == last);
    }
}

/* The last segment has more tiles than the scan of the tiles' totals takes in one round. */
static void float_sums_never_fall_and_a_zero_changes_nothing(void **state) {
    test_env *env = *state;
    uint32_t count = 3 * usual_count(env);
    for (size_t round = 0; round < 2 * sizeof float_patterns / sizeof *float_patterns; round++) {
        check_weights(env, divide(env, float_patterns[round / 2], 5, count), count, round % 2);
        test_release(env);
    }
    count = env->software ? 1200001 : 4000001;
    check_weights(env, (division){(uint32_t[]){0, 1234, count}, 2}, count, false);
}

static void reports_bad_offsets_and_stays_in_its_outputs(void **state) {
    test_env *env = *state;
    const division_pattern patterns[] = {DIVIDE_WHOLE, DIVIDE_TINY, DIVIDE_MIXED};
    for (division_flaw flaw = 0; flaw < DIVISION_FLAWS; flaw++) {
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
            scan_case c = {.type = GPUPRIM_U32, .count = usual_count(env) / 2};
            c.spare = (flaw + i) % 2 ? 9000 : 0;
            c.spare_segments = (flaw + i) % 3 ? 0 : 50;
            c.segments = divide(env, patterns[i], 0, c.count);
            spoil_division(&env->rng, flaw, c.segments, c.count);
            check_both(env, c);
            test_release(env);
        }
    }
    scan_case no_items = {.type = GPUPRIM_U32, .segments = {(uint32_t[]){0, 1}, 1}};
    check_both(env, no_items);
    no_items.spare = 10;
    check_both(env, no_items);
    check_division(env, (scan_case){.type = GPUPRIM_U32, .count = 20000}, DIVIDE_MIXED);
}

static void survives_silent_tiles_and_folded_dispatches(void **state) {
    test_env cramped = with_fallbacks(*state);
    scan_case c = {.type = GPUPRIM_U32, .count = cramped.software ? 50001 : 400001};
    check_every_division(&cramped, c);
    c.in_place = true;
    check_division(&cramped, c, DIVIDE_MIXED);
    check_division(&cramped, c, DIVIDE_WHOLE);
}

static void prepared_calls_serve_smaller_counts(void **state) {
    test_env fresh = with_new_context(*state);
    test_env *env = &fresh;
    const uint32_t max = 300000;
    gpuprim_scan_desc scan = {.values = test_view(env, NULL, max, 4),
                              .type = GPUPRIM_U32,
                              .count.max = max,
                              .out_values = test_view(env, NULL, max, 4),
                              .out_total = test_view(env, NULL, max, 4),
                              .segments =
                                  segments_in(env, PACKED, divide(env, DIVIDE_SINGLY, 0, max), 0)};
    gpuprim_reduce_desc reduce = {.values = scan.values,
                                  .type = GPUPRIM_U32,
                                  .count.max = max,
                                  .out_total = scan.out_total,
                                  .segments = scan.segments};
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_scan(env->gp, &scan));
    assert_ok(env, gpuprim_reduce(env->gp, &reduce));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    test_steady_state(env, true);
    for (uint32_t count = 3; count <= max; count *= 10) {
        for (uint32_t segments = 1; segments <= count; segments *= 50) {
            scan.count.max = reduce.count.max = count;
            scan.segments.count.max = reduce.segments.count.max = segments;
            assert_ok(env, gpuprim_scan(env->gp, &scan));
            assert_ok(env, gpuprim_reduce(env->gp, &reduce));
        }
    }
    test_steady_state(env, false);
    assert_int_equal(test_read_word(env, scan.out_values), 0);
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view offsets = test_view(env, (uint32_t[]){0, 2, 4}, 3, 4);
    const gpuprim_view totals = test_view(env, NULL, 2, 4);
    const size_t past_items = 256; /* the guard's bytes */
    const gpuprim_view two_offsets = {offsets.buffer, offsets.offset + 4 + past_items, 0};
    const gpuprim_view one_total = {totals.buffer, totals.offset + 4 + past_items, 0};
    const struct {
        gpuprim_status status;
        const char *message;
        gpuprim_segments segments;
        gpuprim_view out_total;
    } cases[] = {
        {GPUPRIM_ERROR_MISSING, "segments.offsets", {.count.max = 2}, totals},
        {GPUPRIM_ERROR_MISSING, "segments.count", {offsets, {.buffer = totals.buffer}}, totals},
        {GPUPRIM_ERROR_RANGE, "segments.offsets", {two_offsets, {.max = 2}}, totals},
        {GPUPRIM_ERROR_RANGE, "out_total", {offsets, {.max = 2}}, one_total},
        {GPUPRIM_ERROR_OVERLAP, "segments.offsets", {offsets, {.max = 2}}, offsets},
    };
    gpuprim_scan_desc scan = {.values = test_view(env, NULL, 4, 4),
                              .type = GPUPRIM_U32,
                              .count.max = 4,
                              .out_values = test_view(env, NULL, 4, 4)};
    gpuprim_reduce_desc reduce = {.values = scan.values, .type = GPUPRIM_U32, .count.max = 4};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scan.segments = reduce.segments = cases[i].segments;
        scan.out_total = reduce.out_total = cases[i].out_total;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_scan(env->gp, &scan));
        assert_error(env, cases[i].status, cases[i].message, gpuprim_reduce(env->gp, &reduce));
    }

    /* The number of offsets must not wrap to 0. */
    scan.segments = (gpuprim_segments){offsets, {.max = UINT32_MAX}};
    scan.out_total = (gpuprim_view){0};
    assert_int_not_equal(gpuprim_scan(env->gp, &scan), GPUPRIM_OK);
    assert_non_null(strstr(gpuprim_error_message(env->gp), "segments"));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_a_small_example),
        cmocka_unit_test(sums_every_division),
        cmocka_unit_test(sums_few_items_and_whole_tiles),
        cmocka_unit_test(sums_one_of_a_million_among_a_million_of_one),
        cmocka_unit_test(sums_segments_of_each_tile_size),
        cmocka_unit_test(reduces_few_long_segments_in_pieces),
        cmocka_unit_test(sums_far_more_segments_than_items),
        cmocka_unit_test(every_type_and_operator),
        cmocka_unit_test(scans_in_place),
        cmocka_unit_test(follows_gpu_counts),
        cmocka_unit_test(clamps_a_count_of_segments),
        cmocka_unit_test(takes_unaligned_and_strided_views),
        cmocka_unit_test(float_sums_stay_within_their_segments),
        cmocka_unit_test(float_sums_are_accurate_and_repeat),
        cmocka_unit_test(float_sums_never_fall_and_a_zero_changes_nothing),
        cmocka_unit_test(reports_bad_offsets_and_stays_in_its_outputs),
        cmocka_unit_test(survives_silent_tiles_and_folded_dispatches),
        cmocka_unit_test(prepared_calls_serve_smaller_counts),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
