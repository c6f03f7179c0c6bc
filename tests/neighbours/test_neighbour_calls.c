/* The grid and the point tree as objects: errors, rebuilds, prepare mode and steady state. */
#include "neighbours.h"

#include <math.h>

#define MISSING GPUPRIM_ERROR_MISSING
#define VALUE GPUPRIM_ERROR_VALUE

static void refuses_bad_creation(void **state) {
    test_env *env = *state;
    gpuprim_grid *grid = (gpuprim_grid *)env;
    gpuprim_point_tree *tree = (gpuprim_point_tree *)env;
    assert_error(env, VALUE, "dimensions is 4",
                 gpuprim_grid_create(env->gp, &(gpuprim_grid_desc){.dimensions = 4}, &grid));
    assert_error(
        env, VALUE, "dimensions is 9",
        gpuprim_point_tree_create(env->gp, &(gpuprim_point_tree_desc){.dimensions = 9}, &tree));
    assert_null(grid);
    assert_null(tree);
    assert_error(env, MISSING, "out_grid",
                 gpuprim_grid_create(env->gp, &(gpuprim_grid_desc){0}, NULL));
    assert_error(env, MISSING, "out_tree",
                 gpuprim_point_tree_create(env->gp, &(gpuprim_point_tree_desc){0}, NULL));
    assert_int_equal(gpuprim_grid_create(env->gp, NULL, &grid), MISSING);
    assert_int_equal(gpuprim_point_tree_create(NULL, &(gpuprim_point_tree_desc){0}, &tree),
                     MISSING);
    gpuprim_grid_destroy(env->gp, NULL);
    gpuprim_point_tree_destroy(env->gp, NULL);
}

/* The call with a good descriptor, changed by the statements that follow. */
#define assert_refused(function, good, status, message, ...)                                       \
    do {                                                                                           \
        function##_desc d = good;                                                                  \
        __VA_ARGS__;                                                                               \
        assert_error(env, status, message, function(env->gp, &d));                                 \
    } while (0)

static void a_refused_build_keeps_the_old_contents(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 100, 3);
    structure dense = structure_build(env, &(structure_desc){.points = c});
    structure hashed = structure_build(env, &(structure_desc){.kind = HASHED_GRID, .points = c});
    structure tree = structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = c});
    gpuprim_grid_info info;
    assert_ok(env, gpuprim_grid_get_info(env->gp, dense.grid, &info));
    uint32_t too_many = (uint32_t)(env->info.limits.block_size / 16);

    gpuprim_grid_build_desc grid = {
        .grid = dense.grid, .points = test_view(env, NULL, 50, 12), .count.max = 50};
#define REFUSED(...) assert_refused(gpuprim_grid_build, grid, __VA_ARGS__)
    REFUSED(MISSING, "grid is null", d.grid = NULL);
    REFUSED(MISSING, "points", d.points.buffer = 0);
    REFUSED(GPUPRIM_ERROR_RANGE, "points", d.count.max = 5000);
    REFUSED(GPUPRIM_ERROR_ALIGNMENT, "points.offset", d.points.offset = 2);
    REFUSED(GPUPRIM_ERROR_OVERLAP, "points", d.points = info.sorted_points);
    REFUSED(GPUPRIM_ERROR_OVERLAP, "count", d.count = info.finite_count, d.count.max = 50);
    REFUSED(VALUE, "cell_size is -1", d.cell_size = -1);
    REFUSED(VALUE, "cell_size", d.cell_size = NAN);
    REFUSED(VALUE, "cell_size", d.cell_size = INFINITY);
    REFUSED(VALUE, "points_per_cell", d.points_per_cell = -2);
    REFUSED(VALUE, "both", d.cell_size = d.points_per_cell = 1);
    REFUSED(VALUE, "bounds_min[1] is 2", d.bounds_min[1] = 2);
    REFUSED(VALUE, "bounds_max[2]", d.bounds_max[2] = NAN);
    REFUSED(VALUE, "hashed", d.grid = hashed.grid, d.bounds_max[0] = 1);
    REFUSED(VALUE, "1000 cells", d.bounds_max[0] = 1000, d.cell_size = 1);
    REFUSED(GPUPRIM_ERROR_LIMIT, "axis 1", d.bounds_max[1] = 1e9f, d.cell_size = 1);
    REFUSED(GPUPRIM_ERROR_LIMIT, "cells", d.bounds_max[0] = d.bounds_max[1] = 1e6f,
            d.cell_size = 1);
#undef REFUSED

    gpuprim_point_tree_build_desc build = {tree.tree, grid.points, grid.count};
#define REFUSED(...) assert_refused(gpuprim_point_tree_build, build, __VA_ARGS__)
    REFUSED(MISSING, "tree is null", d.tree = NULL);
    REFUSED(VALUE, "points.stride", d.points.stride = 8);
    if (too_many <= 1u << 20) {
        REFUSED(GPUPRIM_ERROR_LIMIT, "point tree", d.count.max = too_many,
                d.points = test_view(env, NULL, too_many, 12));
    }
#undef REFUSED

    structure *all[] = {&dense, &hashed, &tree};
    for (size_t i = 0; i < 3; i++) {
        expect_sorted_points(env, all[i]);
        structure_destroy(env, all[i]);
    }
}

static void refuses_bad_queries(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 10, 3);
    structure s = structure_build(env, &(structure_desc){.points = c});
    structure tree = structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = c});
    gpuprim_grid_info info;
    assert_ok(env, gpuprim_grid_get_info(env->gp, s.grid, &info));
    gpuprim_view queries = test_view(env, c.points, 10, 12);
    gpuprim_view out = test_view(env, NULL, 0, 4); /* its guard bytes have room for 64 words */

    gpuprim_query_knn_desc knn = {
        .grid = s.grid, .queries = queries, .count.max = 10, .k = 4, .out_indices = out};
#define REFUSED(...) assert_refused(gpuprim_query_knn, knn, __VA_ARGS__)
    REFUSED(MISSING, "no grid or tree", d.grid = NULL);
    REFUSED(VALUE, "both set", d.tree = tree.tree);
    REFUSED(MISSING, "queries", d.queries.buffer = 0);
    REFUSED(VALUE, "queries_are_points", d.queries_are_points = true);
    REFUSED(MISSING, "k is 0", d.k = 0);
    REFUSED(VALUE, "k is 257", d.k = 257);
    REFUSED(VALUE, "max_radius", d.max_radius = -1);
    REFUSED(VALUE, "max_radius", d.max_radius = NAN);
    REFUSED(MISSING, "no output", d.out_indices.buffer = 0);
    REFUSED(GPUPRIM_ERROR_RANGE, "out_indices", d.k = 7);
    REFUSED(GPUPRIM_ERROR_OVERLAP, "queries", d.out_indices = queries);
    REFUSED(GPUPRIM_ERROR_OVERLAP, "grid", d.out_indices = info.sorted_points);
    REFUSED(GPUPRIM_ERROR_OVERLAP, "out_distances2", d.out_distances2 = out);
#undef REFUSED

    gpuprim_query_radius_desc radius = {
        .tree = tree.tree, .queries_are_points = true, .capacity = 9, .out_indices = out};
#define REFUSED(...) assert_refused(gpuprim_query_radius, radius, __VA_ARGS__)
    REFUSED(VALUE, "radius is -3", d.radius = -3);
    REFUSED(VALUE, "radius", d.radius = NAN);
    REFUSED(VALUE, "radius and radii2 are both set", d.radius = 1, d.radii2 = queries);
    REFUSED(GPUPRIM_ERROR_OVERLAP, "radii2", d.radii2 = out);
    REFUSED(MISSING, "capacity", d.capacity = 0);
    REFUSED(MISSING, "no output", d.out_indices.buffer = 0);
    REFUSED(GPUPRIM_ERROR_RANGE, "out_indices", d.capacity = 65);
    REFUSED(GPUPRIM_ERROR_RANGE, "out_offsets", d.out_offsets = out, d.out_offsets.offset += 216);
#undef REFUSED

    gpuprim_query_knn_grid_desc sphere = {
        .grid = s.grid, .queries_are_points = true, .k = 4, .out_counts = out};
#define REFUSED(...) assert_refused(gpuprim_query_knn_grid, sphere, __VA_ARGS__)
    REFUSED(MISSING, "grid is null", d.grid = NULL);
    REFUSED(MISSING, "k is 0", d.k = 0);
    REFUSED(MISSING, "no output", d.out_counts.buffer = 0);
    REFUSED(MISSING, "values", d.out_sums = out, d.out_counts.buffer = 0);
#undef REFUSED

    gpuprim_grid_export_desc bins = {.grid = s.grid, .slots_per_cell = 2, .out_indices = out};
#define REFUSED(...) assert_refused(gpuprim_grid_export, bins, __VA_ARGS__)
    REFUSED(MISSING, "grid is null", d.grid = NULL);
    REFUSED(MISSING, "slots_per_cell", d.slots_per_cell = 0);
    REFUSED(MISSING, "no output", d.out_indices.buffer = 0);
    REFUSED(GPUPRIM_ERROR_RANGE, "out_indices", d.slots_per_cell = 100);
    REFUSED(GPUPRIM_ERROR_LIMIT, "out_indices", d.slots_per_cell = 0x40000001);
#undef REFUSED
    structure_destroy(env, &s);
    structure_destroy(env, &tree);
}

static void refuses_an_unbuilt_or_foreign_structure(void **state) {
    test_env *env = *state;
    structure s = {0};
    assert_ok(env, gpuprim_grid_create(env->gp, &(gpuprim_grid_desc){0}, &s.grid));
    assert_ok(env, gpuprim_point_tree_create(env->gp, &(gpuprim_point_tree_desc){0}, &s.tree));
    assert_error(env, GPUPRIM_ERROR_STATE, "not been built",
                 gpuprim_grid_get_info(env->gp, s.grid, &(gpuprim_grid_info){0}));
    assert_error(env, GPUPRIM_ERROR_STATE, "not been built",
                 gpuprim_point_tree_get_info(env->gp, s.tree, &(gpuprim_point_tree_info){0}));

    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_grid_build(env->gp, &(gpuprim_grid_build_desc){.grid = s.grid}));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    gpuprim_query_knn_desc knn = {.grid = s.grid, .queries_are_points = true, .k = 1};
    assert_error(env, GPUPRIM_ERROR_STATE, "not been built", gpuprim_query_knn(env->gp, &knn));

    test_env other = *env;
    other.gp = test_context(env, &env->desc);
    assert_error(&other, GPUPRIM_ERROR_STATE, "another", gpuprim_query_knn(other.gp, &knn));
    structure_destroy(env, &s);
}

typedef struct frame {
    gpuprim_grid_build_desc grid;
    gpuprim_point_tree_build_desc tree;
    gpuprim_view out[3];
} frame;

/* Every operation once, over the first `count` points. */
static void run_frame(test_env *env, frame *f, gpuprim_count count) {
    f->grid.count = f->tree.count = count;
    assert_ok(env, gpuprim_grid_build(env->gp, &f->grid));
    assert_ok(env, gpuprim_point_tree_build(env->gp, &f->tree));
    assert_ok(env,
              gpuprim_grid_export(env->gp, &(gpuprim_grid_export_desc){.grid = f->grid.grid,
                                                                       .slots_per_cell = 999,
                                                                       .out_overflow = f->out[0]}));
    assert_ok(
        env, gpuprim_query_radius(env->gp, &(gpuprim_query_radius_desc){.tree = f->tree.tree,
                                                                        .queries = f->grid.points,
                                                                        .count = count,
                                                                        .capacity = 2 * count.max,
                                                                        .out_indices = f->out[0]}));
    assert_ok(env, gpuprim_query_knn_grid(env->gp,
                                          &(gpuprim_query_knn_grid_desc){.grid = f->grid.grid,
                                                                         .values = f->out[1],
                                                                         .queries_are_points = true,
                                                                         .k = 4,
                                                                         .out_sums = f->out[0]}));
    assert_ok(env, gpuprim_query_knn(env->gp, &(gpuprim_query_knn_desc){.grid = f->grid.grid,
                                                                        .queries = f->grid.points,
                                                                        .count = count,
                                                                        .k = 1,
                                                                        .out_indices = f->out[2]}));
}

static void rebuilds_in_steady_state(void **state) {
    test_env fresh = *(test_env *)*state;
    test_env *env = &fresh;
    env->gp = test_context(*state, &env->desc);
    const uint32_t most = env->software ? 12000 : 100000;
    gpuprim_view points = test_cloud_view(env, test_uniform_cloud(env, most, 3), (placement){0});
    frame f = {.grid.points = points,
               .tree.points = points,
               .out = {test_view(env, NULL, most, 16), test_view(env, NULL, most, 16),
                       test_view(env, NULL, most, 4)}};
    assert_ok(env,
              gpuprim_grid_create(env->gp, &(gpuprim_grid_desc){.name = "dust"}, &f.grid.grid));
    assert_ok(env, gpuprim_point_tree_create(env->gp, &(gpuprim_point_tree_desc){0}, &f.tree.tree));
    gpuprim_count counts[] = {
        {.max = most}, {.max = most / 3}, {.max = 900}, {.max = 1}, test_gpu_count(env, 700, most)};

    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    run_frame(env, &f, counts[0]);
    run_frame(env, &f, counts[4]);
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    assert_int_equal(test_read_word(env, f.out[2]), TEST_GUARD);
    gpuprim_grid_info before, after;
    assert_ok(env, gpuprim_grid_get_info(env->gp, f.grid.grid, &before));

    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        test_steady_state(env, true);
        run_frame(env, &f, counts[i]);
        test_steady_state(env, false);
        uint32_t count = counts[i].buffer ? 700 : counts[i].max;
        const uint32_t *nearest = test_read(env, f.out[2], count, 4);
        for (uint32_t j = 0; j < count; j++) {
            assert_int_equal(nearest[j], j);
        }
        assert_ok(env, gpuprim_grid_get_info(env->gp, f.grid.grid, &after));
        assert_int_equal(after.buffer, before.buffer);
        assert_int_equal(after.cell_starts.offset, before.cell_starts.offset);
    }
    assert_int_equal(test_take_faults(env), 0);
    gpuprim_grid_destroy(env->gp, f.grid.grid);
    gpuprim_point_tree_destroy(env->gp, f.tree.tree);
}

static void keeps_its_points_while_it_prepares_for_more(void **state) {
    test_env *env = *state;
    cloud larger = test_uniform_cloud(env, 3000, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = test_uniform_cloud(env, 200, 3)});
        gpuprim_view points = test_cloud_view(env, larger, (placement){0});
        gpuprim_count count = {.max = larger.count};
        gpuprim_grid_build_desc grid = {.grid = s.grid, .points = points, .count = count};
        gpuprim_point_tree_build_desc tree = {s.tree, points, count};
        for (int preparing = 1; preparing >= 0; preparing--) {
            assert_ok(env, gpuprim_set_prepare_mode(env->gp, preparing));
            assert_ok(env, s.grid ? gpuprim_grid_build(env->gp, &grid)
                                  : gpuprim_point_tree_build(env->gp, &tree));
            assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
            if (!preparing) {
                s.reference = sweep_make(larger, test_array(env, count.max, sizeof(sweep_entry)));
                s.max = count.max;
            }
            expect_sorted_points(env, &s);
            expect_knn(env, &s, &(search){.k = 8, .check_every = 9});
        }
        structure_destroy(env, &s);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_creation),
        cmocka_unit_test(a_refused_build_keeps_the_old_contents),
        cmocka_unit_test(refuses_bad_queries),
        cmocka_unit_test(refuses_an_unbuilt_or_foreign_structure),
        cmocka_unit_test(rebuilds_in_steady_state),
        cmocka_unit_test(keeps_its_points_while_it_prepares_for_more),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
