/* Queries that are too long for one invocation, and grids over uneven points. */
#include "neighbours.h"

#include <math.h>

enum {
    POINTS = 5000,
    TOO_LARGE_TO_CUT = 1 << 30 /* a work budget, with which no query is shared */
};

/* Points on the unit sphere. All are about equally far from a query near its centre. */
static cloud shell(test_env *env, uint32_t count) {
    const cloud c = test_cloud(env, count, 3);
    cloud_around_origin(c, &env->rng, 1, 1);
    return c;
}

static cloud near_the_origin(test_env *env, uint32_t count) {
    const cloud c = test_uniform_cloud(env, count, 3);
    cloud_transform(c, 0.002f, -0.001f);
    return c;
}

static cloud two_sites(test_env *env) {
    const cloud c = test_uniform_cloud(env, POINTS, 3);
    cloud_transform((cloud){c.points, POINTS / 2, 3}, 1, 1000);
    c.points[7].at[1] = NAN;
    return c;
}

/* The squared radii are mostly small. Some hold a share of the unit cube, and some all of it. */
static const float *mixed_radii2(test_env *env, uint32_t count) {
    float *radii2 = test_array(env, count, sizeof *radii2);
    for (uint32_t i = 0; i < count; i++) {
        radii2[i] = i % 100 == 9 ? rng_unit(&env->rng) : 0.002f;
    }
    radii2[count / 2] = 4;
    radii2[count - 1] = INFINITY;
    return radii2;
}

/* Mesa 22 would cut one invocation short. */
static void one_radius_holds_all_of_a_large_cloud(void **state) {
    test_env *env = *state;
    const cloud c = test_uniform_cloud(env, 70001, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        const search q = {.queries = test_uniform_cloud(env, 1, 3), .radius = 2};
        assert_int_equal(expect_radius(env, &s, &q), c.count);
        structure_destroy(env, &s);
    }
}

static void heavy_lists_lie_among_light_ones(void **state) {
    test_env *env = *state;
    const cloud c = test_uniform_cloud(env, POINTS, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        expect_radius(env, &s, &(search){.radii2 = mixed_radii2(env, POINTS)});
        expect_radius(env, &s, &(search){.radii2 = mixed_radii2(env, POINTS), .skip_self = true});
        structure_destroy(env, &s);
    }
}

/* The more queries there are, the fewer invocations each gets. The most get no help at first. */
static void every_query_is_heavy(void **state) {
    test_env *env = *state;
    static const uint32_t counts[] = {3, 300, 3000, 8300};
    structure s =
        structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = shell(env, 1500)});
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        search q = {.queries = near_the_origin(env, counts[i]), .k = 8, .check_every = 7};
        expect_knn(env, &s, &q);
        q.radius = 0.9995f;
        assert_true(expect_radius(env, &s, &q) > 0);
    }
    structure_destroy(env, &s);
}

static void parts_merge_lists_of_several_rounds(void **state) {
    test_env *env = *state;
    structure s =
        structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = shell(env, 9000)});
    expect_knn(env, &s, &(search){.queries = near_the_origin(env, 5), .k = 40});
    expect_knn(env, &s, &(search){.queries = near_the_origin(env, 5), .k = 40, .radius = 0.999f});
    structure_destroy(env, &s);
}

static const uint32_t *list_all(test_env *env, const structure *s, gpuprim_view radii2,
                                uint32_t capacity, uint32_t work_budget) {
    const gpuprim_query_radius_desc desc = {.grid = s->grid,
                                            .tree = s->tree,
                                            .queries_are_points = true,
                                            .radii2 = radii2,
                                            .work_budget = work_budget,
                                            .capacity = capacity,
                                            .out_indices = test_view(env, NULL, capacity + 1, 4)};
    assert_ok(env, gpuprim_query_radius(env->gp, &desc));
    const uint32_t *indices = test_read(env, desc.out_indices, capacity + 1, 4);
    assert_int_equal(indices[capacity], TEST_GUARD);
    return indices;
}

/* A full output keeps the first results. In a tree, the order is also that of one invocation. */
static void the_order_depends_only_on_the_input(void **state) {
    test_env *env = *state;
    const cloud c = test_uniform_cloud(env, POINTS, 3);
    const float *radii2 = mixed_radii2(env, POINTS);
    const gpuprim_view view = test_view(env, radii2, POINTS, 4);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        const uint32_t total = expect_radius(env, &s, &(search){.radii2 = radii2});
        const uint32_t *whole = list_all(env, &s, view, total, 0);
        assert_memory_equal(list_all(env, &s, view, total, s.tree ? TOO_LARGE_TO_CUT : 0), whole,
                            total * sizeof *whole);
        assert_int_equal(test_take_faults(env), 0);

        const uint32_t room = total - POINTS / 2;
        assert_memory_equal(list_all(env, &s, view, room, 0), whole, room * sizeof *whole);
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
        structure_destroy(env, &s);
    }
}

static void a_grid_answers_in_crowded_cells(void **state) {
    test_env *env = *state;
    const cloud parked = test_uniform_cloud(env, POINTS, 3);
    cloud_transform((cloud){parked.points, POINTS / 2, 3}, 0, -1e6f);
    const cloud clouds[] = {two_sites(env), parked};
    for (size_t i = 0; i < 2; i++) {
        const structure_desc desc = {
            .kind = i ? HASHED_GRID : DENSE_GRID, .points = clouds[i], .place.spare = 99};
        structure s = structure_build(env, &desc);
        expect_knn(env, &s, &(search){.k = 8, .skip_self = true});
        expect_knn(env, &s, &(search){.queries = two_sites(env), .k = 8, .place.spare = 9});
        expect_radius(env, &s, &(search){.queries = two_sites(env), .radius = 0.1f});
        expect_clusters(env, &s, &(search){.radius = 0.06f});
        const double mean = expect_knn_grid(env, &s, &(search){.k = 20, .check_every = 3});
        assert_true(i == 1 ||
                    mean < POINTS / 10.0); /* a crowded cell's sphere would hold most of it */
        structure_destroy(env, &s);
    }
}

/* The points fill a tenth of the height, so from above the nearest are across the boundary. */
static void a_periodic_grid_answers_from_a_vacuum(void **state) {
    test_env *env = *state;
    const cloud c = test_uniform_cloud(env, POINTS, 3);
    for (uint32_t i = 0; i < c.count; i++) {
        c.points[i].at[2] *= 0.1f;
    }
    structure s =
        structure_build(env, &(structure_desc){.points = c,
                                               .max_cells = 1 << 15,
                                               .cells = {.bounds_max = {1, 1, 1},
                                                         .cell_size = 1.0f / 32,
                                                         .periodic = {true, false, true}}});
    for (uint32_t count = 20; count < 1000; count *= 40) {
        search q = {.queries = test_uniform_cloud(env, count, 3), .k = 8};
        cloud_transform(q.queries, 1.5f, -0.25f);
        expect_knn(env, &s, &q);
        expect_knn_grid(env, &s, &q);
        q.radius = 0.55f;
        expect_radius(env, &s, &q);
    }
    structure_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_radius_holds_all_of_a_large_cloud),
        cmocka_unit_test(heavy_lists_lie_among_light_ones),
        cmocka_unit_test(every_query_is_heavy),
        cmocka_unit_test(parts_merge_lists_of_several_rounds),
        cmocka_unit_test(the_order_depends_only_on_the_input),
        cmocka_unit_test(a_grid_answers_in_crowded_cells),
        cmocka_unit_test(a_periodic_grid_answers_from_a_vacuum),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
