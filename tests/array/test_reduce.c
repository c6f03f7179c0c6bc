/* gpuprim_reduce with out_indices, and with many components. test_scan has the plain reduction. */
#include "reduce_fixture.h"

#include <math.h>

static uint32_t usual_count(const test_env *env) {
    return env->software ? 30003 : 1000003;
}

static reduce_case with_indices(gpuprim_type type, gpuprim_op op, uint32_t count) {
    return (reduce_case){.type = type, .op = op, .outputs = TOTAL_AND_INDICES, .count = count};
}

static uint32_t index_of(test_env *env, gpuprim_type type, gpuprim_op op, const void *values,
                         uint32_t count) {
    reduce_case c = with_indices(type, op, count);
    c.values = values;
    return *check_reduction(env, c);
}

static void indices_skip_nan_and_tell_the_zeros_apart(void **state) {
    test_env *env = *state;
    const gpuprim_type f32 = GPUPRIM_F32;
    assert_int_equal(index_of(env, f32, GPUPRIM_MIN, (float[]){NAN, 2, -NAN, 1, 1}, 5), 3);
    assert_int_equal(index_of(env, f32, GPUPRIM_MIN, (float[]){0.0f, -0.0f, -0.0f}, 3), 1);
    assert_int_equal(index_of(env, f32, GPUPRIM_MAX, (float[]){-0.0f, 0.0f, 0.0f}, 3), 1);
    assert_int_equal(index_of(env, f32, GPUPRIM_MAX, (float[]){0.0f, 1e-45f}, 2), 1);
    for (gpuprim_op op = GPUPRIM_MIN; op <= GPUPRIM_MAX; op++) {
        assert_int_equal(index_of(env, f32, op, (float[]){NAN, -NAN}, 2), GPUPRIM_NONE);
        assert_int_equal(index_of(env, f32, op, NULL, 0), GPUPRIM_NONE);
    }
}

/* A value that equals the identity must still be found. The floats have NaNs before it. */
static void indices_find_the_identity(void **state) {
    test_env *env = *state;
    const uint32_t count = usual_count(env);
    uint32_t *values = test_array(env, count, 4);
    for (uint32_t i = 0; i < 3 * 2; i++) {
        gpuprim_type type = (gpuprim_type)(GPUPRIM_U32 + i / 2);
        gpuprim_op op = i % 2 ? GPUPRIM_MAX : GPUPRIM_MIN;
        uint32_t first = type == GPUPRIM_F32 ? count / 2 : 0;
        for (uint32_t k = 0; k < count; k++) {
            values[k] = k < first ? 0x7FC00000u | k << 31 : reference_identity(type, op);
        }
        assert_int_equal(index_of(env, type, op, values, count), first);
        assert_int_equal(index_of(env, type, op, values, first), GPUPRIM_NONE);
    }
}

static void indices_are_the_lowest_on_every_pattern(void **state) {
    test_env *env = *state;
    for (uint32_t i = 0; i < 3 * 2; i++) {
        reduce_case c = with_indices((gpuprim_type)(GPUPRIM_U32 + i / 2),
                                     i % 2 ? GPUPRIM_MAX : GPUPRIM_MIN, usual_count(env));
        for (c.pattern = 0; c.pattern < KEY_PATTERNS; c.pattern++) {
            check_reduction(env, c);
            test_release(env);
        }
    }
}

/* The maximum is first at one place only, and then at that place and all later ones. */
static void indices_are_found_at_every_seam(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? 70001 : 4000001;
    for (uint32_t tile = 1; tile < count; tile *= env->software ? 4 : 8) {
        for (uint32_t at = tile - 1; at <= tile; at++) {
            uint32_t *values = test_array(env, count, 4);
            values[at] = 1;
            assert_int_equal(index_of(env, GPUPRIM_U32, GPUPRIM_MAX, values, at + 1), at);
            for (uint32_t i = at; i < count; i++) {
                values[i] = 1;
            }
            assert_int_equal(index_of(env, GPUPRIM_U32, GPUPRIM_MAX, values, count), at);
            test_release(env);
        }
    }
}

static void indices_follow_a_gpu_count_and_need_no_total(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 5000, usual_count(env) - 1};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        reduce_case c = with_indices(GPUPRIM_U32, GPUPRIM_MAX, counts[i]);
        c.spare = usual_count(env) - c.count;
        c.pattern = KEYS_SORTED;
        c.outputs = INDICES_ALONE;
        check_reduction(env, c);
        c.segments = divide(env, DIVIDE_MIXED, 0, c.count);
        c.spare_segments = 1000;
        check_reduction(env, c);
    }
}

static void indices_in_every_division(void **state) {
    test_env *env = *state;
    for (division_pattern pattern = 0; pattern < DIVISION_PATTERNS; pattern++) {
        for (uint32_t i = 0; i < (is_thorough(env) ? 3 * 2 : 1); i++) {
            reduce_case c = with_indices((gpuprim_type)(GPUPRIM_F32 - i / 2),
                                         i % 2 ? GPUPRIM_MAX : GPUPRIM_MIN, usual_count(env));
            c.segments = divide(env, pattern, pattern % 2 * 5000, c.count - pattern % 3);
            check_reduction(env, c);
            c.pattern = KEYS_SPECIAL;
            check_reduction(env, c);
            test_release(env);
        }
    }
}

/* Returns a count that fits the smallest block that a device may have, even when strided. */
static uint32_t count_for(const test_env *env, uint32_t components) {
    return env->software ? 5003 : 3000003 / (components + 2);
}

static void sums_any_number_of_components(void **state) {
    test_env *env = *state;
    for (uint32_t components = 1; components <= GPUPRIM_MAX_COMPONENTS; components++) {
        if (is_thorough(env) || components == 5 || components == 29 || components == 32) {
            reduce_case c = {.type = GPUPRIM_F32, .components = components};
            const uint32_t counts[] = {0, 1, 257, count_for(env, components)};
            for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
                c.count = counts[i];
                c.spare = i == 2 ? 3000 : 0;
                check_reduction(env, c);
            }
            test_release(env);
        }
    }
}

/* Short, long and empty segments, of many items or of none, and offsets that are wrong. */
static void check_components(test_env *env, reduce_case c) {
    const division_pattern patterns[] = {DIVIDE_INTO_EMPTY, DIVIDE_WHOLE,    DIVIDE_TINY,
                                         DIVIDE_MIXED,      DIVIDE_SPARSELY, DIVIDE_NEAR_TILES};
    c.count = count_for(env, c.components);
    check_reduction(env, c);
    c.count = env->software ? 12003 : c.count / 2;
    for (uint32_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        c.pattern = i % 2 ? KEYS_RANDOM : KEYS_SPECIAL;
        c.segments = divide(env, patterns[i], i % 3 * 7, c.count - i % 2);
        check_reduction(env, c);
        test_release(env);
    }
    for (division_flaw flaw = 0; flaw < DIVISION_FLAWS; flaw++) {
        c.segments = divide(env, DIVIDE_SHORT, 0, c.count);
        spoil_division(&env->rng, flaw, c.segments, c.count);
        check_reduction(env, c);
        test_release(env);
    }
}

static void components_with_segments_and_indices(void **state) {
    test_env *env = *state;
    const reduce_case cases[] = {
        {GPUPRIM_F32, GPUPRIM_SUM, 3, .outputs = TOTAL_ALONE, .layout = STRIDED},
        {GPUPRIM_I32, GPUPRIM_MAX, 7, .outputs = TOTAL_AND_INDICES, .layout = UNALIGNED},
        {GPUPRIM_F32, GPUPRIM_MIN, 32, .outputs = TOTAL_AND_INDICES},
        {GPUPRIM_U32, GPUPRIM_SUM, 32, .outputs = TOTAL_ALONE, .layout = STRIDED},
        {GPUPRIM_F32, GPUPRIM_MAX, 2, .outputs = INDICES_ALONE},
        {GPUPRIM_U32, GPUPRIM_MIN, 4, .outputs = TOTAL_AND_INDICES},
        {GPUPRIM_F32, GPUPRIM_SUM, 4, .outputs = TOTAL_ALONE},
        {GPUPRIM_I32, GPUPRIM_MIN, 17, .outputs = TOTAL_ALONE},
        {GPUPRIM_F32, GPUPRIM_MAX, 1, .outputs = TOTAL_AND_INDICES, .layout = STRIDED}};
    for (size_t i = 0; i < (is_thorough(env) ? sizeof cases / sizeof *cases : 3); i++) {
        check_components(env, cases[i]);
    }
}

static void float_sums_of_components_are_accurate_and_repeat(void **state) {
    test_env *env = *state;
    enum {
        COMPONENTS = 29
    };
    const uint32_t count = env->software ? 30001 : 140001;
    float *values = test_array(env, count, sizeof(float[COMPONENTS]));
    double exact[COMPONENTS] = {0};
    for (size_t i = 0; i < (size_t)count * COMPONENTS; i++) {
        values[i] = ldexpf(rng_unit(&env->rng), (int)(i % COMPONENTS));
        exact[i % COMPONENTS] += values[i];
    }
    gpuprim_reduce_desc desc = {.values = test_view(env, values, count, sizeof(float[COMPONENTS])),
                                .type = GPUPRIM_F32,
                                .components = COMPONENTS,
                                .count.max = count,
                                .out_total = test_view(env, NULL, COMPONENTS, 4)};
    const float *totals = NULL;
    for (int run = 0; run < 5; run++) {
        assert_ok(env, gpuprim_reduce(env->gp, &desc));
        totals = totals ? totals : test_read(env, desc.out_total, COMPONENTS, 4);
        assert_view_equal(env, desc.out_total, totals, COMPONENTS, 4);
    }
    for (size_t c = 0; c < COMPONENTS; c++) {
        assert_true(fabs(totals[c] - exact[c]) < 1e-5 * exact[c]);
    }
}

static void indices_survive_silent_tiles_and_folded_dispatches(void **state) {
    test_env cramped = with_fallbacks(*state);
    reduce_case c = with_indices(GPUPRIM_F32, GPUPRIM_MIN, cramped.software ? 99999 : 400001);
    c.pattern = KEYS_FEW;
    check_reduction(&cramped, c);
    c.segments = divide(&cramped, DIVIDE_MIXED, 0, c.count);
    check_reduction(&cramped, c);
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view out = test_view(env, NULL, 4, 4);
    const gpuprim_view last_word = {out.buffer, out.offset + 12 + 256, 0}; /* of the guard */
    const struct {
        gpuprim_status status;
        const char *message;
        gpuprim_reduce_desc desc;
    } cases[] = {
        {GPUPRIM_ERROR_VALUE, "out_indices", {.op = GPUPRIM_SUM, .out_indices = out}},
        {GPUPRIM_ERROR_MISSING, "out_total", {.op = GPUPRIM_MIN}},
        {GPUPRIM_ERROR_VALUE, "components is 33", {.components = 33, .out_total = out}},
        {GPUPRIM_ERROR_VALUE, "components", {.components = 1u << 30, .out_total = out}},
        {GPUPRIM_ERROR_RANGE,
         "out_indices",
         {.op = GPUPRIM_MAX, .components = 2, .out_indices = last_word}},
        {GPUPRIM_ERROR_OVERLAP,
         "out_indices",
         {.op = GPUPRIM_MIN, .out_total = out, .out_indices = out}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_reduce_desc desc = cases[i].desc;
        desc.values = test_view(env, NULL, 40, 4);
        desc.type = GPUPRIM_F32;
        desc.count.max = 1;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_reduce(env->gp, &desc));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_skip_nan_and_tell_the_zeros_apart),
        cmocka_unit_test(indices_find_the_identity),
        cmocka_unit_test(indices_are_the_lowest_on_every_pattern),
        cmocka_unit_test(indices_are_found_at_every_seam),
        cmocka_unit_test(indices_follow_a_gpu_count_and_need_no_total),
        cmocka_unit_test(indices_in_every_division),
        cmocka_unit_test(sums_any_number_of_components),
        cmocka_unit_test(components_with_segments_and_indices),
        cmocka_unit_test(float_sums_of_components_are_accurate_and_repeat),
        cmocka_unit_test(indices_survive_silent_tiles_and_folded_dispatches),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
