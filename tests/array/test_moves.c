/* gpuprim_fill, gpuprim_copy and gpuprim_scatter. */
#include "array_fixture.h"

#include <string.h>

static const uint32_t counts[] = {0, 1, 3, 4, 5, 255, 256, 257, 1023, 1024, 1025, 4097, 30001};

enum {
    COUNTS = sizeof counts / sizeof *counts
};

static uint32_t *random_records(test_env *env, uint32_t count, size_t size) {
    return keys_in_pattern(env, KEYS_RANDOM, GPUPRIM_U32, count * (uint32_t)(size / 4));
}

/* ---- Fill ---- */

static void check_fill(test_env *env, uint32_t count, uint32_t spare, layout how, uint32_t step) {
    gpuprim_fill_desc desc = {.count = count_with_spare(env, count, spare),
                              .value = rng_u32(&env->rng),
                              .step = step,
                              .out_values = view_in(env, how, NULL, count + spare, 4)};
    assert_ok(env, gpuprim_fill(env->gp, &desc));
    uint32_t *expected = untouched_items(env, count + spare, 4);
    for (uint32_t i = 0, value = desc.value; i < count; i++, value += step) {
        expected[i] = value;
    }
    assert_view_equal(env, desc.out_values, expected, count + spare, 4);
    test_release(env);
}

static void fills_with_any_step(void **state) {
    test_env *env = *state;
    const uint32_t steps[] = {0, 1, UINT32_MAX, 0x9E3779B1u};
    for (uint32_t i = 0; i < COUNTS * 4; i++) {
        for (layout how = PACKED; how <= STRIDED; how++) {
            check_fill(env, counts[i / 4], i % 3 * 5000, how, steps[i % 4]);
        }
    }
    check_fill(env, env->software ? 500001 : 4000001, 0, PACKED, 3);
}

/* ---- Copy ---- */

typedef struct move_case {
    size_t size; /* of a record */
    layout from, to;
    uint32_t count;
    uint32_t spare; /* records past the count, which is then on the GPU */
} move_case;

static const move_case shapes[] = {
    {4, .from = PACKED, .to = PACKED},     {4, .from = STRIDED, .to = UNALIGNED},
    {12, .from = PACKED, .to = STRIDED},   {16, .from = PACKED, .to = PACKED},
    {48, .from = UNALIGNED, .to = PACKED}, {4100, .from = STRIDED, .to = STRIDED}};

static void for_each_shape_and_count(test_env *env, void (*check)(test_env *env, move_case c)) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        move_case c = shapes[i];
        for (uint32_t k = 0; k < COUNTS && counts[k] * c.size < 2000000; k++) {
            c.count = counts[k];
            for (c.spare = 0; c.spare <= 300; c.spare += 300) {
                check(env, c);
                test_release(env);
            }
        }
    }
    check(env, (move_case){100004, STRIDED, PACKED, 7, 2}); /* work groups share each record */
    check(env, (move_case){4, PACKED, PACKED, env->software ? 300001 : 3000001, 0});
}

static void check_copy(test_env *env, move_case c) {
    uint32_t max = c.count + c.spare;
    const uint32_t *records = random_records(env, max, c.size);
    gpuprim_copy_desc desc = {.records = view_in(env, c.from, records, max, c.size),
                              .record_size = c.size,
                              .count = count_with_spare(env, c.count, c.spare),
                              .out_records = view_in(env, c.to, NULL, max, c.size)};
    assert_ok(env, gpuprim_copy(env->gp, &desc));
    const void *expected = memcpy(untouched_items(env, max, c.size), records, c.count * c.size);
    assert_view_equal(env, desc.out_records, expected, max, c.size);
}

static void copies_records_between_any_views(void **state) {
    for_each_shape_and_count(*state, check_copy);
}

static void copies_one_field_to_another(void **state) {
    test_env *env = *state;
    gpuprim_view pairs = test_view(env, (uint32_t[]){1, 0, 2, 0, 3, 0}, 6, 4);
    assert_ok(env, gpuprim_copy(env->gp, &(gpuprim_copy_desc){
                                             .records = {pairs.buffer, pairs.offset, 8},
                                             .record_size = 4,
                                             .count.max = 3,
                                             .out_records = {pairs.buffer, pairs.offset + 4, 8}}));
    assert_view_equal(env, pairs, (uint32_t[]){1, 1, 2, 2, 3, 3}, 6, 4);
}

/* ---- Scatter ---- */

/* Each word of a slot must come from some record that names it, or be left alone if none does. */
static void check_scatter_to(test_env *env, move_case c, const uint32_t *indices,
                             uint32_t capacity) {
    uint32_t max = c.count + c.spare, slots = capacity ? capacity : max, faults = 0;
    size_t words = c.size / 4;
    const uint32_t *records = random_records(env, max, c.size);
    gpuprim_scatter_desc desc = {.records = view_in(env, c.from, records, max, c.size),
                                 .record_size = c.size,
                                 .indices = view_in(env, c.from, indices, max, 4),
                                 .count = count_with_spare(env, c.count, c.spare),
                                 .capacity = capacity,
                                 .out_records = view_in(env, c.to, NULL, slots, c.size)};
    assert_ok(env, gpuprim_scatter(env->gp, &desc));

    const uint32_t *got = test_read(env, desc.out_records, slots, c.size);
    uint32_t *expected = untouched_items(env, slots, c.size);
    bool *named = test_array(env, slots, sizeof *named);
    for (size_t i = 0; i < c.count; i++) {
        size_t slot = indices[i];
        faults |= slot >= slots && slot != GPUPRIM_NONE ? GPUPRIM_FAULT_INDEX_RANGE : 0;
        for (size_t w = 0; slot < slots && w < words; w++) {
            if (!named[slot] || records[i * words + w] == got[slot * words + w]) {
                expected[slot * words + w] = records[i * words + w];
            }
        }
        if (slot < slots) {
            named[slot] = true;
        }
    }
    assert_view_equal(env, desc.out_records, expected, slots, c.size);
    assert_int_equal(test_take_faults(env), faults);
}

/* A permutation of all slots, with holes. The spare indices are out of range. */
static void check_scatter(test_env *env, move_case c) {
    uint32_t max = c.count + c.spare;
    uint32_t *indices = test_array(env, max, 4);
    reference_sort((reference_order){.type = GPUPRIM_U32}, random_records(env, max, 4), max,
                   indices);
    for (uint32_t i = 0; i < max; i++) {
        indices[i] = i >= c.count ? max + i : i % 11 == 5 ? GPUPRIM_NONE : indices[i];
    }
    check_scatter_to(env, c, indices, 0);
}

static void scatters_records_between_any_views(void **state) {
    for_each_shape_and_count(*state, check_scatter);
}

static void scatters_to_more_slots_or_to_few_contested_ones(void **state) {
    test_env *env = *state;
    for (uint32_t capacity = 1; capacity <= 200000; capacity *= 50) {
        for (size_t i = 0; i < 4; i++) {
            move_case c = shapes[i];
            c.count = 20000;
            uint32_t *indices = test_array(env, c.count, 4);
            for (uint32_t k = 0; k < c.count; k++) {
                indices[k] = rng_below(&env->rng, capacity);
            }
            check_scatter_to(env, c, indices, capacity);
            test_release(env);
        }
    }
}

/* Some of the indices would wrap round into the output when scaled to words or bytes. */
static void scatter_reports_indices_past_its_capacity(void **state) {
    test_env *env = *state;
    const uint32_t strays[] = {3, 1u << 28, 1u << 30, 1u << 31, 0x55555556, GPUPRIM_NONE - 1};
    for (size_t i = 0; i < 4 * sizeof strays / sizeof *strays; i++) {
        move_case c = shapes[i % 4];
        c.count = 4;
        check_scatter_to(env, c, (uint32_t[]){2, strays[i / 4], GPUPRIM_NONE, 1}, 3);
    }
}

/* ---- All three ---- */

static void survive_folded_dispatches(void **state) {
    test_env cramped = with_fallbacks(*state);
    check_fill(&cramped, 300001, 0, PACKED, 1);
    check_copy(&cramped, (move_case){4, PACKED, PACKED, 300001, 1});
    check_scatter(&cramped, (move_case){16, PACKED, PACKED, 50001, 1});
}

static void name_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view in = test_view(env, NULL, 8, 4), out = test_view(env, NULL, 8, 4);
    const struct {
        gpuprim_status status;
        const char *message;
        size_t record_size;
        gpuprim_view out_records;
    } cases[] = {
        {GPUPRIM_ERROR_MISSING, "record_size", 0, out},
        {GPUPRIM_ERROR_ALIGNMENT, "record_size is 6", 6, out},
        {GPUPRIM_ERROR_MISSING, "out_records", 4, {0}},
        {GPUPRIM_ERROR_VALUE, "out_records.stride", 8, {out.buffer, out.offset, 4}},
        {GPUPRIM_ERROR_OVERLAP, "out_records", 4, {in.buffer, in.offset + 4, 0}},
    };
    gpuprim_copy_desc copy = {.records = in, .count.max = 4};
    gpuprim_scatter_desc scatter = {
        .records = in, .indices = test_view(env, NULL, 4, 4), .count.max = 4};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        copy.record_size = scatter.record_size = cases[i].record_size;
        copy.out_records = scatter.out_records = cases[i].out_records;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_copy(env->gp, &copy));
        assert_error(env, cases[i].status, cases[i].message, gpuprim_scatter(env->gp, &scatter));
    }
    scatter.out_records = in;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_records", gpuprim_scatter(env->gp, &scatter));
    scatter.out_records = out;
    scatter.capacity = 1000;
    assert_error(env, GPUPRIM_ERROR_RANGE, "out_records", gpuprim_scatter(env->gp, &scatter));
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_values",
                 gpuprim_fill(env->gp, &(gpuprim_fill_desc){.count.max = 1}));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_with_any_step),
        cmocka_unit_test(copies_records_between_any_views),
        cmocka_unit_test(copies_one_field_to_another),
        cmocka_unit_test(scatters_records_between_any_views),
        cmocka_unit_test(scatters_to_more_slots_or_to_few_contested_ones),
        cmocka_unit_test(scatter_reports_indices_past_its_capacity),
        cmocka_unit_test(survive_folded_dispatches),
        cmocka_unit_test(name_bad_arguments),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
