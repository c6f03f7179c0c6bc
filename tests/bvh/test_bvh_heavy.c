/* Overlap and closest-point queries that are too long for one invocation. */
#include "query_fixture.h"

enum {
    TOO_LARGE_TO_CUT = 1 << 30 /* a work budget, with which no query is shared */
};

/* A finely cut ball at the origin, deep in a tree of dust. */
static mesh ball_in_dust(test_env *env, uint32_t rings) {
    const dusty_scene scene = {1000, 4, &(ball){.radius = 1}, 1, rings};
    return mesh_balls_in_dust(&scene, &env->rng);
}

/* All of the ball is about equally far from these. */
static const float *near_the_centre(test_env *env, uint32_t count) {
    float *points = test_array(env, count, sizeof(float[3]));
    points_in_box(&(box){{-0.01f, -0.01f, -0.01f}, {0.01f, 0.01f, 0.01f}}, &env->rng, points,
                  count);
    points[0] = points[1] = points[2] = 0;
    return points;
}

static const uint32_t *overlap_list(test_env *env, const subject *s, const box *boxes,
                                    uint32_t count, uint32_t capacity, uint32_t work_budget) {
    const gpuprim_query_overlap_desc desc = {.bvh = s->bvh,
                                             .boxes = test_view(env, boxes, count, sizeof *boxes),
                                             .count.max = count,
                                             .work_budget = work_budget,
                                             .capacity = capacity,
                                             .out_indices = test_view(env, NULL, capacity + 1, 4)};
    assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
    const uint32_t *indices = test_read(env, desc.out_indices, capacity + 1, 4);
    assert_int_equal(indices[capacity], TEST_GUARD);
    return indices;
}

/* Mesa 22 would cut one invocation short. */
static void one_box_holds_all_the_others(void **state) {
    test_env *env = *state;
    const uint32_t count = 70001;
    box *boxes = test_array(env, count, sizeof *boxes);
    random_cubes(&env->rng, boxes, count);
    subject s = {0};
    subject_set_boxes(env, &s, boxes, count, false);
    assert_int_equal(check_overlaps(env, &s, &(box){{-1, -1, -1}, {2, 2, 2}}, 1).total, count);

    boxes[5] = (box){{-1, -1, -1}, {2, 2, 2}};
    subject_set_boxes(env, &s, boxes, 3000, false);
    check_overlaps(env, &s, NULL, 3000);
    subject_destroy(env, &s);
}

/* The lists are those of one invocation, and a full output keeps their start. */
static void check_heavy_boxes(test_env *env, const subject *s, uint32_t count) {
    box *boxes = test_array(env, count, sizeof *boxes);
    for (uint32_t i = 0; i < count; i++) {
        const float side = i % 3 == 0 ? 0.1f : 3 * rng_unit(&env->rng);
        boxes[i] = (box){{-1, -1, -1}, {side - 1, 1, 1}};
    }
    const overlaps all = check_overlaps(env, s, boxes, count);
    assert_memory_equal(overlap_list(env, s, boxes, count, all.total, TOO_LARGE_TO_CUT),
                        all.indices, all.total * sizeof(uint32_t));
    assert_memory_equal(overlap_list(env, s, boxes, count, all.total / 2, 0), all.indices,
                        all.total / 2 * sizeof(uint32_t));
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
}

static void check_heavy_points(test_env *env, const subject *s, uint32_t count) {
    const float *points = near_the_centre(env, count);
    assert_memory_equal(check_closest(env, s, points, count, 0),
                        find_closest(env, s, points, count, TOO_LARGE_TO_CUT),
                        count * sizeof(gpuprim_hit));
}

/* With the fallbacks the stack overflows, and a part must not climb out of its subtree. */
static void shared_queries_give_what_one_invocation_would(void **state) {
    test_env envs[] = {*(test_env *)*state, test_with_fallbacks(*state)};
    for (size_t i = 0; i < 2; i++) {
        test_env *env = &envs[i];
        mesh m = ball_in_dust(env, 24);
        subject s = {0};
        subject_set_mesh(env, &s, &m, false);
        for (uint32_t count = 4; count < 1000; count *= 120) {
            check_heavy_boxes(env, &s, count);
            check_heavy_points(env, &s, count);
        }
        subject_destroy(env, &s);
        mesh_free(&m);
    }
}

/* So many get no help until they have had more work. The first few stand for all on the CPU. */
static void every_query_of_a_large_batch_is_heavy(void **state) {
    test_env *env = *state;
    const uint32_t count = 8300, checked = 50;
    mesh m = ball_in_dust(env, 17);
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    const float *points = near_the_centre(env, count);
    const gpuprim_hit *hits = find_closest(env, &s, points, count, 0);
    assert_memory_equal(hits, check_closest(env, &s, points, checked, 0), checked * sizeof *hits);
    assert_memory_equal(hits, find_closest(env, &s, points, count, TOO_LARGE_TO_CUT),
                        count * sizeof *hits);
    subject_destroy(env, &s);
    mesh_free(&m);
}

static void parts_enter_instances(void **state) {
    test_env *env = *state;
    mesh m = ball_in_dust(env, 24);
    subject ball_mesh = {0}, s = {0};
    subject_set_mesh(env, &ball_mesh, &m, false);
    transform transforms[6];
    for (size_t i = 0; i < 5; i++) {
        transforms[i] =
            random_transform(&env->rng, (float[]){2, 2, 2}, (float[]){i % 2 ? 9.0f : 0, 0, 0});
    }
    transforms[5] = transforms[2];
    subject_set_instances(env, &s, &ball_mesh, 1, transforms, 6, false);
    check_heavy_points(env, &s, 9);
    subject_destroy(env, &s);
    subject_destroy(env, &ball_mesh);
    mesh_free(&m);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_box_holds_all_the_others),
        cmocka_unit_test(shared_queries_give_what_one_invocation_would),
        cmocka_unit_test(every_query_of_a_large_batch_is_heavy),
        cmocka_unit_test(parts_enter_instances),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
