/* The point tree's build, and uneven clouds. A work budget bounds how much a query may visit. */
#include "neighbours.h"

#include <math.h>

static structure build_tree(test_env *env, cloud c, uint32_t spare) {
    structure s = structure_build(
        env, &(structure_desc){.kind = POINT_TREE, .points = c, .place.spare = spare});
    expect_sorted_points(env, &s);
    return s;
}

/* A tile is 1,024, 2,048 or 4,096 points, depending on the GPU. */
static void builds_at_the_edges_of_tiles(void **state) {
    test_env *env = *state;
    for (uint32_t tile = 1024; tile <= 8192; tile *= 2) {
        for (uint32_t count = tile - 1; count <= tile + 1; count++) {
            cloud c = test_cloud(env, count, 3);
            cloud_clustered(c, &env->rng);
            for (uint32_t i = 0; count % 3 == 0 && i < count; i += 5) {
                c.points[i].at[i % 3] = NAN;
            }
            structure s = build_tree(env, c, count % 2 ? 0 : 3 * tile);
            expect_knn(env, &s, &(search){.k = 8, .work_budget = 1500, .check_every = 7});
            structure_destroy(env, &s);
        }
    }
}

static void builds_from_nothing_finite(void **state) {
    test_env *env = *state;
    cloud c = test_cloud(env, 5000, 3);
    for (uint32_t i = 0; i < c.count; i++) {
        c.points[i].at[1] = -INFINITY;
    }
    for (uint32_t count = 0; count <= c.count; count += c.count) {
        structure s = build_tree(env, (cloud){c.points, count, 3}, 100);
        search q = {.queries = test_uniform_cloud(env, 3, 3), .k = 8};
        assert_true(expect_knn(env, &s, &q)[0] == INFINITY);
        structure_destroy(env, &s);
    }
}

static void stays_logarithmic_among_duplicates(void **state) {
    test_env *env = *state;
    cloud c = test_cloud(env, 200000, 3);
    for (uint32_t i = 0; i < c.count; i += 2) {
        c.points[i] = (point){{1, 2, 3}};
    }
    structure s = build_tree(env, c, 0);
    point queries[] = {{{0, 0, 0}}, {{1, 2, 3}}, {{0.5f, 1, 1.5f}}, {{-40, 7, 1}}, {{1e30f, 0, 0}}};
    expect_knn(env, &s, &(search){.queries = {queries, 5, 3}, .k = 8, .work_budget = 100});
    structure_destroy(env, &s);
}

static void stays_logarithmic_outside_the_cloud(void **state) {
    test_env *env = *state;
    structure s = build_tree(env, test_uniform_cloud(env, 50000, 3), 0);
    for (float distance = 10; distance < 2e7f; distance *= 100) {
        cloud queries = test_uniform_cloud(env, 50, 3);
        cloud_transform(queries, 2 * distance, -distance);
        expect_knn(env, &s, &(search){.queries = queries, .k = 8, .work_budget = 1200});
    }
    structure_destroy(env, &s);
}

static void is_not_spoilt_by_an_outlier(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 20000, 3);
    c.points[1234].at[2] = 1e20f;
    structure s = build_tree(env, c, 0);
    expect_knn(env, &s, &(search){.k = 8, .work_budget = 600, .check_every = 617});
    structure_destroy(env, &s);
}

static void builds_a_large_tree(void **state) {
    test_env *env = *state;
    if (env->software && env->effort == 1) {
        skip_because("a software renderer runs this with GPUPRIM_TEST_EFFORT=2");
    }
    test_env large = test_env_with_limits(env, 0, 65535);
    cloud c = test_cloud(env, 1001000, 3);
    cloud_clustered(c, &env->rng);
    structure s = build_tree(&large, c, 1);
    gpuprim_point_tree_info info;
    assert_ok(&large, gpuprim_point_tree_get_info(large.gp, s.tree, &info));
    assert_true(info.size <= 23 * (size_t)c.count + 2048);
    expect_knn(&large, &s, &(search){.k = 8, .check_every = 499});
    structure_destroy(&large, &s);
}

/* ---- A LiDAR scan ---- */

/* The distances to the k-th nearest, the point itself included, summed by SciPy in double. */
static const struct {
    uint32_t k;
    double sum;
} scan_sums[] = {{8, 6329.601}, {16, 10879.480}, {64, 25575.102}};

static void expect_scan_sums(test_env *strict, structure_desc desc) {
    mesh scan;
    assert_true(mesh_load(test_data_path(strict, "lidar_source.ply"), &scan));
    test_env large = test_env_with_limits(strict, 0, 65535); /* k = 64 needs over 16 MiB */
    test_env *env = &large;
    desc.points = (cloud){(point *)scan.positions, scan.vertex_count, 3};
    structure s = structure_build(env, &desc);
    uint32_t compared = 0;
    for (size_t i = 0; i < sizeof scan_sums / sizeof *scan_sums; i++) {
        uint32_t k = scan_sums[i].k;
        gpuprim_query_knn_desc query = {.grid = s.grid,
                                        .tree = s.tree,
                                        .queries_are_points = true,
                                        .k = k,
                                        .out_distances2 = test_view(env, NULL, s.max, 4 * k)};
        assert_ok(env, gpuprim_query_knn(env->gp, &query));
        uint32_t faults = test_take_faults(env);
        if (s.grid && env->loop_limit && faults == GPUPRIM_FAULT_LOOP_CUT) {
            print_message("k = %u: this driver cut a loop short, and the fault says so\n", k);
            continue;
        }
        assert_int_equal(faults, 0);
        const float *distances2 = test_read(env, query.out_distances2, s.max, 4 * k);
        double sum = 0;
        for (size_t row = 0; row < s.max; row++) {
            sum += sqrt(distances2[row * k + k - 1]);
        }
        assert_true(fabs(sum - scan_sums[i].sum) < 0.002);
        compared++;
    }
    structure_destroy(env, &s);
    mesh_free(&scan);
    if (compared == 0) {
        skip_because("this Mesa cut a loop short for every k");
    }
}

static void tree_gives_the_sums_of_a_scan(void **state) {
    expect_scan_sums(*state, (structure_desc){.kind = POINT_TREE});
}

static void grid_gives_the_sums_of_a_scan(void **state) {
    expect_scan_sums(*state, (structure_desc){.cells.points_per_cell = 0.5f});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builds_at_the_edges_of_tiles),
        cmocka_unit_test(builds_from_nothing_finite),
        cmocka_unit_test(stays_logarithmic_among_duplicates),
        cmocka_unit_test(stays_logarithmic_outside_the_cloud),
        cmocka_unit_test(is_not_spoilt_by_an_outlier),
        cmocka_unit_test(builds_a_large_tree),
        cmocka_unit_test(tree_gives_the_sums_of_a_scan),
        cmocka_unit_test(grid_gives_the_sums_of_a_scan),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
