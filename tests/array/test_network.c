/* gpuprim_sort with the bitonic and balanced networks. */
#include "array_reference.h"
#include "harness.h"
#include "sizes.h"

#include <string.h>

static const gpuprim_sort_algorithm networks[] = {GPUPRIM_SORT_BITONIC, GPUPRIM_SORT_BALANCED};

typedef struct network_case {
    reference_order order;
    key_pattern pattern;
    uint32_t count;
    uint32_t max; /* if above the count, the count is on the GPU */
    size_t stride;
} network_case;

/* Ties may land in any order, so this checks that the keys ascend, and that the values, which start
 * as indices, are a permutation that maps each key to its source. */
static void check_pairs(test_env *env, gpuprim_sort_algorithm algorithm, network_case c) {
    uint32_t max = c.max > c.count ? c.max : c.count;
    uint32_t *keys = test_array(env, max, 4);
    uint32_t *indices = test_array(env, max, 4);
    make_keys(&env->rng, c.pattern, c.order.type, max, keys);
    for (uint32_t i = 0; i < max; i++) {
        indices[i] = i;
    }
    gpuprim_sort_desc desc = {.keys = test_view_at(env, keys, max, 4, 4, c.stride),
                              .key_type = c.order.type,
                              .descending = c.order.descending,
                              .values = test_view(env, indices, max, 4),
                              .count = max > c.count ? test_gpu_count(env, c.count, max)
                                                     : (gpuprim_count){.max = max},
                              .algorithm = algorithm};
    assert_ok(env, gpuprim_sort(env->gp, &desc));
    const uint32_t *sorted = test_read(env, desc.keys, max, 4);
    const uint32_t *sources = test_read(env, desc.values, max, 4);
    bool *seen = test_array(env, max, sizeof *seen);
    for (uint32_t i = 0; i < max; i++) {
        assert_true(i < c.count ? sources[i] < c.count : sources[i] == i);
        assert_false(seen[sources[i]]);
        seen[sources[i]] = true;
        assert_int_equal(sorted[i], keys[sources[i]]);
        assert_true(i == 0 || i >= c.count ||
                    reference_compare(c.order, sorted, i - 1, sorted, i) <= 0);
    }
    test_release(env);
}

static void check_keys(test_env *env, gpuprim_sort_desc desc, uint32_t calls) {
    uint32_t count = desc.count.max;
    uint32_t *keys = test_array(env, count, 4);
    uint32_t *order = test_array(env, count, 4);
    uint32_t *expected = test_array(env, count, 4);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, count, keys);
    reference_sort((reference_order){.type = GPUPRIM_U32}, keys, count, order);
    reference_gather(keys, 4, count, order, count, expected);
    desc.keys = test_view(env, keys, count, 4);
    desc.key_type = GPUPRIM_U32;
    for (uint32_t call = 0; call < calls; call++) {
        if (call == 1) {
            assert_memory_not_equal(test_read(env, desc.keys, count, 4), expected,
                                    (size_t)count * 4);
        }
        assert_ok(env, gpuprim_sort(env->gp, &desc));
    }
    assert_view_equal(env, desc.keys, expected, count, 4);
    test_release(env);
}

/* By the zero-one principle, this proves both networks for up to 12 keys. */
static void sort_every_input_of_zeros_and_ones(void **state) {
    test_env *env = *state;
    for (uint32_t run = 0; run < 2 * 12; run++) {
        uint32_t n = run / 2 + 1;
        size_t words = (size_t)n << n;
        uint32_t *inputs = test_array(env, words, 4);
        uint32_t *expected = test_array(env, words, 4);
        for (uint32_t input = 0; input < 1u << n; input++) {
            uint32_t ones = 0;
            for (uint32_t i = 0; i < n; i++) {
                inputs[input * n + i] = input >> i & 1;
                ones += input >> i & 1;
            }
            for (uint32_t i = 0; i < n; i++) {
                expected[input * n + i] = i >= n - ones;
            }
        }
        gpuprim_view all = test_view(env, inputs, words, 4);
        gpuprim_sort_desc desc = {
            .keys = all, .key_type = GPUPRIM_U32, .count.max = n, .algorithm = networks[run % 2]};
        for (uint32_t input = 0; input < 1u << n; input++) {
            assert_ok(env, gpuprim_sort(env->gp, &desc));
            desc.keys.offset += (size_t)4 * n;
        }
        assert_view_equal(env, all, expected, words, 4);
    }
}

static void sort_awkward_sizes(void **state) {
    test_env *env = *state;
    size_list list = seam_sizes();
    list.sizes[list.count++] = 70001;
    for (uint32_t i = 0; i < 2 * list.count; i++) {
        uint32_t count = list.sizes[i / 2];
        check_keys(env, (gpuprim_sort_desc){.count.max = count, .algorithm = networks[i % 2]}, 1);
        check_pairs(env, networks[i % 2],
                    (network_case){.order.type = GPUPRIM_U32, .count = count});
    }
    for (uint32_t i = 0; i < (env->software ? 1 : 2); i++) {
        check_keys(env, (gpuprim_sort_desc){.count.max = 1001000, .algorithm = networks[i]}, 1);
    }
}

static void sort_every_type_and_pattern(void **state) {
    test_env *env = *state;
    for (key_pattern pattern = 0; pattern < KEY_PATTERNS; pattern++) {
        for (uint32_t i = 0; i < 3 * 2 * 2; i++) {
            check_pairs(env, networks[i % 2],
                        (network_case){.order = {GPUPRIM_U32 + i / 4, .descending = i / 2 % 2},
                                       .pattern = pattern,
                                       .count = 1500});
        }
    }
}

static void follow_a_gpu_count(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 2, 600, 4097, 19999};
    for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
        check_pairs(
            env, networks[i % 2],
            (network_case){
                .order.type = GPUPRIM_I32, .count = counts[i / 2], .max = 20000, .stride = 12});
    }
}

static void periods_add_up_across_calls(void **state) {
    test_env *env = *state;
    gpuprim_sort_desc desc = {.count.max = 500, .algorithm = GPUPRIM_SORT_BALANCED, .periods = 1};
    check_keys(env, desc, 9);
    desc.count.max = 30000;
    desc.periods = 3;
    check_keys(env, desc, 5);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sort_every_input_of_zeros_and_ones), cmocka_unit_test(sort_awkward_sizes),
        cmocka_unit_test(sort_every_type_and_pattern),        cmocka_unit_test(follow_a_gpu_count),
        cmocka_unit_test(periods_add_up_across_calls),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
