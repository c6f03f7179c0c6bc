/* gpuprim_search. */
#include "array_reference.h"
#include "harness.h"

#include <math.h>
#include <string.h>

enum {
    FEW = 300 /* too few queries for the temporary index */
};

/* Enough queries for the search to build its temporary index. */
static uint32_t many(const test_env *env) {
    return env->software ? 5000 : 140000;
}

typedef struct search_case {
    reference_order order;
    gpuprim_search_mode mode;
    key_pattern pattern;
    uint32_t key_count;
    uint32_t count;
    uint32_t spare; /* items past both counts, which are then on the GPU */
    size_t offset;
    size_t stride;
} search_case;

static gpuprim_count count_of(test_env *env, uint32_t count, uint32_t spare) {
    return spare ? test_gpu_count(env, count, count + spare) : (gpuprim_count){.max = count};
}

static void check_search(test_env *env, search_case c) {
    size_t size = reference_key_size(c.order.type);
    size_t words = size / 4;
    uint32_t key_max = c.key_count + c.spare;
    uint32_t max = c.count + c.spare;
    uint32_t *unsorted = test_array(env, key_max, size);
    uint32_t *keys = test_array(env, key_max, size);
    uint32_t *order = test_array(env, key_max, 4);
    make_keys(&env->rng, c.pattern, c.order.type, c.key_count, unsorted);
    reference_sort(c.order, unsorted, c.key_count, order);
    reference_gather(unsorted, size, c.key_count, order, c.key_count, keys);

    uint32_t *queries = test_array(env, max, size);
    uint32_t *expected = memset(test_array(env, max, 4), TEST_GUARD & 0xFF, (size_t)max * 4);
    make_keys(&env->rng, c.pattern == KEYS_SPECIAL ? KEYS_SPECIAL : KEYS_RANDOM, c.order.type, max,
              queries);
    for (uint32_t i = 0; i < c.count; i++) {
        if (i % 2 && c.key_count > 0) {
            memcpy(&queries[i * words], &keys[rng_below(&env->rng, c.key_count) * words], size);
        }
        expected[i] = reference_search(c.order, c.mode, keys, c.key_count, &queries[i * words]);
    }
    gpuprim_search_desc desc = {.keys = test_view_at(env, keys, key_max, size, c.offset, c.stride),
                                .key_type = c.order.type,
                                .descending = c.order.descending,
                                .first_bit = c.order.first_bit,
                                .bit_count = c.order.bit_count,
                                .key_count = count_of(env, c.key_count, c.spare),
                                .queries =
                                    test_view_at(env, queries, max, size, c.offset, c.stride),
                                .count = count_of(env, c.count, c.spare),
                                .mode = c.mode,
                                .out_indices = test_view(env, NULL, max, 4)};
    assert_ok(env, gpuprim_search(env->gp, &desc));
    assert_view_equal(env, desc.out_indices, expected, max, 4);
    test_release(env);
}

static uint32_t search_one(test_env *env, gpuprim_type type, gpuprim_search_mode mode,
                           const void *keys, uint32_t key_count, const void *query) {
    gpuprim_search_desc desc = {.keys = key_count ? test_view(env, keys, key_count, 4)
                                                  : (gpuprim_view){0},
                                .key_type = type,
                                .key_count.max = key_count,
                                .queries = test_view(env, query, 1, 4),
                                .count.max = 1,
                                .mode = mode,
                                .out_indices = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_search(env->gp, &desc));
    return test_read_word(env, desc.out_indices);
}

static void finds_runs_gaps_and_ends(void **state) {
    test_env *env = *state;
    const gpuprim_search_mode lower = GPUPRIM_SEARCH_LOWER_BOUND;
    const uint32_t keys[] = {0, 0, 0, 2, 2, 2, 5, 5};
    const uint32_t queries[] = {0, 2, 1, 6};
    const uint32_t bounds[] = {0, 3, 3, 8};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(search_one(env, GPUPRIM_U32, lower, keys, 8, &queries[i]), bounds[i]);
        assert_int_equal(search_one(env, GPUPRIM_U32, lower, NULL, 0, &queries[i]), 0);
    }
    const float floats[] = {1.0f, 3.0f, NAN};
    assert_int_equal(search_one(env, GPUPRIM_F32, lower, floats, 3, &floats[2]), 2);
    assert_int_equal(
        search_one(env, GPUPRIM_F32, GPUPRIM_SEARCH_UPPER_BOUND, floats, 3, &floats[2]), 3);
}

static void searches_at_every_level_of_the_index(void **state) {
    test_env *env = *state;
    search_case c = {.order.type = GPUPRIM_U32, .count = many(env)};
    const uint32_t runs[] = {1, 8, 16, 64, 256, 512, 4096, 32768, 65536}; /* for nodes of 8 or 16 */
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        for (c.key_count = runs[i] - 1; c.key_count <= runs[i] + 1; c.key_count++) {
            for (c.mode = 0; c.mode <= GPUPRIM_SEARCH_EXACT; c.mode++) {
                c.pattern = c.mode == GPUPRIM_SEARCH_UPPER_BOUND ? KEYS_SPECIAL : KEYS_RANDOM;
                check_search(env, c);
            }
        }
    }
    check_search(env, (search_case){
                          .order.type = GPUPRIM_U32, .key_count = 1001000, .count = 4 * many(env)});
}

static void searches_in_every_order(void **state) {
    test_env *env = *state;
    for (uint32_t i = 0; i < 4 * 3 * 4; i++) {
        check_search(env, (search_case){.order = {GPUPRIM_U32 + i / 12, .descending = i / 2 % 2},
                                        .mode = i / 4 % 3,
                                        .pattern = i % 3 ? KEYS_SPECIAL : KEYS_RANDOM,
                                        .key_count = 2999,
                                        .count = i % 2 ? many(env) : FEW});
    }
    check_search(env, (search_case){.order = {GPUPRIM_U64, true, 28, 9},
                                    .mode = GPUPRIM_SEARCH_EXACT,
                                    .key_count = 300,
                                    .count = many(env)});
}

static void follows_gpu_counts_in_strided_views(void **state) {
    test_env *env = *state;
    for (uint32_t key_count = 0; key_count < 20000; key_count = 30 * key_count + 17) {
        check_search(env, (search_case){.order.type = GPUPRIM_I32,
                                        .key_count = key_count,
                                        .count = many(env),
                                        .spare = 9000,
                                        .offset = 4,
                                        .stride = 12});
    }
}

static void stays_in_range_on_unsorted_keys(void **state) {
    test_env *env = *state;
    uint32_t *keys = test_array(env, many(env), 4);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, many(env), keys);
    gpuprim_search_desc desc = {.keys = test_view(env, keys, many(env), 4),
                                .key_type = GPUPRIM_U32,
                                .key_count.max = many(env),
                                .queries = test_view(env, keys, many(env), 4),
                                .count.max = many(env),
                                .out_indices = test_view(env, NULL, many(env), 4)};
    assert_ok(env, gpuprim_search(env->gp, &desc));
    const uint32_t *bounds = test_read(env, desc.out_indices, many(env), 4);
    for (uint32_t i = 0; i < many(env); i++) {
        assert_in_range(bounds[i], 0, many(env));
    }
    desc.mode = GPUPRIM_SEARCH_EXACT + 1;
    assert_error(env, GPUPRIM_ERROR_VALUE, "mode is 3", gpuprim_search(env->gp, &desc));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_runs_gaps_and_ends),
        cmocka_unit_test(searches_at_every_level_of_the_index),
        cmocka_unit_test(searches_in_every_order),
        cmocka_unit_test(follows_gpu_counts_in_strided_views),
        cmocka_unit_test(stays_in_range_on_unsorted_keys),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
