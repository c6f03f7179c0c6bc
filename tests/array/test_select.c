/* gpuprim_select. */
#include "array_fixture.h"

#include <string.h>

enum {
    OUT_KEYS = 1,
    OUT_INDICES = 2,
    OUT_COUNT = 4,
    ALL_OUTPUTS = 7
};

typedef struct select_case {
    reference_order order;
    const uint32_t *keys;
    const uint32_t *sorted; /* the keys' stable permutation */
    uint32_t count;
    uint32_t spare; /* items past the count, which is then on the GPU */
    uint32_t k;
    unsigned left_out; /* of the outputs */
    bool overwrites_count;
    layout layout;
} select_case;

static const reference_order ascending = {.type = GPUPRIM_U32};

static uint32_t usual_count(const test_env *env) {
    return env->software ? 40003 : 700003;
}

static select_case among(test_env *env, reference_order order, const uint32_t *keys,
                         uint32_t count) {
    uint32_t *sorted = test_array(env, count, 4);
    reference_sort(order, keys, count, sorted);
    return (select_case){.order = order, .keys = keys, .sorted = sorted, .count = count};
}

static select_case among_pattern(test_env *env, reference_order order, key_pattern pattern,
                                 uint32_t count) {
    return among(env, order, keys_in_pattern(env, pattern, order.type, count), count);
}

static gpuprim_view output(test_env *env, select_case c, unsigned which, size_t items,
                           size_t size) {
    return c.left_out & which ? (gpuprim_view){0} : view_in(env, c.layout, NULL, items, size);
}

static void check_select(test_env *env, select_case c) {
    size_t size = reference_key_size(c.order.type);
    uint32_t max = c.count + c.spare;
    uint32_t *keys = keys_in_pattern(env, KEYS_SPECIAL, c.order.type, max);
    memcpy(keys, c.keys, c.count * size);
    gpuprim_select_desc desc = {.keys = view_in(env, c.layout, keys, max, size),
                                .key_type = c.order.type,
                                .count = count_with_spare(env, c.count, c.spare),
                                .k = c.k,
                                .descending = c.order.descending,
                                .out_keys = output(env, c, OUT_KEYS, c.k, size),
                                .out_indices = output(env, c, OUT_INDICES, c.k, 4),
                                .out_count = output(env, c, OUT_COUNT, 1, 4)};
    if (c.overwrites_count) {
        desc.out_count = (gpuprim_view){desc.count.buffer, desc.count.offset, 0};
    }
    assert_ok(env, gpuprim_select(env->gp, &desc));

    uint32_t written = c.k < c.count ? c.k : c.count;
    uint32_t *indices = memcpy(untouched_items(env, c.k, 4), c.sorted, 4 * (size_t)written);
    uint32_t *chosen = untouched_items(env, c.k, size);
    reference_gather(keys, size, c.count, indices, written, chosen);
    assert_output_equal(env, desc.out_count, &written, 1, 4);
    assert_output_equal(env, desc.out_indices, indices, c.k, 4);
    assert_output_equal(env, desc.out_keys, chosen, c.k, size);
    assert_view_equal(env, desc.keys, keys, max, size);
}

static void check_every_k(test_env *env, select_case c) {
    const uint32_t ks[] = {1, 2, 100, 1024, 4097, c.count / 2, c.count - 1, c.count, c.count + 77};
    for (size_t i = 0; i < sizeof ks / sizeof *ks; i++) {
        c.k = ks[i];
        if (c.k > 0 && c.k != UINT32_MAX) {
            check_select(env, c);
        }
    }
    test_release(env);
}

/* Unless the run is thorough, this tries only small k, which compile no radix sort. */
static void check_some_k(test_env *env, select_case c) {
    if (is_thorough(env)) {
        check_every_k(env, c);
        return;
    }
    for (c.k = 1; c.k <= 200; c.k += 199) {
        check_select(env, c);
    }
    test_release(env);
}

static void selects_from_a_small_example(void **state) {
    test_env *env = *state;
    gpuprim_select_desc desc = {.keys = test_view(env, (uint32_t[]){5, 2, 9, 5, 1, 5}, 6, 4),
                                .key_type = GPUPRIM_U32,
                                .count.max = 6,
                                .k = 4,
                                .out_keys = test_view(env, NULL, 4, 4),
                                .out_indices = test_view(env, NULL, 4, 4),
                                .out_count = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_select(env->gp, &desc));
    assert_view_equal(env, desc.out_keys, (uint32_t[]){1, 2, 5, 5}, 4, 4);
    assert_view_equal(env, desc.out_indices, (uint32_t[]){4, 1, 0, 3}, 4, 4);
    assert_int_equal(test_read_word(env, desc.out_count), 4);
}

static void selects_any_k_from_every_pattern(void **state) {
    test_env *env = *state;
    for (key_pattern pattern = 0; pattern < KEY_PATTERNS; pattern++) {
        check_every_k(env, among_pattern(env, ascending, pattern, usual_count(env)));
    }
}

static void selects_at_every_seam(void **state) {
    test_env *env = *state;
    for (uint32_t tile = 1; tile <= 16384; tile *= tile < 256 ? 4 : 2) {
        for (uint32_t count = tile - 1; count <= tile + 1; count++) {
            check_every_k(env,
                          among_pattern(env, ascending, count % 2 ? KEYS_FEW : KEYS_RANDOM, count));
        }
    }
}

/* The masks make the k-th key's first digit decide, or its last, or one between. */
static void tells_apart_keys_that_share_most_bits(void **state) {
    test_env *env = *state;
    const uint64_t masks[] = {0x1, 0xFF, 0x1800, 0x80000001, 0x00FFF000, 0x01010101, 0xFFE00000};
    for (size_t i = 0; i < sizeof masks / sizeof *masks; i++) {
        for (uint32_t words = 1; words <= 2; words++) {
            reference_order order = {words == 2 ? GPUPRIM_U64 : GPUPRIM_U32,
                                     .descending = words == 2};
            uint64_t mask = words == 2 ? masks[i] << (i * 5) : masks[i];
            uint64_t common = i % 3 == 0 ? UINT64_MAX : i % 3 == 1 ? 0 : rng_u64(&env->rng);
            uint32_t count = usual_count(env) / 2;
            uint32_t *keys = test_array(env, count, 4 * (size_t)words);
            for (size_t item = 0; item < count; item++) {
                uint64_t key = common ^ (rng_u64(&env->rng) & mask);
                for (uint32_t w = 0; w < words; w++) {
                    keys[item * words + w] = (uint32_t)(key >> 32 * w);
                }
            }
            check_some_k(env, among(env, order, keys, count));
        }
    }
}

/* The best keys come last. As k grows, the last tie to be taken falls in different tiles. */
static void takes_the_first_of_the_ties_across_the_kth_place(void **state) {
    test_env *env = *state;
    const uint32_t count = usual_count(env);
    uint32_t *keys = test_array(env, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = i >= count - 50 ? count - i : rng_below(&env->rng, 20) ? 1001 : 1000;
    }
    select_case c = among(env, ascending, keys, count);
    for (c.k = 49; c.k < count / 10; c.k += c.k < 52 ? 1 : c.k) {
        check_select(env, c);
    }
}

/* Most chunks of keys are skipped after the first pass. The least keys lie alone, at either end of
 * a chunk, and last of all. Each level of them shares more bits with the rest than the one before,
 * so the k-th is settled by another pass, and the earlier levels must outlast the passes between.
 */
static void finds_lone_keys_among_skipped_chunks(void **state) {
    test_env *env = *state;
    const uint32_t count = usual_count(env), lone = 60, levels = 6;
    for (uint32_t words = 1; words <= 2; words++) {
        reference_order order = {words == 2 ? GPUPRIM_U64 : GPUPRIM_U32, .descending = words == 2};
        uint64_t *ranks = test_array(env, count, 8);
        for (uint32_t i = 0; i < count; i++) {
            ranks[i] = i / 1000 % 2 ? UINT64_MAX : UINT64_MAX - 1;
        }
        for (uint32_t i = 0; i < lone; i++) {
            uint32_t item = i == 0 ? count - 1 : (count / lone * i & ~127u) - i % 2;
            ranks[item] = UINT64_MAX << (32 * words - 1) * (i % levels + 1) / levels;
        }
        uint32_t *keys = test_array(env, count, 4 * (size_t)words);
        for (size_t i = 0; i < (size_t)count * words; i++) {
            keys[i] = (uint32_t)(ranks[i / words] >> 32 * (i % words)) ^ (words == 2 ? ~0u : 0);
        }
        select_case c = among(env, order, keys, count);
        for (c.k = 1; c.k <= lone + 1; c.k += lone / levels) {
            check_select(env, c);
        }
        test_release(env);
    }
}

/* A run that is not thorough takes one direction of each type. */
static void orders_every_type_both_ways(void **state) {
    test_env *env = *state;
    for (uint32_t i = 0; i < 4 * 2; i++) {
        reference_order order = {(gpuprim_type)(GPUPRIM_U32 + i / 2), .descending = i % 2};
        if (is_thorough(env) || order.descending == (order.type != GPUPRIM_I32 && i > 1)) {
            check_some_k(env, among_pattern(env, order, KEYS_RANDOM, usual_count(env)));
            check_some_k(env, among_pattern(env, order, KEYS_SPECIAL, usual_count(env)));
            check_some_k(env, among_pattern(env, order, KEYS_SPECIAL, 210));
        }
    }
}

static void follows_a_gpu_count_and_may_overwrite_it(void **state) {
    test_env *env = *state;
    const uint32_t max = usual_count(env);
    const uint32_t counts[] = {0, 1, 99, 8192, max - 1};
    for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
        select_case c =
            among_pattern(env, ascending, i % 3 ? KEYS_RANDOM : KEYS_FEW, counts[i / 2]);
        c.spare = max - c.count;
        c.overwrites_count = i % 2;
        for (c.k = 1; c.k <= 1000000; c.k *= 100) {
            check_select(env, c);
        }
        test_release(env);
    }
}

static void gives_any_of_its_outputs(void **state) {
    test_env *env = *state;
    for (unsigned wanted = 1; wanted < ALL_OUTPUTS; wanted++) {
        if (is_thorough(env) || (wanted & (wanted - 1)) == 0) {
            select_case c = among_pattern(env, ascending, KEYS_FEW, 20011);
            c.left_out = ALL_OUTPUTS & ~wanted;
            check_some_k(env, c);
        }
    }
}

static void takes_unaligned_and_strided_views(void **state) {
    test_env *env = *state;
    for (layout how = is_thorough(env) ? UNALIGNED : STRIDED; how <= STRIDED; how++) {
        select_case c = among_pattern(env, ascending, KEYS_RANDOM, 20011);
        c.layout = how;
        check_some_k(env, c);
    }
}

static void survives_silent_tiles_and_folded_dispatches(void **state) {
    test_env cramped = with_fallbacks(*state);
    uint32_t count = cramped.software ? 99999 : 400001;
    for (key_pattern pattern = KEYS_RANDOM; pattern <= KEYS_EQUAL; pattern++) {
        check_some_k(&cramped, among_pattern(&cramped, ascending, pattern, count));
    }
}

/* Equal keys are the worst case, since all stay candidates to the end. Scratch is released before
 * each call, because growing it adds slack. */
static void takes_a_tenth_of_the_keys_and_32_bytes_for_each_of_k(void **state) {
    test_env *env = *state;
    for (uint32_t count = 1 << 17; count <= 1 << 21; count <<= 4) {
        select_case c = among_pattern(env, ascending, KEYS_EQUAL, env->software ? 50000 : count);
        c.spare = count - c.count;
        for (c.k = 1; c.k <= count; c.k *= 32) {
            assert_ok(env, gpuprim_scratch_release(env->gp));
            check_select(env, c);
            assert_in_range(scratch_size_of(env), 0, count * 4 / 10 + 32 * (size_t)c.k);
        }
        test_release(env);
    }
}

static void names_bad_arguments(void **state) {
    test_env *env = *state;
    const gpuprim_view keys = test_view(env, NULL, 4, 4);
    const gpuprim_view out = test_view(env, NULL, 4, 4);
    const struct {
        gpuprim_status status;
        const char *message;
        gpuprim_select_desc desc;
    } cases[] = {
        {GPUPRIM_ERROR_MISSING, "key_type", {.k = 2, .out_keys = out}},
        {GPUPRIM_ERROR_MISSING, "k is 0", {.key_type = GPUPRIM_U32, .out_keys = out}},
        {GPUPRIM_ERROR_MISSING, "output", {.key_type = GPUPRIM_U32, .k = 2}},
        {GPUPRIM_ERROR_RANGE, "out_keys", {.key_type = GPUPRIM_U32, .k = 1000, .out_keys = out}},
        {GPUPRIM_ERROR_OVERLAP, "out_keys", {.key_type = GPUPRIM_U32, .k = 4, .out_keys = keys}},
        {GPUPRIM_ERROR_OVERLAP,
         "out_indices",
         {.key_type = GPUPRIM_U32, .k = 2, .out_keys = out, .out_indices = out}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_select_desc desc = cases[i].desc;
        desc.keys = keys;
        desc.count.max = 4;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_select(env->gp, &desc));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selects_from_a_small_example),
        cmocka_unit_test(selects_any_k_from_every_pattern),
        cmocka_unit_test(selects_at_every_seam),
        cmocka_unit_test(tells_apart_keys_that_share_most_bits),
        cmocka_unit_test(takes_the_first_of_the_ties_across_the_kth_place),
        cmocka_unit_test(finds_lone_keys_among_skipped_chunks),
        cmocka_unit_test(orders_every_type_both_ways),
        cmocka_unit_test(follows_a_gpu_count_and_may_overwrite_it),
        cmocka_unit_test(gives_any_of_its_outputs),
        cmocka_unit_test(takes_unaligned_and_strided_views),
        cmocka_unit_test(survives_silent_tiles_and_folded_dispatches),
        cmocka_unit_test(takes_a_tenth_of_the_keys_and_32_bytes_for_each_of_k),
        cmocka_unit_test(names_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
