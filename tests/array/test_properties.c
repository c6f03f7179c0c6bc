/* Random array operations against the CPU references: random options, sizes, offsets, strides and
 * counts, on an ordinary context or a cramped one. Outputs are compared whole, so an item past the
 * count must still hold its guard. */
#include "array_reference.h"
#include "harness.h"

#include <string.h>

enum {
    VARIANTS = 2,
    ROUNDS = 12
};

/* Choices that decide which kernels are compiled come from `variant`, which repeats for ROUNDS
 * trials. All other choices come from the environment's generator. */
typedef struct trial {
    test_env *env;
    rng variant;
    uint32_t size_bits;
} trial;

static uint32_t choose(trial *t, uint32_t choices) {
    return rng_below(&t->variant, choices);
}

static uint32_t below(trial *t, uint32_t bound) {
    return rng_below(&t->env->rng, bound);
}

/* Returns a size of any magnitude, often at a multiple of a tile's size or next to one. */
static uint32_t any_size(trial *t) {
    uint32_t n = below(t, 2u << below(t, t->size_bits));
    return below(t, 3) == 0 && n >= 64 ? n / 64 * 64 + below(t, 3) - 1 : n;
}

typedef struct sized {
    gpuprim_count count;
    uint32_t n; /* the real count */
    uint32_t faults;
} sized;

static sized any_count(trial *t) {
    uint32_t max = any_size(t);
    if (max == 0 || below(t, 2) == 0) {
        return (sized){.count.max = max, .n = max};
    }
    const uint32_t values[] = {0, max, max + 1, UINT32_MAX, below(t, max), below(t, max)};
    uint32_t value = values[below(t, 6)];
    return (sized){test_gpu_count(t->env, value, max), value < max ? value : max,
                   value > max ? GPUPRIM_FAULT_COUNT_CLAMPED : 0};
}

static gpuprim_view any_view(trial *t, const void *data, size_t items, size_t item_size) {
    size_t offset = 16 * (size_t)below(t, 40);
    size_t misalignment = 4 + 4 * (size_t)below(t, 3), gap = 4 + 4 * (size_t)below(t, 5);
    switch (choose(t, 3)) {
    case 0:
        return test_view_at(t->env, data, items, item_size, offset, 0);
    case 1:
        return test_view_at(t->env, data, items, item_size, offset + misalignment, item_size);
    default:
        return test_view_at(t->env, data, items, item_size, offset + misalignment, item_size + gap);
    }
}

static gpuprim_view maybe_output(trial *t, size_t items, size_t item_size) {
    return choose(t, 3) == 0 ? (gpuprim_view){0} : any_view(t, NULL, items, item_size);
}

static uint32_t *guards(trial *t, size_t items, size_t item_size) {
    return memset(test_array(t->env, items, item_size), TEST_GUARD & 0xFF, items * item_size);
}

static uint32_t *any_keys(trial *t, gpuprim_type type, uint32_t n) {
    uint32_t *keys = test_array(t->env, n, reference_key_size(type));
    make_keys(&t->env->rng, (key_pattern)below(t, KEY_PATTERNS), type, n, keys);
    return keys;
}

#define assert_output(t, view, ...)                                                                \
    if ((view).buffer != 0)                                                                        \
    assert_view_equal((t)->env, view, __VA_ARGS__)

/* ---- Reduce and scan ---- */

/* Small whole floats, since their sums are exact in any order; min and max meet NaN too. */
static uint32_t *any_values(trial *t, gpuprim_type type, gpuprim_op op, uint32_t n) {
    uint32_t *values = any_keys(t, GPUPRIM_U32, n);
    for (uint32_t i = 0; type == GPUPRIM_F32 && i < n; i++) {
        float value = (float)(values[i] % 7) - 3.0f;
        memcpy(&values[i], &value, sizeof value);
        values[i] = op != GPUPRIM_SUM && below(t, 4) == 0 ? 0xFFC00001u : values[i];
    }
    return values;
}

static uint32_t try_reduce(trial *t) {
    sized s = any_count(t);
    gpuprim_reduce_desc d = {.count = s.count};
    d.type = (gpuprim_type)(GPUPRIM_U32 + choose(t, 3));
    d.op = (gpuprim_op)choose(t, 3);
    d.components = 1 + choose(t, 4);
    const uint32_t *values = any_values(t, d.type, d.op, s.count.max * d.components);
    d.values = any_view(t, values, s.count.max, 4 * d.components);
    d.out_total = any_view(t, NULL, 1, 4 * d.components);
    assert_ok(t->env, gpuprim_reduce(t->env->gp, &d));

    uint32_t total[4];
    for (uint32_t c = 0; c < d.components; c++) {
        total[c] = reference_identity(d.type, d.op);
        for (uint32_t i = 0; i < s.n; i++) {
            total[c] = reference_combine(d.type, d.op, total[c], values[i * d.components + c]);
        }
    }
    assert_output(t, d.out_total, total, 1, 4 * d.components);
    return s.faults;
}

static uint32_t try_scan(trial *t) {
    sized s = any_count(t);
    gpuprim_scan_desc d = {.count = s.count};
    d.type = (gpuprim_type)(GPUPRIM_U32 + choose(t, 3));
    d.op = (gpuprim_op)choose(t, 3);
    d.inclusive = choose(t, 2);
    bool in_place = choose(t, 2);
    const uint32_t *values = any_values(t, d.type, d.op, s.count.max);
    d.values = any_view(t, values, s.count.max, 4);
    d.out_values = in_place ? d.values : any_view(t, NULL, s.count.max, 4);
    d.out_total = maybe_output(t, 1, 4);
    uint32_t *expected = test_read(t->env, d.out_values, s.count.max, 4);
    assert_ok(t->env, gpuprim_scan(t->env->gp, &d));

    uint32_t total = reference_scan(d.type, d.op, d.inclusive, values, s.n, expected);
    assert_output(t, d.out_values, expected, s.count.max, 4);
    assert_output(t, d.out_total, &total, 1, 4);
    return s.faults;
}

/* ---- Compact, expand and gather ---- */

static uint32_t try_compact(trial *t) {
    sized s = any_count(t);
    uint32_t max = s.count.max, density = below(t, 5);
    uint32_t *flags = test_array(t->env, max, 4);
    for (uint32_t i = 0; i < max; i++) {
        flags[i] = below(t, 4) < density ? 1u << below(t, 32) : 0;
    }
    gpuprim_compact_desc d = {.count = s.count, .capacity = 1 + below(t, 2 * max + 1)};
    d.record_size = 4 + 4 * (size_t)choose(t, 6);
    const uint32_t *records = any_keys(t, GPUPRIM_U32, max * (uint32_t)d.record_size / 4);
    uint32_t base = choose(t, 2) ? below(t, d.capacity + 1) : GPUPRIM_NONE;
    d.base = base == GPUPRIM_NONE ? (gpuprim_view){0} : any_view(t, &base, 1, 4);
    base = d.base.buffer ? base : 0;
    d.flags = any_view(t, flags, max, 4);
    d.records = any_view(t, records, max, d.record_size);
    d.out_records = any_view(t, NULL, d.capacity, d.record_size);
    d.out_indices = maybe_output(t, d.capacity, 4);
    d.out_count = maybe_output(t, 1, 4);
    d.out_total = maybe_output(t, 1, 4);
    assert_ok(t->env, gpuprim_compact(t->env->gp, &d));

    uint32_t *kept = test_array(t->env, max, 4);
    uint32_t total = base + reference_compact(flags, s.n, kept);
    uint32_t used = total < d.capacity ? total : d.capacity;
    uint32_t *indices = guards(t, d.capacity, 4), *moved = guards(t, d.capacity, d.record_size);
    memcpy(indices + base, kept, 4 * (size_t)(used - base));
    reference_gather(records, d.record_size, max, kept, used - base,
                     moved + base * d.record_size / 4);
    assert_output(t, d.out_indices, indices, d.capacity, 4);
    assert_output(t, d.out_records, moved, d.capacity, d.record_size);
    assert_output(t, d.out_count, &used, 1, 4);
    assert_output(t, d.out_total, &total, 1, 4);
    return s.faults | (total > used ? GPUPRIM_FAULT_OUTPUT_FULL : 0);
}

static uint32_t try_expand(trial *t) {
    sized s = any_count(t);
    uint32_t *counts = test_array(t->env, s.count.max, 4);
    uint32_t burst = 1u << below(t, 32);
    for (uint32_t i = 0; i < s.count.max; i++) {
        counts[i] = below(t, 500) == 0 ? burst : below(t, 3);
    }
    gpuprim_expand_desc d = {.count = s.count, .capacity = 1 + below(t, 2 * s.count.max + 1)};
    d.counts = any_view(t, counts, s.count.max, 4);
    d.out_sources = any_view(t, NULL, d.capacity, 4);
    d.out_ranks = maybe_output(t, d.capacity, 4);
    d.out_count = maybe_output(t, 1, 4);
    d.out_total = maybe_output(t, 1, 4);
    assert_ok(t->env, gpuprim_expand(t->env->gp, &d));

    uint32_t *sources = guards(t, d.capacity, 4), *ranks = guards(t, d.capacity, 4);
    uint32_t total = reference_expand(counts, s.n, d.capacity, sources, ranks);
    uint32_t used = total < d.capacity ? total : d.capacity;
    assert_output(t, d.out_sources, sources, d.capacity, 4);
    assert_output(t, d.out_ranks, ranks, d.capacity, 4);
    assert_output(t, d.out_count, &used, 1, 4);
    assert_output(t, d.out_total, &total, 1, 4);
    return s.faults | (total > used ? GPUPRIM_FAULT_OUTPUT_FULL : 0);
}

static uint32_t try_gather(trial *t) {
    sized from = any_count(t), s = any_count(t);
    uint32_t faults = from.faults | s.faults, strays = below(t, 2);
    uint32_t *indices = test_array(t->env, s.count.max, 4);
    for (uint32_t i = 0; i < s.count.max; i++) {
        indices[i] = below(t, 20) == 0 ? GPUPRIM_NONE : below(t, from.n + strays);
        bool stray = i < s.n && indices[i] >= from.n && indices[i] != GPUPRIM_NONE;
        faults |= stray ? GPUPRIM_FAULT_INDEX_RANGE : 0;
    }
    gpuprim_gather_desc d = {.record_count = from.count, .count = s.count};
    d.record_size = 4 + 4 * (size_t)choose(t, 6);
    const uint32_t *records =
        any_keys(t, GPUPRIM_U32, from.count.max * (uint32_t)d.record_size / 4);
    d.records = any_view(t, records, from.count.max, d.record_size);
    d.indices = any_view(t, indices, s.count.max, 4);
    d.out_records = any_view(t, NULL, s.count.max, d.record_size);
    assert_ok(t->env, gpuprim_gather(t->env->gp, &d));

    uint32_t *expected = guards(t, s.count.max, d.record_size);
    reference_gather(records, d.record_size, from.n, indices, s.n, expected);
    assert_output(t, d.out_records, expected, s.count.max, d.record_size);
    return faults;
}

/* ---- Sort and search ---- */

static reference_order any_order(trial *t) {
    reference_order order = {.type = (gpuprim_type)(GPUPRIM_U32 + choose(t, 4))};
    order.descending = choose(t, 2);
    if ((order.type == GPUPRIM_U32 || order.type == GPUPRIM_U64) && choose(t, 2)) {
        uint32_t bits = 8 * (uint32_t)reference_key_size(order.type);
        order.first_bit = choose(t, bits);
        order.bit_count = choose(t, bits - order.first_bit + 1);
    }
    return order;
}

/* Returns the permutation of the first `n`, followed by guards. */
static uint32_t *sort_on_cpu(trial *t, reference_order order, uint32_t *keys, sized s) {
    size_t key_size = reference_key_size(order.type);
    uint32_t *permutation = guards(t, s.count.max, 4);
    reference_sort(order, keys, s.n, permutation);
    void *original = memcpy(test_array(t->env, s.n, key_size), keys, s.n * key_size);
    reference_gather(original, key_size, s.n, permutation, s.n, keys);
    return permutation;
}

static uint32_t try_sort(trial *t) {
    sized s = any_count(t);
    uint32_t max = s.count.max;
    reference_order order = any_order(t);
    size_t key_size = reference_key_size(order.type);
    uint32_t *keys = any_keys(t, order.type, max), *indices = guards(t, max, 4);
    for (uint32_t i = 0; i < s.n; i++) {
        indices[i] = i;
    }
    gpuprim_sort_desc d = {.key_type = order.type,
                           .descending = order.descending,
                           .first_bit = order.first_bit,
                           .bit_count = order.bit_count,
                           .count = s.count};
    d.algorithm = choose(t, 2) ? GPUPRIM_SORT_RADIX : GPUPRIM_SORT_AUTO;
    d.keys = any_view(t, keys, max, key_size);
    uint32_t form = choose(t, 3);
    d.values = form == 1 ? any_view(t, indices, max, 4) : d.values;
    d.out_indices = form == 2 ? any_view(t, NULL, max, 4) : d.out_indices;
    const void *untouched = test_read(t->env, d.keys, max, key_size);
    assert_ok(t->env, gpuprim_sort(t->env->gp, &d));

    const uint32_t *permutation = sort_on_cpu(t, order, keys, s);
    assert_output(t, d.keys, form == 2 ? untouched : keys, max, key_size);
    assert_output(t, d.values, permutation, max, 4);
    assert_output(t, d.out_indices, permutation, max, 4);
    return s.faults;
}

/* A network need not be stable, so each value is checked against its own key. */
static uint32_t try_network(trial *t) {
    t->size_bits -= 3;
    sized s = any_count(t);
    uint32_t max = s.count.max;
    reference_order order = {.type = (gpuprim_type)(GPUPRIM_U32 + choose(t, 3))};
    order.descending = choose(t, 2);
    uint32_t *keys = any_keys(t, order.type, max), *indices = test_array(t->env, max, 4);
    for (uint32_t i = 0; i < max; i++) {
        indices[i] = i;
    }
    gpuprim_sort_desc d = {
        .key_type = order.type, .descending = order.descending, .count = s.count};
    d.algorithm = choose(t, 2) ? GPUPRIM_SORT_BITONIC : GPUPRIM_SORT_BALANCED;
    d.keys = any_view(t, keys, max, 4);
    d.values = any_view(t, indices, max, 4);
    assert_ok(t->env, gpuprim_sort(t->env->gp, &d));

    const uint32_t *sorted = test_read(t->env, d.keys, max, 4);
    const uint32_t *values = test_read(t->env, d.values, max, 4);
    for (uint32_t i = 0; i < max; i++) {
        assert_true(i < s.n ? values[i] < s.n : values[i] == i);
        assert_int_equal(sorted[i], keys[values[i]]);
        assert_int_equal(indices[values[i]], values[i]);
        indices[values[i]] = GPUPRIM_NONE;
        assert_true(i == 0 || i >= s.n || reference_compare(order, sorted, i - 1, sorted, i) <= 0);
    }
    return s.faults;
}

static uint32_t try_search(trial *t) {
    sized list = any_count(t), s = any_count(t);
    reference_order order = any_order(t);
    size_t key_size = reference_key_size(order.type), key_words = key_size / 4;
    uint32_t *keys = any_keys(t, order.type, list.count.max);
    uint32_t *queries = any_keys(t, order.type, s.count.max);
    sort_on_cpu(t, order, keys, list);
    for (uint32_t i = 0; list.n > 0 && i < s.count.max; i += 2) {
        memcpy(&queries[i * key_words], &keys[below(t, list.n) * key_words], key_size);
    }
    gpuprim_search_desc d = {.key_type = order.type,
                             .descending = order.descending,
                             .first_bit = order.first_bit,
                             .bit_count = order.bit_count,
                             .key_count = list.count,
                             .count = s.count};
    d.mode = (gpuprim_search_mode)choose(t, 3);
    d.keys = any_view(t, keys, list.count.max, key_size);
    d.queries = any_view(t, queries, s.count.max, key_size);
    d.out_indices = any_view(t, NULL, s.count.max, 4);
    assert_ok(t->env, gpuprim_search(t->env->gp, &d));

    uint32_t *expected = guards(t, s.count.max, 4);
    for (uint32_t i = 0; i < s.n; i++) {
        expected[i] = reference_search(order, d.mode, keys, list.n, &queries[i * key_words]);
    }
    assert_output(t, d.out_indices, expected, s.count.max, 4);
    return list.faults | s.faults;
}

/* ---- The trials ---- */

/* `attempt` checks its results, and returns the faults that it expects. */
static void run_trials(test_env *env, uint32_t (*attempt)(trial *t)) {
    test_env cramped = *env;
    cramped.desc.test_fallbacks = true;
    cramped.desc.limits.group_count = 32;
    cramped.gp = test_context(env, &cramped.desc);
    cramped.rng.state = rng_u64(&env->rng);

    env->rng.state += env->desc.portable; /* so that the two paths try different variants */
    for (uint32_t v = 0; v < VARIANTS * env->effort; v++) {
        rng variant = {rng_u64(&env->rng)};
        for (uint32_t round = 0; round < ROUNDS; round++) {
            trial t = {v % 2 ? &cramped : env, variant, env->software ? 16 : 18};
            uint32_t faults = attempt(&t);
            assert_int_equal(test_take_faults(t.env), faults);
            test_release(env);
        }
    }
}

#define PROPERTY(name)                                                                             \
    static void name##_matches_the_reference(void **state) {                                       \
        run_trials(*state, try_##name);                                                            \
    }
PROPERTY(reduce)
PROPERTY(scan)
PROPERTY(compact)
PROPERTY(expand)
PROPERTY(gather)
PROPERTY(sort)
PROPERTY(network)
PROPERTY(search)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduce_matches_the_reference),
        cmocka_unit_test(scan_matches_the_reference),
        cmocka_unit_test(compact_matches_the_reference),
        cmocka_unit_test(expand_matches_the_reference),
        cmocka_unit_test(gather_matches_the_reference),
        cmocka_unit_test(sort_matches_the_reference),
        cmocka_unit_test(network_matches_the_reference),
        cmocka_unit_test(search_matches_the_reference),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
