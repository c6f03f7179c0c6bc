/* Equal input gives equal output, in the same order, on either path and on a small device. Races
 * show only on a GPU. */
#include "bvh_models.h"
#include "ray_fixture.h"

#include <string.h>

enum {
    OVERLAPS_A_QUERY = 16 /* more than enough */
};

typedef struct input {
    bvh_model built, moved;
    uint32_t query_count;
    const gpuprim_ray *rays;
    const float *boxes;
} input;

typedef struct outcome {
    uint64_t built, refitted;
    const gpuprim_hit *hits;
    uint32_t overlap_count;
    const uint32_t *overlaps;
} outcome;

/* The answers are those whose order or choice the contract leaves open. */
static outcome build_and_ask(test_env *env, input in) {
    outcome out = {.built = model_build(env, &in.built).digest};
    const uint32_t count = in.query_count;
    const gpuprim_trace_desc trace = {.bvh = in.built.bvh,
                                      .rays = test_view(env, in.rays, count, sizeof *in.rays),
                                      .count.max = count,
                                      .any_hit = true,
                                      .out_hits = test_view(env, NULL, count, sizeof *out.hits)};
    assert_ok(env, gpuprim_trace(env->gp, &trace));
    out.hits = test_read(env, trace.out_hits, count, sizeof *out.hits);

    const gpuprim_query_overlap_desc overlap = {
        .bvh = in.built.bvh,
        .boxes = test_view(env, in.boxes, count, sizeof(float[6])),
        .count.max = count,
        .capacity = OVERLAPS_A_QUERY * count,
        .out_indices = test_view(env, NULL, OVERLAPS_A_QUERY * (size_t)count, 4),
        .out_count = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_query_overlap(env->gp, &overlap));
    out.overlap_count = test_read_word(env, overlap.out_count);
    out.overlaps = test_read(env, overlap.out_indices, out.overlap_count, 4);

    in.moved.bvh = in.built.bvh;
    out.refitted = model_refit(env, &in.moved).digest;
    gpuprim_bvh_destroy(env->gp, in.built.bvh);
    return out;
}

/* Every fourth triangle repeats another, so that the builder meets ties. */
static input make_input(test_env *env, uint32_t triangles, uint32_t queries) {
    input in = {.built = model_scatter(env, TRIANGLE_ITEMS, triangles),
                .moved = model_scatter(env, TRIANGLE_ITEMS, triangles),
                .query_count = queries};
    for (uint32_t i = 1; i < triangles; i += 4) {
        memcpy(model_item(&in.built, i), model_item(&in.built, rng_below(&env->rng, i)),
               sizeof(float[9]));
    }
    const mesh m = test_soup(env, in.built.floats, triangles);
    in.rays = test_rays(env, &m, queries);
    in.boxes = model_scatter(env, BOX_ITEMS, triangles).floats;
    return in;
}

static void check_repeats(test_env *env, input in) {
    test_env paths[] = {*env, *env, *env};
    for (size_t i = 0; i < 3; i++) {
        gpuprim_context_desc desc = env->desc;
        desc.limits.block_size = 0;
        desc.portable ^= i == 1;
        desc.limits.shared_size = i == 2 ? 16384 : desc.limits.shared_size;
        paths[i].gp = test_context(env, &desc);
    }
    const outcome first = build_and_ask(&paths[0], in);
    assert_true(first.overlap_count > in.query_count);
    for (uint32_t round = 0; round < 3 * env->effort; round++) {
        const outcome next = build_and_ask(&paths[round % 3], in);
        assert_int_equal(next.built, first.built);
        assert_int_equal(next.refitted, first.refitted);
        assert_true(memcmp(next.hits, first.hits, in.query_count * sizeof *first.hits) == 0);
        assert_int_equal(next.overlap_count, first.overlap_count);
        assert_true(memcmp(next.overlaps, first.overlaps, 4 * (size_t)first.overlap_count) == 0);
    }
}

static void builds_and_answers_repeat_exactly(void **state) {
    test_env *env = *state;
    check_repeats(env,
                  make_input(env, env->software ? 20000 : 1000000, env->software ? 5000 : 600000));
}

/* A few triangles are stretched across the scene, so that the build cuts them. */
static void thorough_builds_repeat_exactly(void **state) {
    test_env *env = *state;
    input in = make_input(env, env->software ? 5000 : 500000, env->software ? 2000 : 100000);
    in.built.thorough = true;
    for (uint32_t i = 0; i < 40; i++) {
        memcpy(model_item(&in.built, i), model_item(&in.moved, i), sizeof(float[3]));
    }
    check_repeats(env, in);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builds_and_answers_repeat_exactly),
        cmocka_unit_test(thorough_builds_repeat_exactly),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
