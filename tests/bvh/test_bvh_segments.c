/* Builds in segments: each is a subtree, and answers as a BVH of its own would. */
#include "bvh_comparison.h"
#include "bvh_models.h"

#include <math.h>
#include <string.h>

enum {
    QUERIES = 128
};

/* Scattered triangles, so all the segments are in one place. `spare` triangles at each end are in
 * no segment. */
static bvh_model segments_of(test_env *env, const uint32_t *sizes, uint32_t count, uint32_t spare) {
    uint32_t *offsets = test_array(env, count + 1, sizeof *offsets);
    offsets[0] = spare;
    for (uint32_t i = 0; i < count; i++) {
        offsets[i + 1] = offsets[i] + sizes[i];
    }
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, offsets[count] + spare);
    model.offsets = offsets;
    model.segment_count = count;
    return model;
}

/* Sizes below a random power of two that is at most 2^bits. */
static bvh_model random_segments(test_env *env, uint32_t count, uint32_t bits, uint32_t spare) {
    uint32_t *sizes = test_array(env, count, sizeof *sizes);
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = rng_below(&env->rng, 2u << rng_below(&env->rng, bits));
    }
    return segments_of(env, sizes, count, spare);
}

/* Makes one triangle in eight long, thin and diagonal, and all of those alike. */
static void add_beams(test_env *env, const bvh_model *model) {
    for (uint32_t index = 0; index < model->count; index += 8) {
        for (size_t i = 0; i < 9; i++) {
            model_item(model, index)[i] = (i < 3 ? 0.01f : 0.9f) + 0.01f * rng_unit(&env->rng);
        }
    }
}

/* Moves each segment to a random place in a cube of that side. */
static void spread(test_env *env, const bvh_model *model, float side) {
    for (uint32_t segment = 0; segment < model->segment_count; segment++) {
        const bvh_model part = model_segment(model, segment);
        float place[3];
        points_in_box(&(box){{0, 0, 0}, {side, side, side}}, &env->rng, place, 1);
        for (size_t i = 0; i < 9 * (size_t)part.count; i++) {
            part.floats[i] += place[i % 3];
        }
    }
}

/* ---- Trees ---- */

static void any_sizes_give_a_valid_tree(void **state) {
    test_env *env = *state;
    const uint32_t shapes[][2] = {{0, 1},  {1, 1},  {1, 12},  {2, 1},
                                  {3, 10}, {40, 9}, {700, 1}, {2000, 3}};
    bvh_model model = {0};
    for (uint32_t round = 0; round < 32 * env->effort; round++) {
        const uint32_t *shape = shapes[round % 8];
        model_replace_items(&model, random_segments(env, shape[0], shape[1], round / 8 % 2 * 5));
        model.thorough = round / 16 % 2;
        add_beams(env, &model);
        spread(env, &model, (float)(round % 3));
        const uint64_t shape_built = model_build(env, &model).shape;
        model_shuffle(env, &model);
        assert_int_equal(model_refit(env, &model).shape, shape_built);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

/* A work group merges 256 clusters, and the next level's has those of eight groups. */
static void segments_may_end_at_any_seam(void **state) {
    test_env *env = *state;
    const uint32_t sizes[][3] = {{0, 0, 0},       {0, 1, 0},       {1, 1, 1},
                                 {256, 256, 256}, {255, 1, 1},     {255, 2, 255},
                                 {257, 255, 1},   {2048, 1, 2047}, {2049, 0, 2048}};
    bvh_model model = {0};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        model_replace_items(&model, segments_of(env, sizes[i], 3, 0));
        model_build(env, &model);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void one_huge_segment_may_lie_among_tiny_ones(void **state) {
    test_env roomy = test_roomy_env(*state);
    test_env *env = &roomy;
    uint32_t sizes[1001];
    for (size_t i = 0; i < 1001; i++) {
        sizes[i] = i != 400 ? 10 : env->software ? 30000 : 1000000;
    }
    bvh_model model = segments_of(env, sizes, 1001, 0);
    assert_in_range(model_build(env, &model).depth, 0, 32);
    assert_in_range(model_info(env, &model).size, 1, 91 * (size_t)model.count + 256 * (size_t)1001);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void segments_in_no_order_cost_a_direct_query_little(void **state) {
    test_env *env = *state;
    bvh_model model = random_segments(env, 600, 6, 0);
    spread(env, &model, 50);
    const double cost = model_build(env, &model).cost;
    model.offsets = NULL;
    model.segment_count = 0;
    const double limit = 1.25 * model_build(env, &model).cost;
    if (!(cost <= limit)) {
        fail_msg("the cost is %.2f, and should be at most %.2f", cost, limit);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void the_triangles_may_have_a_gpu_count(void **state) {
    test_env *env = *state;
    bvh_model model = random_segments(env, 30, 7, 400);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    model.count -= 390;
    desc.count = test_gpu_count(env, model.count, desc.count.max);
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static uint32_t dispatches_of(test_env *env, bvh_model model) {
    assert_ok(env, gpuprim_set_timing(env->gp, true));
    model_build(env, &model);
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0, dispatches = 0;
    assert_ok(env, gpuprim_timings_read(env->gp, &timings, &count));
    for (uint32_t i = 0; i < count; i++) {
        dispatches += timings[i].runs;
    }
    assert_ok(env, gpuprim_set_timing(env->gp, false));
    gpuprim_bvh_destroy(env->gp, model.bvh);
    return dispatches;
}

static void a_thousand_segments_take_the_dispatches_of_one(void **state) {
    test_env *env = *state;
    const bvh_model many = random_segments(env, 1000, 3, 0);
    assert_int_equal(dispatches_of(env, many),
                     dispatches_of(env, segments_of(env, &many.count, 1, 0)));
}

/* ---- Answers ---- */

/* A subject of the triangles from `first` up to `end`. The others keep their indices, and are never
 * found. */
static subject subject_of(test_env *env, const bvh_model *model, uint32_t first, uint32_t end) {
    const mesh m = test_soup(env, model->floats, model->count);
    for (size_t i = 0; i < model->count; i++) {
        m.positions[9 * i] = i >= first && i < end ? m.positions[9 * i] : NAN;
    }
    subject s = {0};
    subject_set_mesh(env, &s, memcpy(test_array(env, 1, sizeof m), &m, sizeof m), false);
    return s;
}

static void compare(test_env *env, const subject *s, gpuprim_bvh *other) {
    subject twin = *s;
    twin.bvh = other;
    assert_same_answers(env, s, &twin, subject_queries(env, s, QUERIES));
}

static void check_answers(test_env *env, bool thorough) {
    enum {
        SEGMENTS = 6,
        INSTANCES = 30
    };
    bvh_model model = segments_of(env, (uint32_t[SEGMENTS]){90, 0, 1, 300, 2, 40}, SEGMENTS, 3);
    model.thorough = thorough;
    add_beams(env, &model);
    model_build(env, &model);
    subject whole = subject_of(env, &model, 0, model.count), apart[SEGMENTS], scene = {0};
    compare(env, &whole, model.bvh);

    for (size_t i = 0; i < SEGMENTS; i++) {
        apart[i] = subject_of(env, &model, model.offsets[i], model.offsets[i + 1]);
    }
    bvh_model instances = model_instances(env, INSTANCES, &model, 1);
    model_build(env, &instances);
    subject_set_instances(env, &scene, apart, SEGMENTS, (const transform *)instances.floats,
                          INSTANCES, false);
    compare(env, &scene, instances.bvh);

    for (size_t i = 0; i < SEGMENTS; i++) {
        subject_destroy(env, &apart[i]);
    }
    subject_destroy(env, &whole);
    subject_destroy(env, &scene);
    models_destroy(env, (bvh_model[]){model, instances}, 2);
}

static void segments_answer_as_separate_builds(void **state) {
    check_answers(*state, false);
    check_answers(*state, true);
}

static void the_stackless_route_stays_in_its_segment(void **state) {
    test_env slow = test_with_fallbacks(*state);
    check_answers(&slow, false);
}

static void a_list_numbers_the_segments_of_its_bvhs_in_order(void **state) {
    test_env *env = *state;
    bvh_model list[4] = {
        {0}, model_scatter(env, TRIANGLE_ITEMS, 20), {0}, random_segments(env, 5, 6, 1)};
    model_build(env, &list[1]);
    model_build(env, &list[3]);
    bvh_model model = {0};
    for (uint32_t round = 0; round < 12; round++) {
        model_replace_items(&list[0], random_segments(env, round * 7 % 11, 6, 0));
        model_build(env, &list[0]);
        model_replace_items(&model, model_instances(env, 40, list, 4));
        (round % 3 ? model_refit : model_build)(env, &model);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, list, 4);
}

/* ---- Bad input ---- */

static void bad_offsets_leave_the_old_contents(void **state) {
    test_env *env = *state;
    bvh_model model = random_segments(env, 8, 6, 2);
    const uint64_t built = model_build(env, &model).digest;
    for (uint32_t round = 0; round < 8; round++) {
        bvh_model bad = segments_of(env, (uint32_t[]){5, 5, round % 2 ? 900 : 5}, 3, 0);
        bad.bvh = model.bvh;
        bad.thorough = round >= 4;
        bad.offsets[round % 4] = round % 4 < 3 ? bad.offsets[round % 4 + 1] + 1 : bad.count + 1;
        const gpuprim_bvh_build_desc desc = model_build_desc(env, &bad);
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
        gpuprim_bvh_info info;
        const uint32_t *words = model_download(env, &model, &info);
        const bvh_report report = bvh_validate(words, info.size, &model, NULL);
        assert_null(report.broken);
        assert_int_equal(report.digest, built);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

/* The items that the refused build would have added are junk, and a refit has no tree to keep. */
static void calls_after_a_refused_build_stay_right(void **state) {
    test_env *env = *state;
    bvh_model old = model_scatter(env, TRIANGLE_ITEMS, 300);
    model_build(env, &old);
    old.count = 100;
    model_build(env, &old);
    bvh_model bad = segments_of(env, (uint32_t[]){300}, 1, 0);
    bad.bvh = old.bvh;
    bad.offsets[1]++;
    gpuprim_bvh_build_desc desc = model_build_desc(env, &bad);
    const gpuprim_query_overlap_desc pairs = {
        .bvh = old.bvh, .queries_are_items = true, .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_query_overlap(env->gp, &pairs));
    const uint32_t total = test_read_word(env, pairs.out_total);
    desc.count = test_gpu_count(env, 300, 300);
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    assert_ok(env, gpuprim_query_overlap(env->gp, &pairs));
    assert_int_equal(test_read_word(env, pairs.out_total), total);

    desc.refit = true;
    for (uint32_t count = 0; count <= 300; count += 100) {
        desc.count = test_gpu_count(env, count, 300);
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_COUNT_CHANGED);
    }
    gpuprim_bvh_destroy(env->gp, old.bvh);
}

static void a_refit_keeps_the_segments_of_the_build(void **state) {
    test_env *env = *state;
    bvh_model model = segments_of(env, (uint32_t[]){5, 5, 5}, 3, 1);
    model_build(env, &model);
    for (size_t i = 0; i <= 3; i++) {
        model_shuffle(env, &model);
        model.offsets[i]++;
        gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
        model.offsets[i]--;
        desc.refit = true;
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_COUNT_CHANGED);
        model_validate(env, &model);

        desc.segments.count.max = 2;
        assert_error(env, GPUPRIM_ERROR_VALUE, "2 segments", gpuprim_bvh_build(env->gp, &desc));
        desc.segments = (gpuprim_segments){0};
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        model_validate(env, &model);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void refuses_segments_that_it_cannot_use(void **state) {
    test_env *env = *state;
    bvh_model model = segments_of(env, (uint32_t[]){5, 5, 5}, 3, 0);
    model_build(env, &model);
    const gpuprim_bvh_build_desc good = model_build_desc(env, &model);
    gpuprim_bvh_build_desc desc = good;
    desc.segments.count = test_gpu_count(env, 3, 3);
    assert_error(env, GPUPRIM_ERROR_VALUE, "segments.count is on the GPU",
                 gpuprim_bvh_build(env->gp, &desc));
    desc.segments = (gpuprim_segments){.count.max = 3};
    assert_error(env, GPUPRIM_ERROR_MISSING, "segments.offsets", gpuprim_bvh_build(env->gp, &desc));
    desc.segments = (gpuprim_segments){good.segments.offsets, {.max = 1 << 20}};
    assert_error(env, GPUPRIM_ERROR_RANGE, "segments.offsets", gpuprim_bvh_build(env->gp, &desc));
    desc = (gpuprim_bvh_build_desc){
        .bvh = good.bvh, .boxes = good.vertices, .count = good.count, .segments = good.segments};
    assert_error(env, GPUPRIM_ERROR_VALUE, "segments is for triangles",
                 gpuprim_bvh_build(env->gp, &desc));
    model_validate(env, &model);

    bvh_model instances = model_instances(env, 4, &model, 1);
    desc = model_build_desc(env, &instances);
    desc.mesh_indices = (gpuprim_view){0};
    assert_error(env, GPUPRIM_ERROR_MISSING, "3 segments", gpuprim_bvh_build(env->gp, &desc));
    models_destroy(env, (bvh_model[]){model, instances}, 2);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sizes_give_a_valid_tree),
        cmocka_unit_test(segments_may_end_at_any_seam),
        cmocka_unit_test(one_huge_segment_may_lie_among_tiny_ones),
        cmocka_unit_test(segments_in_no_order_cost_a_direct_query_little),
        cmocka_unit_test(the_triangles_may_have_a_gpu_count),
        cmocka_unit_test(a_thousand_segments_take_the_dispatches_of_one),
        cmocka_unit_test(segments_answer_as_separate_builds),
        cmocka_unit_test(the_stackless_route_stays_in_its_segment),
        cmocka_unit_test(a_list_numbers_the_segments_of_its_bvhs_in_order),
        cmocka_unit_test(bad_offsets_leave_the_old_contents),
        cmocka_unit_test(calls_after_a_refused_build_stay_right),
        cmocka_unit_test(a_refit_keeps_the_segments_of_the_build),
        cmocka_unit_test(refuses_segments_that_it_cannot_use),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
