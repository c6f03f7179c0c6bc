/* Runs the kernels whose work groups communicate, again and again on fresh inputs. Only a GPU runs
 * enough groups at once to show a race, so it gets 1,000 rounds and llvmpipe a few. */
#include "group_reference.h"
#include "harness.h"

#include <string.h>

/* Above every GPU's limit for medium radix tiles, except llvmpipe's. */
enum {
    GPU_MAX = 600000,
    SOFTWARE_MAX = 30000
};

typedef struct arena {
    test_env *env;
    gpuprim_context *gp;
    uint32_t max;
    uint32_t *input;
    uint32_t *indices; /* 0, 1, 2, ... */
    uint32_t *expected;
    uint32_t *got;
    uint32_t *offsets;
    uint32_t *totals;
    gpuprim_view a, b, bounds, word;
    gpuprim_count gpu_count;
} arena;

static void put(const arena *r, gpuprim_view view, const uint32_t *words, uint32_t count) {
    gpuprim_upload_desc desc = {view.buffer, view.offset, (size_t)count * 4, words};
    assert_ok(r->env, gpuprim_buffer_upload(r->gp, &desc));
}

static const uint32_t *get(const arena *r, gpuprim_view view, uint32_t count) {
    gpuprim_download_desc desc = {view.buffer, view.offset, (size_t)count * 4, r->got};
    assert_ok(r->env, gpuprim_buffer_download(r->gp, &desc));
    return r->got;
}

static void expect(const arena *r, gpuprim_view view, uint32_t count) {
    assert_int_equal(memcmp(get(r, view, count), r->expected, (size_t)count * 4), 0);
}

static void check_scan_and_reduce(const arena *r, gpuprim_count count, uint32_t n) {
    uint32_t total = reference_scan(GPUPRIM_U32, GPUPRIM_SUM, false, r->input, n, r->expected);
    gpuprim_scan_desc scan = {
        .values = r->a, .type = GPUPRIM_U32, .count = count, .out_values = r->b};
    gpuprim_reduce_desc reduce = {
        .values = r->a, .type = GPUPRIM_U32, .count = count, .out_total = r->word};
    assert_ok(r->env, gpuprim_scan(r->gp, &scan));
    assert_ok(r->env, gpuprim_reduce(r->gp, &reduce));
    expect(r, r->b, n);
    assert_int_equal(*get(r, r->word, 1), total);
}

static void check_compact(const arena *r, gpuprim_count count, uint32_t n) {
    uint32_t kept = reference_compact(r->input, n, r->expected);
    gpuprim_compact_desc desc = {
        .flags = r->a, .count = count, .out_indices = r->b, .out_count = r->word};
    assert_ok(r->env, gpuprim_compact(r->gp, &desc));
    expect(r, r->b, kept);
    assert_int_equal(*get(r, r->word, 1), kept);
}

/* If the pairs of key and index strictly ascend, the order can only be the stable one. */
static bool is_stable_order(const arena *r, const uint32_t *order, uint32_t first, uint32_t end) {
    uint64_t last = 0;
    for (uint32_t i = first; i < end; i++) {
        if (order[i] < first || order[i] >= end) {
            return false;
        }
        uint64_t next = (uint64_t)r->input[order[i]] << 32 | order[i];
        if (i > first && next <= last) {
            return false;
        }
        last = next;
    }
    return true;
}

static void check_sorts(const arena *r, gpuprim_count count, uint32_t n) {
    gpuprim_sort_desc desc = {
        .keys = r->a, .key_type = GPUPRIM_U32, .values = r->b, .count = count};
    put(r, r->b, r->indices, n);
    assert_ok(r->env, gpuprim_sort(r->gp, &desc));
    const uint32_t *order = get(r, r->b, n);
    assert_true(is_stable_order(r, order, 0, n));
    reference_gather(r->input, 4, n, order, n, r->expected);
    expect(r, r->a, n);

    desc.values = (gpuprim_view){0};
    put(r, r->a, r->input, n);
    assert_ok(r->env, gpuprim_sort(r->gp, &desc));
    expect(r, r->a, n);
}

/* Segments of every magnitude: the runs of some keys, counted on the GPU. */
static gpuprim_segments check_runs(const arena *r, gpuprim_count count, uint32_t n,
                                   uint32_t *out_runs) {
    rng *random = &r->env->rng;
    uint32_t magnitudes = 6 + rng_below(random, 14);
    for (uint32_t i = 0, end = 0; i < n; i++) {
        end += i == end ? 1 + rng_below(random, 2u << rng_below(random, magnitudes)) : 0;
        r->expected[i] = end;
    }
    put(r, r->b, r->expected, n);
    gpuprim_runs_desc desc = {.keys = r->b,
                              .key_type = GPUPRIM_U32,
                              .count = count,
                              .out_offsets = r->bounds,
                              .out_count = r->word};
    assert_ok(r->env, gpuprim_runs(r->gp, &desc));
    *out_runs = reference_runs((reference_order){.type = GPUPRIM_U32}, r->expected, n, r->offsets);
    assert_int_equal(*get(r, r->word, 1), *out_runs);
    assert_int_equal(
        memcmp(get(r, r->bounds, *out_runs + 1), r->offsets, 4 * (size_t)*out_runs + 4), 0);
    return (gpuprim_segments){r->bounds, {count.max, r->word.buffer, r->word.offset}};
}

static void check_segments(const arena *r, gpuprim_count count, uint32_t n) {
    uint32_t runs;
    const gpuprim_segments segments = check_runs(r, count, n, &runs);
    gpuprim_scan_desc scan = {.values = r->a,
                              .type = GPUPRIM_U32,
                              .count = count,
                              .out_values = r->b,
                              .segments = segments};
    gpuprim_reduce_desc reduce = {.values = r->a,
                                  .type = GPUPRIM_U32,
                                  .count = count,
                                  .out_total = r->b,
                                  .segments = segments};
    gpuprim_sort_desc sort = {.keys = r->a,
                              .key_type = GPUPRIM_U32,
                              .values = r->b,
                              .count = count,
                              .segments = segments};
    reference_segmented_scan(GPUPRIM_U32, GPUPRIM_SUM, false, r->input, r->offsets, runs,
                             r->expected, r->totals);
    assert_ok(r->env, gpuprim_scan(r->gp, &scan));
    expect(r, r->b, n);
    assert_ok(r->env, gpuprim_reduce(r->gp, &reduce));
    assert_int_equal(memcmp(get(r, r->b, runs), r->totals, 4 * (size_t)runs), 0);

    put(r, r->b, r->indices, n);
    assert_ok(r->env, gpuprim_sort(r->gp, &sort));
    put(r, r->a, r->input, n);
    const uint32_t *order = get(r, r->b, n);
    bool ascends = true;
    for (uint32_t s = 0; s < runs; s++) {
        ascends = ascends && is_stable_order(r, order, r->offsets[s], r->offsets[s + 1]);
    }
    assert_true(ascends);
}

static void run_rounds(test_env *env, const gpuprim_context_desc *desc, uint32_t rounds) {
    uint32_t max = env->software ? SOFTWARE_MAX : GPU_MAX;
    arena r = {env,
               test_context(env, desc),
               max,
               test_array(env, max, 4),
               test_array(env, max, 4),
               test_array(env, max, 4),
               test_array(env, max, 4),
               test_array(env, max + 1, 4),
               test_array(env, max, 4),
               test_view(env, NULL, max, 4),
               test_view(env, NULL, max, 4),
               test_view(env, NULL, max + 1, 4),
               test_view(env, NULL, 1, 4),
               test_gpu_count(env, 0, max)};
    for (uint32_t i = 0; i < max; i++) {
        r.indices[i] = i;
    }
    for (uint32_t round = 0; round < rounds; round++) {
        uint32_t n = 1 + rng_below(&env->rng, round % 8 == 2 ? 4096 : max);
        for (uint32_t i = 0; i < n; i++) {
            uint64_t bits = rng_u64(&env->rng);
            r.input[i] = bits >> 32 & round & 7 ? 0 : (uint32_t)bits;
        }
        put(&r, r.a, r.input, n);
        put(&r, (gpuprim_view){r.gpu_count.buffer, r.gpu_count.offset, 0}, &n, 1);
        gpuprim_count count = round % 3 == 1 ? (gpuprim_count){.max = n} : r.gpu_count;
        count = round % 8 == 2 ? (gpuprim_count){.max = n} : count;
        check_scan_and_reduce(&r, count, n);
        check_compact(&r, count, n);
        if (!env->software || desc == &env->desc) { /* their own tests force the fallbacks too */
            check_segments(&r, count, n);
        }
        check_sorts(&r, count, n);
    }
}

static uint32_t rounds_for(const test_env *env) {
    return (env->software ? 4 : 1000) * env->effort;
}

static void fresh_inputs_every_round(void **state) {
    test_env *env = *state;
    run_rounds(env, &env->desc, rounds_for(env));
}

static void the_same_with_forced_fallbacks(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.test_fallbacks = true;
    run_rounds(env, &desc, rounds_for(env));
}

/* Tiles must still find their predecessors when a dispatch is folded over three axes. */
static void the_same_with_folded_dispatches(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.limits.group_count = 16;
    run_rounds(env, &desc, env->software ? 2 : 24);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fresh_inputs_every_round),
        cmocka_unit_test(the_same_with_forced_fallbacks),
        cmocka_unit_test(the_same_with_folded_dispatches),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
