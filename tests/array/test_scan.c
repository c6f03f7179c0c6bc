/* gpuprim_reduce and gpuprim_scan. */
#include "array_reference.h"
#include "harness.h"
#include "sizes.h"

#include <math.h>
#include <string.h>

typedef struct scan_case {
    gpuprim_context *gp; /* default: the harness's */
    gpuprim_type type;
    gpuprim_op op;
    bool inclusive;
    bool in_place;
    uint32_t count;
    uint32_t max; /* if above the count, the count is on the GPU */
    size_t offset;
    size_t stride;
} scan_case;

/* Float sums get small whole numbers, which add exactly in any order. */
static uint32_t *make_values(test_env *env, gpuprim_type type, gpuprim_op op, uint32_t words) {
    uint32_t *values = test_array(env, words, 4);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, words, values);
    for (uint32_t i = 0; type == GPUPRIM_F32 && op == GPUPRIM_SUM && i < words; i++) {
        float whole = (float)(values[i] % 9) - 4.0f;
        memcpy(&values[i], &whole, 4);
    }
    return values;
}

static gpuprim_count count_of(test_env *env, uint32_t count, uint32_t max) {
    return max > count ? test_gpu_count(env, count, max) : (gpuprim_count){.max = count};
}

static void check_scan(test_env *env, scan_case c) {
    uint32_t max = c.max > c.count ? c.max : c.count;
    uint32_t *values = make_values(env, c.type, c.op, max);
    uint32_t *expected = test_array(env, max, 4);
    memcpy(expected, values, (size_t)max * 4);
    gpuprim_view in = test_view_at(env, values, max, 4, c.offset, c.stride);
    gpuprim_view out = c.in_place ? in : test_view_at(env, values, max, 4, c.offset, c.stride);
    gpuprim_view total = test_view(env, NULL, 1, 4);
    assert_ok(env, gpuprim_scan(c.gp ? c.gp : env->gp,
                                &(gpuprim_scan_desc){.values = in,
                                                     .type = c.type,
                                                     .op = c.op,
                                                     .inclusive = c.inclusive,
                                                     .count = count_of(env, c.count, max),
                                                     .out_values = out,
                                                     .out_total = total}));
    assert_int_equal(test_read_word(env, total),
                     reference_scan(c.type, c.op, c.inclusive, values, c.count, expected));
    assert_view_equal(env, out, expected, max, 4);
}

static void check_reduce(test_env *env, scan_case c, uint32_t components) {
    uint32_t max = c.max > c.count ? c.max : c.count;
    size_t size = (size_t)components * 4;
    uint32_t *values = make_values(env, c.type, c.op, max * components);
    gpuprim_view total = test_view(env, NULL, 1, size);
    assert_ok(env, gpuprim_reduce(env->gp, &(gpuprim_reduce_desc){
                                               .values = test_view_at(env, values, max, size,
                                                                      c.offset, c.stride),
                                               .type = c.type,
                                               .components = components,
                                               .op = c.op,
                                               .count = count_of(env, c.count, max),
                                               .out_total = total}));
    uint32_t expected[4];
    for (uint32_t k = 0; k < components; k++) {
        expected[k] = reference_identity(c.type, c.op);
        for (uint32_t i = 0; i < c.count; i++) {
            expected[k] = reference_combine(c.type, c.op, expected[k], values[i * components + k]);
        }
    }
    assert_view_equal(env, total, expected, 1, size);
}

static void sums_at_every_seam(void **state) {
    test_env *env = *state;
    size_list list = seam_sizes();
    list.sizes[list.count++] = 1001000;
    for (uint32_t i = 0; i < list.count; i++) {
        scan_case c = {.type = GPUPRIM_U32, .count = list.sizes[i], .inclusive = i % 2};
        check_scan(env, c);
        check_reduce(env, c, 1);
        c.in_place = true;
        check_scan(env, c);
        test_release(env);
    }
}

static void every_type_and_operator(void **state) {
    test_env *env = *state;
    for (gpuprim_type type = GPUPRIM_U32; type <= GPUPRIM_F32; type++) {
        for (gpuprim_op op = GPUPRIM_SUM; op <= GPUPRIM_MAX; op++) {
            scan_case c = {.type = type, .op = op, .count = 20011, .max = 20500};
            check_scan(env, c);
            check_reduce(env, c, 1);
            c.inclusive = true;
            check_scan(env, c);
            c.count = 0;
            check_scan(env, c);
            check_reduce(env, c, 1);
        }
    }
}

static void reduces_vectors_and_fields(void **state) {
    test_env *env = *state;
    scan_case c = {.type = GPUPRIM_F32, .op = GPUPRIM_MAX, .count = 30001};
    for (uint32_t components = 2; components <= 4; components++) {
        check_reduce(env, c, components);
    }
    c.offset = 144;
    c.stride = 32;
    check_reduce(env, c, 4);
    c.offset = 4;
    check_reduce(env, c, 2);
    check_reduce(env, c, 1);
}

static void scans_unaligned_and_strided_views(void **state) {
    test_env *env = *state;
    check_scan(env, (scan_case){.type = GPUPRIM_U32, .count = 20000, .offset = 4});
    check_scan(env, (scan_case){.type = GPUPRIM_U32, .count = 20000, .offset = 144});
    check_scan(env, (scan_case){.type = GPUPRIM_U32, .count = 20000, .offset = 8, .stride = 12});
}

static void min_and_max_skip_nan(void **state) {
    test_env *env = *state;
    const float values[] = {NAN, 2.0f, -NAN, -1e-45f, NAN};
    gpuprim_view in = test_view(env, values, 5, 4);
    gpuprim_view out = test_view(env, NULL, 5, 4);
    gpuprim_view total = test_view(env, NULL, 1, 4);
    assert_ok(env, gpuprim_scan(env->gp, &(gpuprim_scan_desc){.values = in,
                                                              .type = GPUPRIM_F32,
                                                              .op = GPUPRIM_MIN,
                                                              .inclusive = true,
                                                              .count.max = 5,
                                                              .out_values = out,
                                                              .out_total = total}));
    assert_view_equal(env, out, (float[]){INFINITY, 2.0f, 2.0f, -1e-45f, -1e-45f}, 5, 4);
    assert_ok(env, gpuprim_reduce(env->gp, &(gpuprim_reduce_desc){.values = in,
                                                                  .type = GPUPRIM_F32,
                                                                  .op = GPUPRIM_MAX,
                                                                  .count.max = 1,
                                                                  .out_total = total}));
    assert_view_equal(env, total, (float[]){-INFINITY}, 1, 4);
}

static void float_sums_are_accurate_and_repeat(void **state) {
    test_env *env = *state;
    const uint32_t count = 700001;
    float *values = test_array(env, count, 4);
    double exact = 0;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = rng_unit(&env->rng);
        exact += values[i];
    }
    gpuprim_reduce_desc reduce = {.values = test_view(env, values, count, 4),
                                  .type = GPUPRIM_F32,
                                  .count.max = count,
                                  .out_total = test_view(env, NULL, 1, 4)};
    gpuprim_scan_desc scan = {.values = reduce.values,
                              .type = GPUPRIM_F32,
                              .inclusive = true,
                              .count.max = count,
                              .out_values = test_view(env, NULL, count, 4),
                              .out_total = test_view(env, NULL, 1, 4)};
    const float *total = NULL;
    const float *sums = NULL;
    for (int run = 0; run < 5; run++) {
        assert_ok(env, gpuprim_reduce(env->gp, &reduce));
        assert_ok(env, gpuprim_scan(env->gp, &scan));
        total = total ? total : test_read(env, reduce.out_total, 1, 4);
        sums = sums ? sums : test_read(env, scan.out_values, count, 4);
        assert_view_equal(env, reduce.out_total, total, 1, 4);
        assert_view_equal(env, scan.out_values, sums, count, 4);
    }
    assert_true(fabs(*total - exact) < 1e-5 * exact);
    assert_true(fabs(sums[count - 1] - exact) < 1e-5 * exact);
}

static const float *float_sums(test_env *env, gpuprim_scan_desc desc, bool inclusive,
                               float *out_total) {
    desc.inclusive = inclusive;
    desc.out_values = test_view(env, NULL, desc.count.max, 4);
    desc.out_total = test_view(env, NULL, 1, 4);
    assert_ok(env, gpuprim_scan(env->gp, &desc));
    *out_total = *(float *)test_read(env, desc.out_total, 1, 4);
    return test_read(env, desc.out_values, desc.count.max, 4);
}

/* A search of the sums relies on this never to draw an item of weight 0. The largest count has more
 * tiles than the scan of the tiles' totals takes in one round. */
static void float_sums_never_fall_and_a_zero_changes_nothing(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {900, 100000, env->software ? 1200001 : 4000001};
    for (size_t round = 0; round < 2 * sizeof counts / sizeof *counts; round++) {
        uint32_t count = counts[round / 2];
        bool has_negatives = round % 2;
        float *values = test_array(env, count, 4);
        for (uint32_t i = 0; i < count; i++) {
            float size =
                ldexpf((float)rng_below(&env->rng, 1 << 24), -(int)rng_below(&env->rng, 24));
            float sign = has_negatives && rng_below(&env->rng, 2) ? -1.0f : 1.0f;
            values[i] = rng_below(&env->rng, 5) == 0 ? sign * size : 0;
        }
        gpuprim_scan_desc desc = {
            .values = test_view(env, values, count, 4), .type = GPUPRIM_F32, .count.max = count};
        float totals[2];
        const float *before = float_sums(env, desc, false, &totals[0]);
        const float *through = float_sums(env, desc, true, &totals[1]);
        for (uint32_t i = 0; i < count; i++) {
            float last = i > 0 ? through[i - 1] : 0;
            bool right = values[i] > 0   ? through[i] >= last
                         : values[i] < 0 ? through[i] <= last
                                         : through[i] == last;
            if (!right || before[i] != last) {
                fail_msg("item %u of %u is %a; the sums are %a, %a before it and %a through it", i,
                         count, (double)values[i], (double)last, (double)before[i],
                         (double)through[i]);
            }
        }
        assert_true(totals[0] == through[count - 1] && totals[1] == through[count - 1]);
    }
}

static void survives_silent_tiles(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.test_fallbacks = true;
    check_scan(env,
               (scan_case){.gp = test_context(env, &desc), .type = GPUPRIM_U32, .count = 99999});
}

/* The harness fills scratch with 0xCD; this also leaves real tile state from a larger call. */
static void ignores_what_a_larger_call_left(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {300000, 9000, 20000, 300000, 300000, 1};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        check_scan(env, (scan_case){.type = GPUPRIM_U32, .count = counts[i]});
    }
}

static void needs_little_scratch(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    const uint32_t count = 1 << 21;
    check_scan(env, (scan_case){.gp = gp, .type = GPUPRIM_U32, .count = count});
    check_scan(env, (scan_case){.gp = gp, .type = GPUPRIM_U32, .count = count, .in_place = true});
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_true(info.scratch_size <= count * 4 / 100 + 4096);
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    gpuprim_view view = test_view(env, NULL, 8, 4);
    gpuprim_view shifted = {.buffer = view.buffer, .offset = view.offset + 4};
    gpuprim_scan_desc scan = {.values = view, .count.max = 4, .out_values = view};
    assert_error(env, GPUPRIM_ERROR_MISSING, "type", gpuprim_scan(env->gp, &scan));
    scan.type = GPUPRIM_U64;
    assert_error(env, GPUPRIM_ERROR_VALUE, "type is 4", gpuprim_scan(env->gp, &scan));
    scan.type = GPUPRIM_U32;
    scan.out_values = shifted;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_values", gpuprim_scan(env->gp, &scan));
    gpuprim_reduce_desc reduce = {.values = view, .type = GPUPRIM_F32, .count.max = 1};
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_total", gpuprim_reduce(env->gp, &reduce));
    reduce.components = 33;
    assert_error(env, GPUPRIM_ERROR_VALUE, "components is 33", gpuprim_reduce(env->gp, &reduce));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_at_every_seam),
        cmocka_unit_test(every_type_and_operator),
        cmocka_unit_test(reduces_vectors_and_fields),
        cmocka_unit_test(scans_unaligned_and_strided_views),
        cmocka_unit_test(min_and_max_skip_nan),
        cmocka_unit_test(float_sums_are_accurate_and_repeat),
        cmocka_unit_test(float_sums_never_fall_and_a_zero_changes_nothing),
        cmocka_unit_test(survives_silent_tiles),
        cmocka_unit_test(ignores_what_a_larger_call_left),
        cmocka_unit_test(needs_little_scratch),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
