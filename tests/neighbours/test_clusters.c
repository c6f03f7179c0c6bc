/* Clusters, on every structure. test_periodic.c has those of periodic grids. */
#include "neighbours.h"

#include <math.h>

#define NONE GPUPRIM_NONE
#define LENGTH(array) (sizeof(array) / sizeof *(array))

static void labels_by_the_lowest_index(void **state) {
    test_env *env = *state;
    point points[] = {{{NAN, 0, 0}}, {{6, 8, 0}},        {{50, 0, 0}}, {{0, 0, 0}},
                      {{3, 4, 0}},   {{0, INFINITY, 0}}, {{50, 0, 0}}};
    FOR_EACH_KIND(kind) {
        structure s =
            structure_build(env, &(structure_desc){.kind = kind, .points = {points, 7, 3}});
        const uint32_t apart[] = {NONE, 1, 2, 3, 4, NONE, 2};
        const uint32_t chained[] = {NONE, 1, 2, 1, 1, NONE, 2};
        const uint32_t all[] = {NONE, 1, 1, 1, 1, NONE, 1};
        assert_memory_equal(expect_clusters(env, &s, &(search){.radius = 0}), apart, sizeof apart);
        assert_memory_equal(expect_clusters(env, &s, &(search){.radius = nextafterf(5, 0)}), apart,
                            sizeof apart);
        assert_memory_equal(expect_clusters(env, &s, &(search){.radius = 5}), chained,
                            sizeof chained);
        assert_memory_equal(expect_clusters(env, &s, &(search){.radius = INFINITY}), all,
                            sizeof all);
        structure_destroy(env, &s);
    }
}

/* Some clouds are empty, or have no finite point. The radii join from a few pairs to all. */
static void agrees_on_random_clouds(void **state) {
    test_env *env = *state;
    static void (*const shapes[])(cloud, rng *) = {cloud_uniform, cloud_clustered,
                                                   cloud_on_lattice};
    rng *r = &env->rng;
    for (uint32_t round = 0; round < 90 * env->effort; round++) {
        const uint32_t count = round < 9 ? round / 3 : rng_below(r, 4u << rng_below(r, 10));
        cloud c = test_cloud(env, count, 1 + rng_below(r, 3));
        shapes[rng_below(r, 3)](c, r);
        c.dimensions = 3;
        for (uint32_t i = 0; i < count && round % 4 == 3; i += 1 + rng_below(r, 9)) {
            c.points[i].at[i % 3] = i % 2 ? NAN : -INFINITY;
        }
        structure_desc desc = {.kind = (structure_kind)(round % STRUCTURE_KINDS),
                               .points = c,
                               .place.spare = round % 5 == 4 ? 600 : 0,
                               .cells.points_per_cell = round % 2 ? 4 : 0.5f};
        structure s = structure_build(env, &desc);
        expect_clusters(env, &s, &(search){.radius = powf(2000, -rng_unit(r))});
        expect_clusters(env, &s, &(search){.radius = (float)rng_below(r, 3) / 8});
        structure_destroy(env, &s);
        test_release(env);
    }
}

static void writes_strided_labels(void **state) {
    test_env *env = *state;
    structure s =
        structure_build(env, &(structure_desc){.points = test_uniform_cloud(env, 900, 3)});
    expect_clusters(env, &s, &(search){.radius = 0.08f, .place = {.offset = 4, .gap = 8}});
    structure_destroy(env, &s);
}

static gpuprim_query_clusters_desc describe(test_env *env, const structure *s, float radius) {
    return (gpuprim_query_clusters_desc){.grid = s->grid,
                                         .tree = s->tree,
                                         .radius = radius,
                                         .out_labels = test_view(env, NULL, s->max, 4),
                                         .out_count = test_view(env, NULL, 1, 4)};
}

/* Knots of 20,000 points among 300 others, which keep clear of them. The second knot is within the
 * radius of the first, and the third just beyond that of the second. Testing the pairs of one knot
 * would take many times the budget. */
static void spends_little_on_knots_in_the_tree(void **state) {
    test_env *env = *state;
    const uint32_t loose = 300;
    const float radius = 0.05f;
    const float sizes[] = {0, 1e-6f, radius / 10};
    for (size_t round = 0; round < LENGTH(sizes); round++) {
        const float size = sizes[round];
        const float starts[] = {0.4f, 0.4f + 0.999f * radius + size / 2,
                                0.4f + 2 * radius + 1.5f * size};
        cloud c = test_uniform_cloud(env, loose + 60000, 3);
        for (uint32_t i = 0; i < c.count; i++) {
            float *at = c.points[i].at;
            if (i < loose) {
                at[1] += at[1] < 0.5f ? -2 * radius : 2 * radius;
            } else {
                c.points[i] = (point){
                    {starts[i % 3] + size * at[0], 0.5f + size * at[1], 0.5f + size * at[2]}};
            }
        }
        structure s = structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = c});
        gpuprim_query_clusters_desc desc = describe(env, &s, radius);
        desc.work_budget = size == 0 ? 1000 : 3000;
        assert_ok(env, gpuprim_query_clusters(env->gp, &desc));
        assert_int_equal(test_take_faults(env), 0);

        uint32_t *expected = test_array(env, c.count, sizeof *expected);
        const sweep others =
            sweep_make((cloud){c.points, loose, 3}, test_array(env, loose, sizeof(sweep_entry)));
        const uint32_t count = sweep_clusters(&others, radius * radius, expected) + 2;
        for (uint32_t i = loose; i < c.count; i++) {
            expected[i] = i % 3 == 2 ? loose + 2 : loose;
        }
        assert_view_equal(env, desc.out_labels, expected, c.count, 4);
        assert_int_equal(test_read_word(env, desc.out_count), count);
        structure_destroy(env, &s);
        test_release(env);
    }
}

/* Clumps of up to about the radius, many of them barely in or out of each other's reach. They crowd
 * the cells, so the call goes on in a tree. */
static void agrees_on_clumps_in_a_grid(void **state) {
    test_env *env = *state;
    rng *r = &env->rng;
    const float radius = 0.15f;
    for (uint32_t round = 0; round < 9 * env->effort; round++) {
        cloud c = test_uniform_cloud(env, 3000 + rng_below(r, 3000), 3);
        point corner = {0};
        float size = 0;
        for (uint32_t i = 0, end = 0; i < c.count; i++) {
            if (i == end) {
                end += 1 + rng_below(r, 512u >> rng_below(r, 8));
                corner = c.points[i];
                size = radius * powf(rng_unit(r), 2) * 0.8f;
            }
            for (uint32_t axis = 0; axis < 3; axis++) {
                c.points[i].at[axis] = corner.at[axis] + size * c.points[i].at[axis];
            }
        }
        structure_desc desc = {.kind = round % 3 == 0 ? HASHED_GRID : DENSE_GRID,
                               .points = c,
                               .place.spare = round % 2 * 600};
        if (round % 3 == 1) {
            desc.cells = (gpuprim_grid_build_desc){.bounds_max = {1, 1, 1}, .periodic = {1, 1, 1}};
        }
        desc.cells.cell_size = 0.1f + 0.4f * rng_unit(r);
        structure s = structure_build(env, &desc);
        expect_clusters(env, &s, &(search){.radius = radius});
        structure_destroy(env, &s);
        test_release(env);
    }
}

/* Testing every pair would take llvmpipe past its limit on loops. The last two points come after
 * the crowd in their cell: one is just within its reach, and one just beyond. */
static void passes_over_a_crowd_in_a_grid(void **state) {
    test_env *env = *state;
    const uint32_t crowd = 70000;
    cloud c = test_uniform_cloud(env, crowd + 2, 3);
    cloud_transform(c, 1e-4f, 0.5f);
    c.points[crowd].at[0] += 0.099f;
    c.points[crowd + 1].at[0] -= 0.101f;
    structure s = structure_build(
        env, &(structure_desc){.points = c, .cells = {.bounds_max = {1, 1, 1}, .cell_size = 1}});
    const gpuprim_query_clusters_desc desc = describe(env, &s, 0.1f);
    assert_ok(env, gpuprim_query_clusters(env->gp, &desc));
    assert_int_equal(test_take_faults(env), 0);
    uint32_t *expected = test_array(env, c.count, sizeof *expected);
    expected[crowd + 1] = crowd + 1;
    assert_view_equal(env, desc.out_labels, expected, c.count, 4);
    structure_destroy(env, &s);
}

/* The figures are SciPy's. In the tree, each point must take under a fifth of the work of testing
 * the 5,107 points at the origin. */
static void finds_the_clusters_of_a_lidar_scan(void **state) {
    test_env *env = *state;
    mesh scan;
    assert_true(mesh_load(test_data_path(env, "lidar_source.ply"), &scan));
    const cloud c = {(point *)scan.positions, scan.vertex_count, 3};
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = c, .cells.cell_size = 0.25f});
        const uint32_t *labels = expect_clusters(
            env, &s, &(search){.radius = 0.25f, .work_budget = kind == POINT_TREE ? 1000 : 0});
        uint32_t *sizes = test_array(env, c.count, sizeof *sizes);
        uint32_t count = 0;
        uint32_t largest = 0;
        for (uint32_t i = 0; i < c.count; i++) {
            count += sizes[labels[i]]++ == 0;
            largest = sizes[labels[i]] > largest ? sizes[labels[i]] : largest;
        }
        assert_int_equal(count, 756);
        assert_int_equal(largest, 50175);
        structure_destroy(env, &s);
    }
    mesh_free(&scan);
}

static void only_splits_clusters_when_the_budget_ends(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 2000, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        const uint32_t *whole = expect_clusters(env, &s, &(search){.radius = 0.06f});
        gpuprim_query_clusters_desc desc = describe(env, &s, 0.06f);
        desc.work_budget = 20;
        assert_ok(env, gpuprim_query_clusters(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_WORK_BUDGET);
        const uint32_t *labels = test_read(env, desc.out_labels, c.count, 4);
        uint32_t count = 0;
        for (uint32_t i = 0; i < c.count; i++) {
            assert_true(labels[i] <= i && labels[labels[i]] == labels[i]);
            assert_int_equal(whole[labels[i]], whole[i]);
            count += labels[i] == i;
        }
        assert_int_equal(test_read_word(env, desc.out_count), count);
        structure_destroy(env, &s);
    }
}

static void is_steady_after_preparing(void **state) {
    test_env fresh = *(test_env *)*state;
    test_env *env = &fresh;
    env->gp = test_context(*state, &env->desc);
    cloud c = test_uniform_cloud(env, 20000, 3);
    structure s = structure_build(env, &(structure_desc){.points = c});
    assert_ok(env, gpuprim_scratch_release(env->gp));
    const gpuprim_query_clusters_desc desc = describe(env, &s, 0.03f);
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_query_clusters(env->gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    assert_int_equal(test_read_word(env, desc.out_labels), TEST_GUARD);

    test_steady_state(env, true);
    assert_ok(env, gpuprim_query_clusters(env->gp, &desc));
    test_steady_state(env, false);
    assert_view_equal(env, desc.out_labels, expect_clusters(env, &s, &(search){.radius = 0.03f}),
                      c.count, 4);
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(env->gp, &info));
    assert_in_range(info.scratch_size, 1, 64 * c.count + (3u << 20));
    structure_destroy(env, &s);
}

static void refuses_bad_arguments(void **state) {
    test_env *env = *state;
    structure s = structure_build(env, &(structure_desc){.points = test_uniform_cloud(env, 99, 3)});
    gpuprim_query_clusters_desc d = describe(env, &s, -1);
    assert_error(env, GPUPRIM_ERROR_VALUE, "radius is -1", gpuprim_query_clusters(env->gp, &d));
    d.radius = NAN;
    assert_error(env, GPUPRIM_ERROR_VALUE, "radius", gpuprim_query_clusters(env->gp, &d));
    d.radius = 1;
    d.out_labels = test_view(env, NULL, 1, 4);
    assert_error(env, GPUPRIM_ERROR_RANGE, "out_labels", gpuprim_query_clusters(env->gp, &d));
    d.out_labels.buffer = 0;
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_labels", gpuprim_query_clusters(env->gp, &d));
    d.grid = NULL;
    assert_error(env, GPUPRIM_ERROR_MISSING, "no grid or tree",
                 gpuprim_query_clusters(env->gp, &d));
    structure_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_by_the_lowest_index),
        cmocka_unit_test(agrees_on_random_clouds),
        cmocka_unit_test(writes_strided_labels),
        cmocka_unit_test(spends_little_on_knots_in_the_tree),
        cmocka_unit_test(agrees_on_clumps_in_a_grid),
        cmocka_unit_test(passes_over_a_crowd_in_a_grid),
        cmocka_unit_test(finds_the_clusters_of_a_lidar_scan),
        cmocka_unit_test(only_splits_clusters_when_the_budget_ends),
        cmocka_unit_test(is_steady_after_preparing),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return test_main_once(argc, argv, tests, LENGTH(tests));
}
