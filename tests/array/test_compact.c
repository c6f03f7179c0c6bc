/* gpuprim_compact, gpuprim_expand and gpuprim_gather. */
#include "array_fixture.h"
#include "array_reference.h"
#include "harness.h"
#include "sizes.h"

#include <string.h>

static uint32_t *random_words(test_env *env, size_t words) {
    uint32_t *out = test_array(env, words, 4);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, (uint32_t)words, out);
    return out;
}

/* What an output holds where nothing was written. */
static uint32_t *random_flags(test_env *env, uint32_t count) {
    uint32_t *flags = random_words(env, count);
    for (uint32_t i = 0; i < count; i++) {
        flags[i] = flags[i] & 1 ? flags[i] << rng_below(&env->rng, 32) : 0;
    }
    return flags;
}

static void check_compact(test_env *env, gpuprim_context *gp, const uint32_t *flags, uint32_t count,
                          size_t record_size, bool with_indices) {
    uint32_t *records = random_words(env, count * record_size / 4);
    gpuprim_compact_desc desc = {.flags = test_view(env, flags, count, 4),
                                 .records = test_view(env, records, count, record_size),
                                 .record_size = record_size,
                                 .count.max = count,
                                 .out_indices = with_indices ? test_view(env, NULL, count, 4)
                                                             : (gpuprim_view){0},
                                 .out_records = test_view(env, NULL, count, record_size),
                                 .out_count = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_compact(gp, &desc));
    uint32_t *indices = untouched_items(env, count, 4);
    uint32_t *expected = untouched_items(env, count, record_size);
    uint32_t kept = reference_compact(flags, count, indices);
    reference_gather(records, record_size, count, indices, kept, expected);
    assert_int_equal(test_read_word(env, desc.out_count), kept);
    assert_view_equal(env, desc.out_records, expected, count, record_size);
    if (with_indices) {
        assert_view_equal(env, desc.out_indices, indices, count, 4);
    }
}

static void compacts_at_every_seam(void **state) {
    test_env *env = *state;
    size_list list = seam_sizes();
    list.sizes[list.count++] = 1001000;
    for (uint32_t i = 0; i < list.count; i++) {
        const uint32_t *flags = random_flags(env, list.sizes[i]);
        check_compact(env, env->gp, flags, list.sizes[i], 4, false);
        check_compact(env, env->gp, flags, list.sizes[i], 12, true);
        test_release(env);
    }
}

static void keeps_all_none_or_all_but_the_first(void **state) {
    test_env *env = *state;
    const uint32_t count = 10000;
    uint32_t *flags = test_array(env, count, 4);
    check_compact(env, env->gp, flags, count, 4, false);
    memset(flags, 0xFF, (size_t)count * 4);
    check_compact(env, env->gp, flags, count, 4, false);
    flags[0] = 0;
    check_compact(env, env->gp, flags, count, 4, false);
}

static void survives_silent_tiles(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.test_fallbacks = true;
    check_compact(env, test_context(env, &desc), random_flags(env, 99999), 99999, 4, false);
}

static void appends_until_full(void **state) {
    test_env *env = *state;
    const uint32_t count = 9000;
    const uint32_t *flags = random_flags(env, count);
    uint32_t *expected = test_array(env, (size_t)3 * count, 4);
    uint32_t kept = reference_compact(flags, count, expected);
    memcpy(expected + kept, expected, (size_t)kept * 4);
    memcpy(expected + (size_t)2 * kept, expected, (size_t)kept * 4);
    gpuprim_view used = test_view(env, &(uint32_t){0}, 1, 4);
    gpuprim_compact_desc desc = {.flags = test_view(env, flags, count, 4),
                                 .count.max = count,
                                 .base = used,
                                 .capacity = 2 * kept + 100,
                                 .out_indices = test_view(env, NULL, 2 * kept + 100, 4),
                                 .out_count = used,
                                 .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_compact(env->gp, &desc));
    assert_ok(env, gpuprim_compact(env->gp, &desc));
    assert_int_equal(test_read_word(env, used), 2 * kept);
    assert_int_equal(test_take_faults(env), 0);
    assert_ok(env, gpuprim_compact(env->gp, &desc));
    assert_int_equal(test_read_word(env, used), desc.capacity);
    assert_int_equal(test_read_word(env, desc.out_total), 3 * kept);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
    assert_view_equal(env, desc.out_indices, expected, desc.capacity, 4);
}

/* The second call appends through its own count, and overflows. The third finds the list full. */
static void check_long_records(test_env *env, uint32_t count, size_t size, layout how) {
    const uint32_t *flags = random_flags(env, count + 5);
    const uint32_t *records = random_words(env, (count + 5) * size / 4);
    uint32_t *indices = test_array(env, (size_t)2 * count, 4);
    const uint32_t kept = reference_compact(flags, count, indices), capacity = kept + kept / 2;
    memcpy(indices + kept, indices, (size_t)kept * 4);
    gpuprim_compact_desc desc = {.flags = test_view(env, flags, count + 5, 4),
                                 .records = view_in(env, how, records, count + 5, size),
                                 .record_size = size,
                                 .count = test_gpu_count(env, count, count + 5),
                                 .capacity = capacity,
                                 .out_records = view_in(env, how, NULL, capacity, size)};
    uint32_t *expected = untouched_items(env, capacity, size);
    assert_ok(env, gpuprim_compact(env->gp, &desc));
    reference_gather(records, size, count, indices, kept, expected);
    assert_view_equal(env, desc.out_records, expected, capacity, size);

    desc.base = desc.out_count = test_view(env, &kept, 1, 4);
    reference_gather(records, size, count, indices, capacity, expected);
    for (uint32_t call = 0; call < 2; call++) {
        assert_ok(env, gpuprim_compact(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
        assert_int_equal(test_read_word(env, desc.out_count), capacity);
        assert_view_equal(env, desc.out_records, expected, capacity, size);
    }
    test_release(env);
}

static void compacts_long_records(void **state) {
    test_env *env = *state;
    check_compact(env, env->gp, random_flags(env, 3001), 3001, 128, true);
    check_long_records(env, 3001, 132, STRIDED);
    check_long_records(env, 20, 140000, PACKED);
    const gpuprim_compact_desc none = {.record_size = 128,
                                       .out_records = test_view(env, NULL, 1, 128),
                                       .out_count = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_compact(env->gp, &none));
    assert_int_equal(test_read_word(env, none.out_count), 0);
}

static void overwrites_its_own_gpu_count(void **state) {
    test_env *env = *state;
    const uint32_t max = 50000;
    const uint32_t *flags = random_flags(env, max);
    gpuprim_count count = test_gpu_count(env, 30001, max);
    gpuprim_compact_desc desc = {.flags = test_view_at(env, flags, max, 4, 4, 8),
                                 .count = count,
                                 .out_indices = test_view(env, NULL, max, 4),
                                 .out_count = {count.buffer, count.offset, 0}};
    assert_ok(env, gpuprim_compact(env->gp, &desc));
    uint32_t *expected = untouched_items(env, max, 4);
    assert_int_equal(test_read_word(env, desc.out_count),
                     reference_compact(flags, 30001, expected));
    assert_view_equal(env, desc.out_indices, expected, max, 4);
}

static void compact_names_bad_arguments(void **state) {
    test_env *env = *state;
    gpuprim_view flags = test_view(env, NULL, 8, 4);
    gpuprim_view records = test_view(env, NULL, 8, 4);
    gpuprim_compact_desc desc = {.flags = flags, .count.max = 8};
    assert_error(env, GPUPRIM_ERROR_MISSING, "no output", gpuprim_compact(env->gp, &desc));
    desc.records = desc.out_records = records;
    assert_error(env, GPUPRIM_ERROR_MISSING, "record_size", gpuprim_compact(env->gp, &desc));
    desc.record_size = 6;
    assert_error(env, GPUPRIM_ERROR_ALIGNMENT, "record_size is 6", gpuprim_compact(env->gp, &desc));
    desc.record_size = 4;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_records", gpuprim_compact(env->gp, &desc));
    desc.base = flags;
    assert_error(env, GPUPRIM_ERROR_MISSING, "capacity", gpuprim_compact(env->gp, &desc));
}

static void check_expand(test_env *env, const uint32_t *counts, uint32_t count, uint32_t capacity) {
    gpuprim_expand_desc desc = {.counts = test_view(env, counts, count + 1, 4),
                                .count = test_gpu_count(env, count, count + 1),
                                .capacity = capacity,
                                .out_sources = test_view(env, NULL, capacity, 4),
                                .out_ranks = test_view(env, NULL, capacity, 4),
                                .out_total = test_view(env, NULL, 1, 4)};
    desc.out_count = (gpuprim_view){desc.count.buffer, desc.count.offset, 0};
    assert_ok(env, gpuprim_expand(env->gp, &desc));
    uint32_t *sources = untouched_items(env, capacity, 4);
    uint32_t *ranks = untouched_items(env, capacity, 4);
    uint32_t total = reference_expand(counts, count, capacity, sources, ranks);
    assert_view_equal(env, desc.out_sources, sources, capacity, 4);
    assert_view_equal(env, desc.out_ranks, ranks, capacity, 4);
    assert_int_equal(test_read_word(env, desc.out_total), total);
    assert_int_equal(test_read_word(env, desc.out_count), total < capacity ? total : capacity);
    assert_int_equal(test_take_faults(env), total > capacity ? GPUPRIM_FAULT_OUTPUT_FULL : 0);
}

static void expands_at_every_seam(void **state) {
    test_env *env = *state;
    size_list list = seam_sizes();
    list.sizes[list.count++] = 1001000;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t count = list.sizes[i];
        uint32_t *counts = random_words(env, count + 1);
        for (uint32_t k = 0; k <= count; k++) {
            counts[k] %= i % 2 ? 2 : 4;
        }
        check_expand(env, counts, count, count + 3);
        test_release(env);
    }
}

static void expands_past_long_gaps(void **state) {
    test_env *env = *state;
    const uint32_t count = 70001;
    uint32_t *counts = test_array(env, count + 1, 4);
    for (uint32_t i = 3; i < count; i += 1 + rng_below(&env->rng, 1u << rng_below(&env->rng, 13))) {
        counts[i] = 1 + rng_below(&env->rng, 11);
    }
    check_expand(env, counts, count, count);
    counts[count - 1] = 1;
    check_expand(env, counts, count, count);
}

static void expand_saturates(void **state) {
    test_env *env = *state;
    uint32_t *counts = random_words(env, 20001);
    counts[0] = 3;
    counts[1] = 0;
    counts[2] = 0xFFFFFFFE;
    check_expand(env, counts, 3, 5000);
    check_expand(env, counts, 20000, 5000);
    gpuprim_expand_desc desc = {.counts = test_view(env, counts, 2, 4),
                                .count.max = 2,
                                .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_expand(env->gp, &desc));
    assert_int_equal(test_read_word(env, desc.out_total), 3);
    desc.out_sources = test_view(env, NULL, 3, 4);
    assert_error(env, GPUPRIM_ERROR_MISSING, "capacity", gpuprim_expand(env->gp, &desc));
}

static void check_gather_from(test_env *env, uint32_t record_count, uint32_t count, size_t size,
                              size_t offset, size_t stride) {
    uint32_t *records = random_words(env, record_count * size / 4);
    uint32_t *indices = random_words(env, count);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = i % 11 == 5 ? GPUPRIM_NONE : indices[i] % record_count;
    }
    gpuprim_gather_desc desc = {
        .records = test_view_at(env, records, record_count, size, offset, stride),
        .record_size = size,
        .record_count.max = record_count,
        .indices = test_view(env, indices, count, 4),
        .count.max = count,
        .out_records = test_view_at(env, NULL, count, size, offset, stride)};
    assert_ok(env, gpuprim_gather(env->gp, &desc));
    void *expected = test_array(env, count, size);
    reference_gather(records, size, record_count, indices, count, expected);
    assert_view_equal(env, desc.out_records, expected, count, size);
    test_release(env);
}

static void check_gather(test_env *env, uint32_t count, size_t size, size_t offset, size_t stride) {
    check_gather_from(env, 777, count, size, offset, stride);
}

/* With llvmpipe's tuning, these go through a packed copy. */
static void gathers_from_many_records(void **state) {
    check_gather_from(*state, 40001, 30000, 4, 0, 0);
    check_gather_from(*state, 20001, 30000, 12, 4, 20);
    check_gather_from(*state, 9001, 30000, 32, 16, 48);
    check_gather_from(*state, 9001, 30000, 32, 0, 0);
}

static void gathers_records_of_any_size(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 3, 340, 341, 342, 1023, 1024, 1025};
    const size_t sizes[] = {4, 12, 16, 48, 4100};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
            check_gather(env, counts[i], sizes[k], 0, 0);
        }
    }
    check_gather(env, 1001000, 4, 0, 0);
    check_gather(env, 5000, 16, 144, 32);
    check_gather(env, 5000, 32, 4, 0);
    check_gather(env, 5000, 32, 16, 48);
    check_gather_from(env, 3, 7, 140000, 0, 0);
}

static void gather_reports_a_bad_index(void **state) {
    test_env *env = *state;
    gpuprim_gather_desc desc = {.records = test_view(env, (uint32_t[]){10, 11, 12}, 3, 4),
                                .record_size = 4,
                                .record_count = test_gpu_count(env, 2, 3),
                                .indices = test_view(env, (uint32_t[]){1, 2, 0, 0}, 4, 4),
                                .count = test_gpu_count(env, 3, 4),
                                .out_records = test_view(env, NULL, 4, 4)};
    assert_ok(env, gpuprim_gather(env->gp, &desc));
    assert_view_equal(env, desc.out_records, (uint32_t[]){11, 0, 10, TEST_GUARD}, 4, 4);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    desc.out_records = desc.indices;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "indices", gpuprim_gather(env->gp, &desc));
}

static void compact_needs_little_scratch(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    const uint32_t count = 1 << 21;
    check_compact(env, gp, random_flags(env, count), count, 4, false);
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_true(info.scratch_size <= count * 4 / 100 + 4096);
}

static void gather_gives_the_missing_word(void **state) {
    test_env *env = *state;
    const uint32_t records[8] = {1, 2, 3, 4, 5, 6, 7, 8}, indices[] = {GPUPRIM_NONE, 1, 2};
    for (uint32_t words = 1; words <= 4; words++) {
        const size_t size = words * sizeof(uint32_t);
        const gpuprim_gather_desc desc = {.records = test_view(env, records, 2, size),
                                          .record_size = size,
                                          .record_count.max = 2,
                                          .indices = test_view(env, indices, 3, 4),
                                          .count.max = 3,
                                          .out_records = test_view(env, NULL, 3, size),
                                          .missing = 0x7F800000};
        assert_ok(env, gpuprim_gather(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
        uint32_t expected[12];
        for (uint32_t i = 0; i < 3 * words; i++) {
            expected[i] = i / words == 1 ? records[i] : desc.missing;
        }
        assert_view_equal(env, desc.out_records, expected, 3, size);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compacts_at_every_seam),
        cmocka_unit_test(keeps_all_none_or_all_but_the_first),
        cmocka_unit_test(survives_silent_tiles),
        cmocka_unit_test(appends_until_full),
        cmocka_unit_test(compacts_long_records),
        cmocka_unit_test(overwrites_its_own_gpu_count),
        cmocka_unit_test(compact_names_bad_arguments),
        cmocka_unit_test(compact_needs_little_scratch),
        cmocka_unit_test(expands_at_every_seam),
        cmocka_unit_test(expands_past_long_gaps),
        cmocka_unit_test(expand_saturates),
        cmocka_unit_test(gathers_from_many_records),
        cmocka_unit_test(gathers_records_of_any_size),
        cmocka_unit_test(gather_reports_a_bad_index),
        cmocka_unit_test(gather_gives_the_missing_word),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
