/* The kernels whose work groups talk to each other, again and again on fresh inputs. Only a GPU
 * runs enough groups at once to show a race, so it gets 1,000 rounds and llvmpipe a few. */
#include "array_reference.h"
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
    gpuprim_view a, b, word;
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

/* Indices whose keys, and then they themselves, strictly ascend can only be the stable order. */
static void check_sorts(const arena *r, gpuprim_count count, uint32_t n) {
    gpuprim_sort_desc desc = {
        .keys = r->a, .key_type = GPUPRIM_U32, .values = r->b, .count = count};
    put(r, r->b, r->indices, n);
    assert_ok(r->env, gpuprim_sort(r->gp, &desc));
    const uint32_t *order = get(r, r->b, n);
    bool ascends = true;
    for (uint32_t i = 0; i < n; i++) {
        ascends = ascends && order[i] < n;
        r->expected[i] = r->input[order[i] % n];
        ascends = ascends && (i == 0 || r->expected[i - 1] < r->expected[i] ||
                              (r->expected[i - 1] == r->expected[i] && order[i - 1] < order[i]));
    }
    assert_true(ascends);
    expect(r, r->a, n);

    desc.values = (gpuprim_view){0};
    put(r, r->a, r->input, n);
    assert_ok(r->env, gpuprim_sort(r->gp, &desc));
    expect(r, r->a, n);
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
               test_view(env, NULL, max, 4),
               test_view(env, NULL, max, 4),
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
