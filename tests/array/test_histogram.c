/* gpuprim_histogram. */
#include "array_fixture.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TWO_TO_32 4294967296.0

typedef enum histogram_outputs {
    COUNTS_AND_OFFSETS,
    COUNTS_ALONE,
    OFFSETS_ALONE
} histogram_outputs;

typedef struct histogram_case {
    reference_bins bins;
    const void *values; /* by default, in and around the range */
    uint32_t count;
    uint32_t spare; /* items past the count, which is then on the GPU */
    histogram_outputs outputs;
    layout layout;
    bool include_high;
} histogram_case;

static uint32_t usual_count(const test_env *env) {
    return env->software ? 30003 : 1000003;
}

/* The value of the type that is `steps` places above the one nearest to `x`. */
static uint32_t value_near(gpuprim_type type, double x, int steps) {
    if (type != GPUPRIM_F32) {
        return (uint32_t)(llround(x) + steps);
    }
    float value = (float)fmax(-FLT_MAX, fmin(FLT_MAX, x));
    for (; steps != 0; steps += steps > 0 ? -1 : 1) {
        value = nextafterf(value, steps > 0 ? INFINITY : -INFINITY);
    }
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Anywhere in the range, at the edges of bins and of the range, and the type's special values. */
static uint32_t *values_around(test_env *env, reference_bins bins, uint32_t count) {
    double width = bins.low == 0 && bins.high == 0 ? bins.count : bins.high - bins.low;
    uint32_t *values = keys_in_pattern(env, KEYS_SPECIAL, bins.type, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t kind = rng_below(&env->rng, 16);
        double part = kind < 8    ? rng_u32(&env->rng) / TWO_TO_32 * 1.1 - 0.05
                      : kind < 14 ? (double)rng_below(&env->rng, bins.count + 1) / bins.count
                                  : rng_below(&env->rng, 2);
        if (kind < 15) {
            values[i] =
                value_near(bins.type, bins.low + part * width, (int)rng_below(&env->rng, 5) - 2);
        }
    }
    return values;
}

static double number_of(gpuprim_type type, uint32_t bits) {
    float real;
    memcpy(&real, &bits, sizeof real);
    return type == GPUPRIM_F32 ? (double)real : type == GPUPRIM_I32 ? (double)(int32_t)bits : bits;
}

/* Checks the GPU's histogram against the CPU's, and returns the counts. */
static const uint32_t *check_histogram(test_env *env, histogram_case c) {
    uint32_t max = c.count + c.spare, bins = c.bins.count;
    uint32_t *values = values_around(env, c.bins, max);
    if (c.values) {
        memcpy(values, c.values, 4 * (size_t)c.count);
    }
    gpuprim_histogram_desc desc = {.values = view_in(env, c.layout, values, max, 4),
                                   .type = c.bins.type,
                                   .count = count_with_spare(env, c.count, c.spare),
                                   .bin_count = bins,
                                   .low = c.bins.low,
                                   .high = c.bins.high,
                                   .include_high = c.include_high};
    if (c.outputs != OFFSETS_ALONE) {
        desc.out_counts = view_in(env, c.layout, NULL, bins, 4);
    }
    if (c.outputs != COUNTS_ALONE) {
        desc.out_offsets = view_in(env, c.layout, NULL, bins + 1, 4);
    }
    assert_ok(env, gpuprim_histogram(env->gp, &desc));

    uint32_t *counts = test_array(env, bins, 4), *offsets = test_array(env, bins + 1, 4);
    reference_histogram(c.bins, values, c.count, counts);
    const double high = c.bins.low == 0 && c.bins.high == 0 ? bins : c.bins.high;
    for (uint32_t i = 0; i < c.count && c.include_high; i++) {
        counts[bins - 1] += number_of(c.bins.type, values[i]) == high;
    }
    offsets[bins] = reference_scan(GPUPRIM_U32, GPUPRIM_SUM, false, counts, bins, offsets);
    assert_output_equal(env, desc.out_counts, counts, bins, 4);
    assert_output_equal(env, desc.out_offsets, offsets, bins + 1, 4);
    return counts;
}

static void check_each_range(test_env *env, const reference_bins *ranges, size_t count) {
    for (size_t i = 0; i < 2 * count; i++) {
        check_histogram(env, (histogram_case){.bins = ranges[i / 2],
                                              .count = usual_count(env) / 4,
                                              .include_high = i % 2});
        test_release(env);
    }
}

static void leaves_out_high_and_nan(void **state) {
    test_env *env = *state;
    histogram_case c = {.bins = {GPUPRIM_F32, 3, 0, 0.75}, .count = 10};
    c.values = (const float[]){
        0.75f, nextafterf(0.75f, 0), 0.0f, -0.0f, -1e-45f, NAN, -NAN, INFINITY, -INFINITY, 0.3f};
    assert_memory_equal(check_histogram(env, c), ((uint32_t[]){2, 1, 1}), 12);

    /* 0.1f lies above 0.1 and 0.7f below 0.7, so the first range has both. 0.8f lies above 0.8. */
    c = (histogram_case){.bins = {GPUPRIM_F32, 2, 0.1, 0.7}, .count = 3};
    c.values = (const float[]){0.1f, 0.7f, 0.8f};
    assert_memory_equal(check_histogram(env, c), ((uint32_t[]){1, 1}), 8);
    c.bins = (reference_bins){GPUPRIM_F32, 2, 0.7, 0.8};
    assert_memory_equal(check_histogram(env, c), ((uint32_t[]){0, 0, 0, 0}), 8);
}

static void a_float_on_an_edge_is_in_the_bin_above(void **state) {
    float values[820];
    for (uint32_t i = 0; i < 820; i++) {
        values[i] = (float)i;
    }
    histogram_case c = {.bins = {GPUPRIM_F32, 20, 0, 820}, .values = values, .count = 820};
    const uint32_t *counts = check_histogram(*state, c);
    for (uint32_t bin = 0; bin < 20; bin++) {
        assert_int_equal(counts[bin], 41);
    }

    c = (histogram_case){.bins = {GPUPRIM_F32, 3, -0.1, 0.2}, .count = 5};
    c.values = (const float[]){-1e-45f, -1e-20f, -0.0f, 0.0f, 1e-45f};
    assert_memory_equal(check_histogram(*state, c), ((uint32_t[]){2, 3, 0}), 12);
}

static void bins_floats_in_random_ranges(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < (env->software ? 100 : 600) * env->effort; round++) {
        const double scale = ldexp(1, (int)rng_below(&env->rng, 100) - 50);
        const double step = round % 3 ? 1 : 0.1;
        const double low =
            ((double)rng_below(&env->rng, 2u << rng_below(&env->rng, 28)) - 99) * step;
        const double width = (1 + rng_below(&env->rng, 2u << rng_below(&env->rng, 20))) * step;
        const reference_bins bins = {GPUPRIM_F32,
                                     1 + rng_below(&env->rng, 2u << rng_below(&env->rng, 16)),
                                     low * scale, (low + width) * scale};
        check_histogram(env,
                        (histogram_case){.bins = bins, .count = 2000, .include_high = round % 2});
        test_release(env);
    }
}

static void bins_floats_exactly(void **state) {
    const reference_bins ranges[] = {{GPUPRIM_F32, 256, 0, 0},
                                     {GPUPRIM_F32, 256, 0, 1},
                                     {GPUPRIM_F32, 1, -1, 0},
                                     {GPUPRIM_F32, 7, -0.1, 0.7},
                                     {GPUPRIM_F32, 100, -5, -3.3},
                                     {GPUPRIM_F32, 1000, 1e6, 1e6 + 1},
                                     {GPUPRIM_F32, 3, 1, 1 + 1e-9},
                                     {GPUPRIM_F32, 3, 1 + 1e-9, 1 + 2e-9},
                                     {GPUPRIM_F32, 999, -1e38, 1e38},
                                     {GPUPRIM_F32, 50, -1e-20, 1e-20},
                                     {GPUPRIM_F32, 5, 1e-50, 1},
                                     {GPUPRIM_F32, 4, 0, 0x1p-98},
                                     {GPUPRIM_F32, 2, -0x1p126, 0x1p126},
                                     {GPUPRIM_F32, 5, -1, 1e-50},
                                     {GPUPRIM_F32, 100000, -3, 11}};
    check_each_range(*state, ranges, sizeof ranges / sizeof *ranges);
}

static void bins_integers_exactly(void **state) {
    test_env *env = *state;
    histogram_case c = {.bins = {GPUPRIM_I32, 2, INT32_MIN, INT32_MAX + 1.0}, .count = 5};
    c.values = (const int32_t[]){INT32_MIN, -1, 0, INT32_MAX, INT32_MAX};
    assert_memory_equal(check_histogram(env, c), ((uint32_t[]){2, 3}), 8);
    for (gpuprim_type type = GPUPRIM_U32; type <= GPUPRIM_I32; type++) {
        const reference_bins ranges[] = {{type, 256, 0, 0},
                                         {type, 1, 0, 0},
                                         {type, 10, -7, 3},
                                         {type, 7, 100, 1000},
                                         {type, 1000, 5, 8},
                                         {type, 64, 0, 65536},
                                         {type, 256, -0.5, 255.5},
                                         {type, 3, 0.25, 0.75},
                                         {type, 1000, 1 - 0x1p-16, 1 + 0x1p-16},
                                         {type, 99999, 0x1p-16 - TWO_TO_32, TWO_TO_32 - 0x1p-16},
                                         {type, 1, -TWO_TO_32, TWO_TO_32},
                                         {type, 3, -TWO_TO_32, TWO_TO_32},
                                         {type, 1000, -TWO_TO_32, TWO_TO_32 - 1},
                                         {type, 256, 0, TWO_TO_32},
                                         {type, 255, 1, TWO_TO_32},
                                         {type, 777, INT32_MIN, INT32_MAX},
                                         {type, 5, -TWO_TO_32, INT32_MIN},
                                         {type, 5, -TWO_TO_32, INT32_MIN + 1.0},
                                         {type, 5, INT32_MAX, TWO_TO_32},
                                         {type, 5, TWO_TO_32 - 1, TWO_TO_32},
                                         {type, 100003, -4000000007.0, 4000000009.0}};
        check_each_range(env, ranges, sizeof ranges / sizeof *ranges);
    }
}

static void bins_integers_in_random_ranges(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < (env->software ? 60 : 600) * env->effort; round++) {
        double ends[2];
        for (int i = 0; i < 2; i++) {
            ends[i] = rng_u32(&env->rng) >> rng_below(&env->rng, 4) * rng_below(&env->rng, 11);
            ends[i] -= ends[i] > 0 && round % 3 == 0 ? rng_below(&env->rng, 65536) / 65536.0 : 0;
            ends[i] = rng_below(&env->rng, 3) ? ends[i] : -ends[i];
        }
        reference_bins bins = {round % 2 ? GPUPRIM_I32 : GPUPRIM_U32,
                               1 + rng_below(&env->rng, 2u << rng_below(&env->rng, 16)),
                               fmin(ends[0], ends[1]), fmax(ends[0], ends[1]) + 1};
        check_histogram(env, (histogram_case){.bins = bins, .count = 2000});
        test_release(env);
    }
}

/* The values are spread out, or all in one bin, or in long runs. */
static void takes_any_number_of_bins(void **state) {
    test_env *env = *state;
    const uint32_t count = usual_count(env);
    for (uint32_t power = 2; power <= 32768; power *= 2) {
        for (uint32_t bins = power - 1; bins <= power + 1; bins++) {
            histogram_case c = {.bins = {GPUPRIM_U32, bins, 0, 0}, .count = count};
            uint32_t *values = values_around(env, c.bins, count);
            for (uint32_t i = count / 3; i < count; i++) {
                values[i] = i < count / 3 * 2 ? bins - 1 : values[i / 100];
            }
            c.values = values;
            check_histogram(env, c);
            test_release(env);
        }
    }
}

/* The offsets of 2^22 bins are a word too many for the least block that a device may have. */
static void takes_millions_of_bins(void **state) {
    test_env *env = *state;
    histogram_case c = {.bins = {GPUPRIM_I32, 1 << 22, INT32_MIN, INT32_MAX},
                        .count = usual_count(env),
                        .outputs = COUNTS_ALONE};
    check_histogram(env, c);
    c.bins = (reference_bins){GPUPRIM_F32, (1 << 22) - 1, -1, 1};
    c.outputs = COUNTS_AND_OFFSETS;
    check_histogram(env, c);
}

/* Each work group meets more equal values than a 16-bit counter could hold. */
static void counts_equal_values(void **state) {
    test_env *env = *state;
    histogram_case c = {.count = env->software ? 1200001 : 4000001};
    c.values = test_array(env, c.count, 4);
    for (uint32_t bins = 1; bins <= 1000000; bins *= 100) {
        c.bins = (reference_bins){GPUPRIM_U32, bins, 0, 0};
        assert_int_equal(check_histogram(env, c)[0], c.count);
    }
}

static void counts_at_every_seam_and_under_a_gpu_count(void **state) {
    test_env *env = *state;
    for (uint32_t tile = 1; tile <= 16384; tile *= 2) {
        for (uint32_t count = tile - 1; count <= tile + 1; count++) {
            histogram_case c = {.bins = {GPUPRIM_U32, count % 2 ? 100 : 20000}, .count = count};
            check_histogram(env, c);
            c.spare = count % 3 ? 1 : usual_count(env);
            check_histogram(env, c);
            test_release(env);
        }
    }
}

static void gives_either_output_in_any_layout(void **state) {
    test_env *env = *state;
    for (uint32_t bins = 100; bins <= 100000; bins *= 1000) {
        histogram_case c = {.bins = {GPUPRIM_U32, bins, 0, 0}, .count = usual_count(env)};
        for (c.outputs = COUNTS_AND_OFFSETS; c.outputs <= OFFSETS_ALONE; c.outputs++) {
            c.layout = c.outputs == COUNTS_AND_OFFSETS ? STRIDED : PACKED;
            check_histogram(env, c);
            if (is_thorough(env)) {
                c.layout = UNALIGNED;
                check_histogram(env, c);
            }
        }
    }
}

static void survives_silent_tiles_and_folded_dispatches(void **state) {
    test_env cramped = with_fallbacks(*state);
    for (uint32_t bins = 300; bins <= 300000; bins *= 1000) {
        check_histogram(&cramped,
                        (histogram_case){.bins = {GPUPRIM_U32, bins, 0, 0}, .count = 300001});
    }
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view out = test_view(env, NULL, 4, 4);
    const struct {
        gpuprim_status status;
        const char *message;
        reference_bins bins;
    } cases[] = {
        {GPUPRIM_ERROR_MISSING, "type", {0, 4, 0, 0}},
        {GPUPRIM_ERROR_VALUE, "type is 4", {GPUPRIM_U64, 4, 0, 0}},
        {GPUPRIM_ERROR_MISSING, "bin_count", {GPUPRIM_U32, 0, 0, 1}},
        {GPUPRIM_ERROR_VALUE, "low", {GPUPRIM_U32, 4, 1, 1}},
        {GPUPRIM_ERROR_VALUE, "low", {GPUPRIM_F32, 4, 1, 0}},
        {GPUPRIM_ERROR_VALUE, "low", {GPUPRIM_F32, 4, NAN, 1}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_I32, 4, 0, NAN}},
        {GPUPRIM_ERROR_VALUE, "low", {GPUPRIM_I32, 4, 0.1, 2}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_U32, 4, 0, 2 + 0x1p-17}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_U32, 4, 0, TWO_TO_32 + 1}},
        {GPUPRIM_ERROR_VALUE, "low", {GPUPRIM_I32, 4, -TWO_TO_32 - 1, 0}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_U32, 4, 0, INFINITY}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_F32, 4, 0, INFINITY}},
        {GPUPRIM_ERROR_VALUE, "low", {GPUPRIM_F32, 4, -1e39, 0}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_F32, 4, -3e38, 3e38}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_F32, 4, 0, 1e-39}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_F32, 4, 0, 0x1p-99}},
        {GPUPRIM_ERROR_VALUE, "high", {GPUPRIM_F32, 1, 0, 0x1p127}},
        {GPUPRIM_ERROR_RANGE, "out_counts", {GPUPRIM_U32, 1000, 0, 0}},
    };
    gpuprim_histogram_desc desc = {
        .values = test_view(env, NULL, 4, 4), .count.max = 4, .out_counts = out};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        desc.type = cases[i].bins.type;
        desc.bin_count = cases[i].bins.count;
        desc.low = cases[i].bins.low;
        desc.high = cases[i].bins.high;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_histogram(env->gp, &desc));
    }
    desc.bin_count = 3;
    desc.out_offsets = out;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_offsets", gpuprim_histogram(env->gp, &desc));

    /* The number of offsets must not wrap to 0. */
    desc.out_counts = (gpuprim_view){0};
    desc.bin_count = UINT32_MAX;
    assert_int_not_equal(gpuprim_histogram(env->gp, &desc), GPUPRIM_OK);
    desc.bin_count = 3;
    desc.out_offsets = (gpuprim_view){0};
    assert_error(env, GPUPRIM_ERROR_MISSING, "output", gpuprim_histogram(env->gp, &desc));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_out_high_and_nan),
        cmocka_unit_test(a_float_on_an_edge_is_in_the_bin_above),
        cmocka_unit_test(bins_floats_in_random_ranges),
        cmocka_unit_test(bins_floats_exactly),
        cmocka_unit_test(bins_integers_exactly),
        cmocka_unit_test(bins_integers_in_random_ranges),
        cmocka_unit_test(takes_any_number_of_bins),
        cmocka_unit_test(takes_millions_of_bins),
        cmocka_unit_test(counts_equal_values),
        cmocka_unit_test(counts_at_every_seam_and_under_a_gpu_count),
        cmocka_unit_test(gives_either_output_in_any_layout),
        cmocka_unit_test(survives_silent_tiles_and_folded_dispatches),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
