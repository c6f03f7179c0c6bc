/* gpuprim_runs. */
#include "array_fixture.h"

#include <string.h>

enum {
    OUT_KEYS = 1,
    OUT_OFFSETS = 2,
    OUT_COUNT = 4,
    OUT_TOTAL = 8,
    ALL_OUTPUTS = 15
};

typedef struct runs_case {
    reference_order order;
    const uint32_t *keys;
    uint32_t count;
    uint32_t spare; /* items past the count, which is then on the GPU */
    uint32_t capacity;
    unsigned left_out; /* of the outputs */
    bool overwrites_count;
    layout layout;
} runs_case;

static uint32_t usual_count(const test_env *env) {
    return env->software ? 40003 : 1000003;
}

static gpuprim_view output(test_env *env, runs_case c, unsigned which, size_t items, size_t size) {
    return c.left_out & which ? (gpuprim_view){0} : view_in(env, c.layout, NULL, items, size);
}

/* Checks the GPU's runs against the CPU's, and returns their number. */
static uint32_t check_runs(test_env *env, runs_case c) {
    size_t size = reference_key_size(c.order.type);
    uint32_t max = c.count + c.spare, capacity = c.capacity ? c.capacity : max;
    uint32_t *keys = keys_in_pattern(env, KEYS_RANDOM, c.order.type, max);
    memcpy(keys, c.keys, c.count * size);
    if (c.count > 0 && c.spare > 0) { /* spare keys must not lengthen the last run */
        memcpy(keys + c.count * size / 4, keys + (c.count - 1) * size / 4, size);
    }
    gpuprim_runs_desc desc = {.keys = view_in(env, c.layout, keys, max, size),
                              .key_type = c.order.type,
                              .count = count_with_spare(env, c.count, c.spare),
                              .first_bit = c.order.first_bit,
                              .bit_count = c.order.bit_count,
                              .capacity = c.capacity,
                              .out_keys = output(env, c, OUT_KEYS, capacity, size),
                              .out_offsets = output(env, c, OUT_OFFSETS, capacity + 1, 4),
                              .out_count = output(env, c, OUT_COUNT, 1, 4),
                              .out_total = output(env, c, OUT_TOTAL, 1, 4)};
    if (c.overwrites_count) {
        desc.out_count = (gpuprim_view){desc.count.buffer, desc.count.offset, 0};
    }
    assert_ok(env, gpuprim_runs(env->gp, &desc));

    uint32_t *starts = test_array(env, c.count + 1, 4);
    uint32_t total = reference_runs(c.order, keys, c.count, starts);
    uint32_t written = total < capacity ? total : capacity;
    uint32_t *offsets = untouched_items(env, capacity + 1, 4);
    uint32_t *firsts = untouched_items(env, capacity, size);
    memcpy(offsets, starts, sizeof *starts * (written + 1));
    reference_gather(keys, size, c.count, starts, written, firsts);
    assert_output_equal(env, desc.out_total, &total, 1, 4);
    assert_output_equal(env, desc.out_count, &written, 1, 4);
    assert_output_equal(env, desc.out_offsets, offsets, capacity + 1, 4);
    assert_output_equal(env, desc.out_keys, firsts, capacity, size);
    assert_view_equal(env, desc.keys, keys, max, size);
    assert_int_equal(test_take_faults(env), total > written ? GPUPRIM_FAULT_OUTPUT_FULL : 0);
    return total;
}

/* Makes one run per segment. Keys of 64 bits differ from their neighbours in one word only. */
static runs_case runs_like(test_env *env, gpuprim_type type, division_pattern pattern,
                           uint32_t count) {
    size_t words = reference_key_size(type) / 4;
    division d = divide(env, pattern, 0, count);
    uint32_t *keys = test_array(env, count, 4 * words);
    uint32_t key[2] = {0, 0};
    for (uint32_t s = 0; s < d.count; s++) {
        key[rng_below(&env->rng, (uint32_t)words)] ^= 1u << rng_below(&env->rng, 32);
        for (size_t i = d.offsets[s]; i < d.offsets[s + 1]; i++) {
            memcpy(&keys[i * words], key, 4 * words);
        }
    }
    return (runs_case){.order.type = type, .keys = keys, .count = count};
}

static void finds_the_runs_of_a_small_example(void **state) {
    test_env *env = *state;
    gpuprim_runs_desc desc = {.keys = test_view(env, (uint32_t[]){7, 7, 2, 7, 7, 7}, 6, 4),
                              .key_type = GPUPRIM_U32,
                              .count.max = 6,
                              .capacity = 4,
                              .out_keys = test_view(env, NULL, 4, 4),
                              .out_offsets = test_view(env, NULL, 5, 4),
                              .out_count = test_view(env, NULL, 1, 4),
                              .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_runs(env->gp, &desc));
    assert_view_equal(env, desc.out_keys, (uint32_t[]){7, 2, 7, TEST_GUARD}, 4, 4);
    assert_view_equal(env, desc.out_offsets, (uint32_t[]){0, 2, 3, 6, TEST_GUARD}, 5, 4);
    assert_int_equal(test_read_word(env, desc.out_count), 3);
}

static void finds_runs_of_every_length(void **state) {
    test_env *env = *state;
    for (division_pattern pattern = DIVIDE_WHOLE; pattern < DIVISION_PATTERNS; pattern++) {
        check_runs(env, runs_like(env, GPUPRIM_U32, pattern, 2 * usual_count(env)));
        test_release(env);
    }
}

static void finds_one_run_or_as_many_as_keys_at_every_seam(void **state) {
    test_env *env = *state;
    for (uint32_t tile = 1; tile <= 16384; tile *= 2) {
        for (uint32_t count = tile - 1; count <= tile + 1; count++) {
            runs_case c = runs_like(env, GPUPRIM_U32, DIVIDE_SINGLY, count);
            assert_int_equal(check_runs(env, c), count);
            for (int byte = 0; byte <= 0xFF; byte += 0xFF) {
                c.keys = memset(test_array(env, count, 4), byte, 4 * (size_t)count);
                assert_int_equal(check_runs(env, c), count > 0);
            }
            test_release(env);
        }
    }
}

static void zeros_tie_and_so_do_nans(void **state) {
    test_env *env = *state;
    runs_case c = {.order.type = GPUPRIM_F32, .count = 7};
    c.keys = (const uint32_t[]){0x80000000, 0, 1, 0x7F800000, 0xFFC00000, 0x7F800001, 0xFF800000};
    assert_int_equal(check_runs(env, c), 5);
    c.order.type = GPUPRIM_I32;
    assert_int_equal(check_runs(env, c), 7);
    c.count = usual_count(env);
    c.keys = keys_in_pattern(env, KEYS_SPECIAL, GPUPRIM_F32, c.count);
    check_runs(env, c);
    c.order.type = GPUPRIM_F32;
    check_runs(env, c);
}

static void compares_64_bit_keys_and_bit_ranges(void **state) {
    test_env *env = *state;
    const reference_order orders[] = {{GPUPRIM_U64, false, 0, 0},  {GPUPRIM_U64, false, 27, 13},
                                      {GPUPRIM_U64, false, 32, 0}, {GPUPRIM_U64, false, 0, 32},
                                      {GPUPRIM_U64, false, 63, 1}, {GPUPRIM_U32, false, 0, 1},
                                      {GPUPRIM_U32, false, 31, 0}, {GPUPRIM_U32, false, 5, 20}};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        runs_case c = runs_like(env, orders[i].type, DIVIDE_TINY, usual_count(env));
        c.order = orders[i];
        check_runs(env, c);
        test_release(env);
    }
}

static void keeps_the_first_runs_with_their_true_ends(void **state) {
    test_env *env = *state;
    const division_pattern patterns[] = {DIVIDE_SINGLY, DIVIDE_SHORT, DIVIDE_ON_TILES};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        runs_case c = runs_like(env, GPUPRIM_U32, patterns[i], usual_count(env));
        uint32_t total = check_runs(env, c);
        const uint32_t capacities[] = {1,     1024,      total / 2,   total - 1,
                                       total, total + 1, c.count + 99};
        for (size_t k = 0; k < sizeof capacities / sizeof *capacities; k++) {
            c.capacity = capacities[k];
            check_runs(env, c);
        }
        test_release(env);
    }
}

static void follows_a_gpu_count_and_may_overwrite_it(void **state) {
    test_env *env = *state;
    const uint32_t max = 2 * usual_count(env);
    const uint32_t counts[] = {0, 1, 300, 8192, max - 1};
    for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
        runs_case c = runs_like(env, GPUPRIM_U32, DIVIDE_SHORT, counts[i / 2]);
        c.spare = max - c.count;
        c.overwrites_count = i % 2;
        check_runs(env, c);
        test_release(env);
    }
}

static void gives_any_of_its_outputs(void **state) {
    test_env *env = *state;
    runs_case c = runs_like(env, GPUPRIM_U32, DIVIDE_SHORT, 20011);
    for (unsigned wanted = 1; wanted < ALL_OUTPUTS; wanted++) {
        if (is_thorough(env) || wanted == OUT_OFFSETS || wanted == OUT_TOTAL) {
            c.left_out = ALL_OUTPUTS & ~wanted;
            check_runs(env, c);
        }
    }
}

static void takes_unaligned_and_strided_views(void **state) {
    test_env *env = *state;
    for (layout how = UNALIGNED; how <= STRIDED; how++) {
        runs_case c =
            runs_like(env, how == STRIDED ? GPUPRIM_U64 : GPUPRIM_U32, DIVIDE_TINY, 20011);
        c.layout = how;
        check_runs(env, c);
    }
}

static void survives_silent_tiles_and_folded_dispatches(void **state) {
    test_env cramped = with_fallbacks(*state);
    uint32_t count = cramped.software ? 99999 : 400001;
    check_runs(&cramped, runs_like(&cramped, GPUPRIM_U32, DIVIDE_TINY, count));
    check_runs(&cramped, runs_like(&cramped, GPUPRIM_U32, DIVIDE_NEAR_TILES, count));
}

/* A sort, its runs, and their sums, with the number of runs known to the GPU alone. */
static void reduces_by_key(void **state) {
    test_env *env = *state;
    enum {
        KEYS = 777
    };
    const uint32_t count = usual_count(env);
    uint32_t *keys = keys_in_pattern(env, KEYS_RANDOM, GPUPRIM_U32, count);
    const uint32_t *values = keys_in_pattern(env, KEYS_RANDOM, GPUPRIM_U32, count);
    uint32_t *sums = untouched_items(env, 2 * KEYS, 4);
    memset(sums, 0, sizeof *sums * KEYS);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (i < KEYS ? i : keys[i]) % KEYS;
        sums[keys[i]] += values[i];
    }
    gpuprim_sort_desc sort = {.keys = test_view(env, keys, count, 4),
                              .key_type = GPUPRIM_U32,
                              .values = test_view(env, values, count, 4),
                              .count.max = count};
    gpuprim_runs_desc runs = {.keys = sort.keys,
                              .key_type = GPUPRIM_U32,
                              .count.max = count,
                              .capacity = 2 * KEYS,
                              .out_offsets = test_view(env, NULL, 2 * KEYS + 1, 4),
                              .out_count = test_view(env, NULL, 1, 4)};
    gpuprim_reduce_desc reduce = {
        .values = sort.values,
        .type = GPUPRIM_U32,
        .count.max = count,
        .out_total = test_view(env, NULL, 2 * KEYS, 4),
        .segments = {runs.out_offsets, {2 * KEYS, runs.out_count.buffer, runs.out_count.offset}}};
    assert_ok(env, gpuprim_sort(env->gp, &sort));
    assert_ok(env, gpuprim_runs(env->gp, &runs));
    assert_ok(env, gpuprim_reduce(env->gp, &reduce));
    assert_view_equal(env, reduce.out_total, sums, 2 * KEYS, 4);
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view keys = test_view(env, NULL, 4, 8);
    const gpuprim_view out = test_view(env, NULL, 4, 4);
    const gpuprim_view last_four = {out.buffer, out.offset + 256, 0}; /* of the guard's words */
    const struct {
        gpuprim_status status;
        const char *message;
        gpuprim_runs_desc desc;
    } cases[] = {
        {GPUPRIM_ERROR_MISSING, "key_type", {.out_count = out}},
        {GPUPRIM_ERROR_MISSING, "output", {.key_type = GPUPRIM_U32}},
        {GPUPRIM_ERROR_VALUE,
         "first_bit is 32",
         {.key_type = GPUPRIM_U32, .first_bit = 32, .out_count = out}},
        {GPUPRIM_ERROR_VALUE,
         "unsigned",
         {.key_type = GPUPRIM_F32, .bit_count = 8, .out_count = out}},
        {GPUPRIM_ERROR_RANGE, "out_offsets", {.key_type = GPUPRIM_U32, .out_offsets = last_four}},
        {GPUPRIM_ERROR_RANGE, "out_keys", {.key_type = GPUPRIM_U64, .out_keys = last_four}},
        {GPUPRIM_ERROR_OVERLAP, "out_keys", {.key_type = GPUPRIM_U32, .out_keys = keys}},
        {GPUPRIM_ERROR_OVERLAP,
         "out_total",
         {.key_type = GPUPRIM_U32, .out_count = out, .out_total = out}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_runs_desc desc = cases[i].desc;
        desc.keys = keys;
        desc.count.max = 4;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_runs(env->gp, &desc));
    }

    /* The number of offsets must not wrap to 0. */
    gpuprim_runs_desc desc = {.keys = keys,
                              .key_type = GPUPRIM_U32,
                              .count.max = 4,
                              .capacity = UINT32_MAX,
                              .out_offsets = out};
    assert_int_not_equal(gpuprim_runs(env->gp, &desc), GPUPRIM_OK);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_runs_of_a_small_example),
        cmocka_unit_test(finds_runs_of_every_length),
        cmocka_unit_test(finds_one_run_or_as_many_as_keys_at_every_seam),
        cmocka_unit_test(zeros_tie_and_so_do_nans),
        cmocka_unit_test(compares_64_bit_keys_and_bit_ranges),
        cmocka_unit_test(keeps_the_first_runs_with_their_true_ends),
        cmocka_unit_test(follows_a_gpu_count_and_may_overwrite_it),
        cmocka_unit_test(gives_any_of_its_outputs),
        cmocka_unit_test(takes_unaligned_and_strided_views),
        cmocka_unit_test(survives_silent_tiles_and_folded_dispatches),
        cmocka_unit_test(reduces_by_key),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
