/* Closest points: awkward triangles and queries, limits, and the work that a query takes. */
#include "query_fixture.h"

#include <glad/gl.h>

#include <string.h>

static const float right_triangle[] = {0, 0, 0, 4, 0, 0, 0, 4, 0};

static const gpuprim_hit *closest_on(test_env *env, const mesh *m, const float *points,
                                     uint32_t count, float max_distance) {
    subject s = {0};
    subject_set_mesh(env, &s, m, false);
    const gpuprim_hit *hits = check_closest(env, &s, points, count, max_distance);
    subject_destroy(env, &s);
    return hits;
}

static void finds_the_face_an_edge_or_a_corner(void **state) {
    test_env *env = *state;
    const mesh m = test_soup(env, right_triangle, 1);
    const float points[7][3] = {{1, 2, -3},  {1, -3, 4}, {-3, 1, 4}, {3, 5, 1},
                                {-1, -2, 2}, {7, -4, 0}, {0, 7, 4}};
    const float expected[7][3] = {{3, 0.25f, 0.5f}, {5, 0.25f, 0}, {5, 0, 0.25f}, {3, 0.25f, 0.75f},
                                  {3, 0, 0},        {5, 1, 0},     {5, 0, 1}};
    const gpuprim_hit *hits = closest_on(env, &m, (const float *)points, 7, 0);
    for (int i = 0; i < 7; i++) {
        assert_float_equal(hits[i].t, expected[i][0], 1e-5f);
        assert_float_equal(hits[i].weights[0], expected[i][1], 1e-6f);
        assert_float_equal(hits[i].weights[1], expected[i][2], 1e-6f);
    }
}

/* Each triangle has queries on and just beside it. The triangles are points, lines with a doubled
 * corner, three corners in a row, and slivers down to the width of rounding. */
static void triangles_with_no_area_count_as_their_edges(void **state) {
    test_env *env = *state;
    const uint32_t count = 512;
    const mesh m = test_random_soup(env, count);
    for (uint32_t i = 0; i < count; i++) {
        float *a = m.positions + 9 * i + 3 * (i % 3);
        float *b = m.positions + 9 * i + 3 * ((i + 1) % 3);
        float *c = m.positions + 9 * i + 3 * ((i + 2) % 3);
        const float along =
            (float[]){0, 0, 3 * rng_unit(&env->rng) - 1, rng_unit(&env->rng)}[i % 4];
        const float width = i % 4 == 3 ? powf(10, -7 * rng_unit(&env->rng)) : 0;
        for (int axis = 0; axis < 3; axis++) {
            b[axis] = i % 4 ? b[axis] : a[axis];
            c[axis] = a[axis] + along * (b[axis] - a[axis]) + width * (c[axis] - a[axis]);
        }
    }
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    float *points = subject_points(env, &s, 4 * count);
    for (size_t i = 0; i < 2 * (size_t)count; i++) {
        point_on_triangle(&m, (uint32_t)i / 2, &env->rng, points + 3 * i);
        points[3 * i + i % 3] += i % 2 ? powf(10, -1 - 6 * rng_unit(&env->rng)) : 0;
    }
    const gpuprim_hit *hits = check_closest(env, &s, points, 4 * count, 0);
    for (uint32_t i = 0; i < 4 * count; i++) {
        assert_int_not_equal(hits[i].triangle, GPUPRIM_NONE);
    }
    subject_destroy(env, &s);
}

static void a_query_on_the_surface_is_at_no_distance(void **state) {
    test_env *env = *state;
    const mesh flat = test_soup(env, right_triangle, 1);
    const float on_flat[] = {1, 1, 0, 2, 0, 0, 2, 2, 0, 0, 4, 0};
    const gpuprim_hit *hits = closest_on(env, &flat, on_flat, 4, 0);
    for (int i = 0; i < 4; i++) {
        assert_true(hits[i].t == 0);
    }

    /* Six triangles tie at each vertex. */
    const mesh ring = test_torus(env, 20, 10);
    hits = closest_on(env, &ring, ring.positions, ring.vertex_count, 0);
    for (uint32_t v = 0; v < ring.vertex_count; v++) {
        uint32_t first_use = 0;
        while (ring.indices[first_use] != v) {
            first_use++;
        }
        assert_true(hits[v].t == 0);
        assert_int_equal(hits[v].triangle, first_use / 3);
    }
}

/* Four triangles around the origin, in every rotation of their order. */
static void the_lowest_of_equally_near_triangles_wins(void **state) {
    test_env *env = *state;
    const float rim[4][3] = {{4, 0, 0}, {0, 4, 0}, {-4, 0, 0}, {0, -4, 0}};
    const float above_hub_spoke_and_tip[] = {0, 0, 3, 2, 0, 3, 8, 0, -3};
    for (uint32_t turn = 0; turn < 4; turn++) {
        const mesh m = test_soup(env, NULL, 4);
        for (uint32_t i = 0; i < 4; i++) {
            memcpy(m.positions + 9 * i, rim[(i + turn) % 4], sizeof *rim);
            memcpy(m.positions + 9 * i + 3, rim[(i + turn + 1) % 4], sizeof *rim);
        }
        const uint32_t lowest_at_spoke = turn == 0 ? 0 : 3 - turn;
        const gpuprim_hit *hits = closest_on(env, &m, above_hub_spoke_and_tip, 3, 0);
        assert_int_equal(hits[0].triangle, 0);
        assert_int_equal(hits[1].triangle, lowest_at_spoke);
        assert_int_equal(hits[2].triangle, lowest_at_spoke);
    }
}

/* Above the tip of a cone all its triangles tie, and above a shallow pit they nearly do. They are
 * more than can wait to be measured. */
static void the_nearest_of_a_wide_fan_wins(void **state) {
    test_env *env = *state;
    const uint32_t blades = 60, count = 256;
    float *points = test_array(env, count, sizeof(float[3]));
    points_in_box(&(box){{-0.1f, -0.1f, 2}, {0.1f, 0.1f, 3}}, &env->rng, points, count);
    for (int is_pit = 0; is_pit < 2; is_pit++) {
        const mesh m = test_soup(env, NULL, blades);
        for (size_t i = 0; i < 2 * (size_t)blades; i++) {
            const size_t spoke = (i / 2 * 7 + 11 + i % 2) % blades;
            const float angle = 6.2831853f * (float)spoke / (float)blades;
            memcpy(m.positions + 9 * (i / 2) + 3 * (i % 2),
                   (float[]){cosf(angle), sinf(angle), is_pit ? 0.1f : -1}, sizeof(float[3]));
        }
        const gpuprim_hit *hits = closest_on(env, &m, points, count, 0);
        for (uint32_t i = 0; i < count && !is_pit; i++) {
            assert_int_equal(hits[i].triangle, 0);
        }
    }
}

/* From far away, rounding can put a box beyond its own triangle. The refit leaves the copies of one
 * triangle in a random order in the tree. */
static void the_lowest_copy_wins_from_any_distance(void **state) {
    test_env *env = *state;
    const uint32_t copies = 64, count = 1024;
    const float corners[9] = {0.3f, 0.1f, 0.7f, 1.3f, 0.1f, 0.7f, 0.3f, 1.2f, 0.7f};
    const mesh apart = test_random_soup(env, copies), together = test_soup(env, NULL, copies);
    for (size_t i = 0; i < copies; i++) {
        memcpy(together.positions + 9 * i, corners, sizeof corners);
    }
    subject s = {0};
    subject_set_mesh(env, &s, &apart, false);
    subject_set_mesh(env, &s, &together, true);
    float *points = test_array(env, count, sizeof(float[3]));
    points_in_box(&(box){{0, 0, 0}, {1, 1, 1}}, &env->rng, points, count);
    for (size_t i = 0; i < count; i++) {
        points[3 * i + i % 3] -= powf(1e6f, rng_unit(&env->rng));
    }
    const gpuprim_hit *hits = check_closest(env, &s, points, count, 0);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(hits[i].triangle, 0);
    }
    subject_destroy(env, &s);
}

static void the_limit_is_included(void **state) {
    test_env *env = *state;
    const mesh m = test_soup(env, right_triangle, 1);
    const float points[] = {1, 1, 2, -2, 0, 0, 1, 1, 2.00001f, 1, 1, 9e18f, 1, 1, 2e19f};
    const gpuprim_hit *limited = closest_on(env, &m, points, 5, 2);
    const gpuprim_hit *by_default = closest_on(env, &m, points, 5, 0);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(limited[i].triangle, i < 2 ? 0 : GPUPRIM_NONE);
        assert_int_equal(by_default[i].triangle, i < 4 ? 0 : GPUPRIM_NONE);
    }
}

/* The signed distance of a miss still tells the side. */
static void a_limit_leaves_a_shell(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 30, 12);
    float points[600][3];
    points_in_box(&(box){{-1.5f, -1.5f, -0.5f}, {1.5f, 1.5f, 0.5f}}, &env->rng, *points, 600);
    const gpuprim_hit *hits = closest_on(env, &m, (const float *)points, 600, 0.1f);
    uint32_t found = 0;
    for (uint32_t i = 0; i < 600; i++) {
        found += hits[i].triangle != GPUPRIM_NONE;
    }
    assert_in_range(found, 100, 400);
}

static void senseless_queries_miss(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 10, 6);
    const float poisons[] = {NAN, -NAN, INFINITY, -INFINITY, 3e38f};
    float points[15 * 3] = {0};
    for (int i = 0; i < 15; i++) {
        points[3 * i + i % 3] = poisons[i / 3];
    }
    const gpuprim_hit *hits = closest_on(env, &m, points, 15, 0);
    for (int i = 0; i < 15; i++) {
        assert_int_equal(hits[i].triangle, GPUPRIM_NONE);
    }
}

static void is_as_precise_at_any_scale(void **state) {
    test_env *env = *state;
    subject s = {0};
    for (int exponent = -15; exponent <= 17; exponent += 4) {
        const mesh m = test_random_soup(env, 100);
        const float shift = exponent % 8 == 1 ? 1000 : 0;
        for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
            m.positions[i] = (m.positions[i] + shift) * powf(10, (float)exponent);
        }
        subject_set_mesh(env, &s, &m, false);
        check_closest(env, &s, subject_points(env, &s, 300), 300, 0);
    }
    subject_destroy(env, &s);
}

/* Returns the faults. A query whose budget runs out must still give a point of the mesh. */
static uint32_t faults_with_budget(test_env *env, const subject *s, const float *points,
                                   uint32_t count, uint32_t budget) {
    const gpuprim_hit *hits = try_closest(env, s, points, count, budget);
    const uint32_t faults = test_take_faults(env);
    for (size_t i = 0; i < count; i++) {
        const float *p = points + 3 * i;
        if (faults == 0) {
            assert_null(scene_check_closest(&s->scene, p, 1e19f, &hits[i], NULL));
        } else if (hits[i].triangle != GPUPRIM_NONE) {
            assert_null(scene_check_nearest_on_triangle(&s->scene, p, &hits[i], NULL));
        }
    }
    return faults;
}

static void a_budget_ends_a_query(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 40, 20);
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    const float *points = subject_points(env, &s, 200);
    assert_int_equal(faults_with_budget(env, &s, points, 200, 1), GPUPRIM_FAULT_WORK_BUDGET);
    assert_int_equal(faults_with_budget(env, &s, points, 200, 20), GPUPRIM_FAULT_WORK_BUDGET);
    assert_int_equal(faults_with_budget(env, &s, points, 200, 2 * m.triangle_count), 0);
    assert_int_equal(faults_with_budget(env, &s, points, 200, UINT32_MAX), 0);
    subject_destroy(env, &s);
}

/* One more triangle lies under a fine mesh: a floor, or a spike to one far vertex. */
static void a_huge_triangle_adds_little_work(void **state) {
    test_env *env = *state;
    const uint32_t count = 200;
    const uint32_t budget = 1500;
    const mesh ring = test_torus(env, 200, 100);
    const mesh m = test_soup(env, NULL, ring.triangle_count + 1);
    for (uint32_t i = 0; i < 3 * ring.triangle_count; i++) {
        memcpy(m.positions + 3 * (i + 3), mesh_corner(&ring, i / 3, i % 3), sizeof(float[3]));
    }
    float *points = test_array(env, count, sizeof(float[3]));
    for (size_t i = 0; i < count; i++) {
        point_on_triangle(&ring, rng_below(&env->rng, ring.triangle_count), &env->rng,
                          points + 3 * i);
        points[3 * i + i % 3] += 0.2f * rng_unit(&env->rng) - 0.1f;
    }
    const float sizes[] = {1, 1e4f, 1e7f, 1e12f, 1e30f};
    subject s = {0};
    for (size_t round = 0; round < 2 * sizeof sizes / sizeof *sizes; round++) {
        const float far = sizes[round / 2];
        const float floor[9] = {-far, -far, -0.5f, far, -far, -0.5f, 0, far, -0.5f};
        const float spike[9] = {0, 0, -0.5f, 1, 0, -0.5f, far, far, -far};
        memcpy(m.positions, round % 2 ? spike : floor, sizeof floor);
        subject_set_mesh(env, &s, &m, false);
        assert_int_equal(faults_with_budget(env, &s, points, count, budget), 0);
    }
    subject_destroy(env, &s);
}

/* The order of the queries changes no answer, so only this test would notice a bad one. For scale:
 * two random points of the unit cube are 1 apart on average, summed over the axes. */
static void many_queries_are_answered_along_a_curve(void **state) {
    test_env env = test_roomy_env(*state);
    const uint32_t count = 40000;
    const mesh m = test_soup(&env, right_triangle, 1);
    subject s = {0};
    subject_set_mesh(&env, &s, &m, false);
    float(*points)[3] = test_array(&env, count, sizeof *points);
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        points[i / 3][i % 3] = rng_unit(&env.rng);
    }
    const gpuprim_query_closest_desc desc = {
        .bvh = s.bvh,
        .queries = test_view(&env, points, count, sizeof *points),
        .count.max = count,
        .out_hits = test_view(&env, NULL, count, sizeof(gpuprim_hit))};
    assert_int_equal(gpuprim_query_closest(env.gp, &desc), GPUPRIM_OK);
    const uint32_t *order = test_read_last_bound(&env, "gp_query_order_uint_block", count);
    glUseProgram(0);
    subject_destroy(&env, &s);
    double way = 0;
    for (uint32_t i = 1; i < count; i++) {
        assert_true(order[i - 1] < count && order[i] < count);
        for (int axis = 0; axis < 3; axis++) {
            way += fabsf(points[order[i]][axis] - points[order[i - 1]][axis]);
        }
    }
    assert_true(way / count < 0.25);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_face_an_edge_or_a_corner),
        cmocka_unit_test(triangles_with_no_area_count_as_their_edges),
        cmocka_unit_test(a_query_on_the_surface_is_at_no_distance),
        cmocka_unit_test(the_lowest_of_equally_near_triangles_wins),
        cmocka_unit_test(the_nearest_of_a_wide_fan_wins),
        cmocka_unit_test(the_lowest_copy_wins_from_any_distance),
        cmocka_unit_test(the_limit_is_included),
        cmocka_unit_test(a_limit_leaves_a_shell),
        cmocka_unit_test(senseless_queries_miss),
        cmocka_unit_test(is_as_precise_at_any_scale),
        cmocka_unit_test(a_budget_ends_a_query),
        cmocka_unit_test(a_huge_triangle_adds_little_work),
        cmocka_unit_test(many_queries_are_answered_along_a_curve),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
