#include "operations_common.h"

#include <math.h>

enum {
    DENSE_GRID,
    HASHED_GRID,
    PERIODIC_GRID,
    POINT_TREE
};

/* The unit cube, which wraps along two of its axes. */
static void make_periodic(gpuprim_grid_build_desc *build) {
    build->bounds_max[0] = build->bounds_max[1] = build->bounds_max[2] = 1;
    build->periodic[0] = build->periodic[1] = true;
}

static void build_structure(operation *op, uint32_t n, uint32_t structure) {
    gpuprim_view points = test_view(op->env, unit_floats(op, 3 * (size_t)n), n, 12);
    gpuprim_count count = op->options.gpu_counts ? test_gpu_count(op->env, n, n) //
                                                 : (gpuprim_count){.max = n};
    if (structure == POINT_TREE) {
        assert_ok(op->env, gpuprim_point_tree_create(op->gp, &(gpuprim_point_tree_desc){0},
                                                     &op->point_tree));
        gpuprim_point_tree_build_desc build = {op->point_tree, points, count};
        assert_ok(op->env, gpuprim_point_tree_build(op->gp, &build));
    } else {
        gpuprim_grid_desc desc = {.hashed = structure == HASHED_GRID};
        assert_ok(op->env, gpuprim_grid_create(op->gp, &desc, &op->grid));
        gpuprim_grid_build_desc build = {.grid = op->grid, .points = points, .count = count};
        if (structure == PERIODIC_GRID) {
            make_periodic(&build);
        }
        assert_ok(op->env, gpuprim_grid_build(op->gp, &build));
    }
}

/* Rebuilds a smaller structure, so that a failed build has earlier contents to lose. */
CALLER(grid_build)
static void grid_build(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(grid_build, gpuprim_grid_build_desc);
    build_structure(op, 16, structure);
    d->grid = op->grid;
    INPUT(points, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
    NUMBER(bounds_min[0], 0);
    NUMBER(bounds_max[1], 0);
    NUMBER(cell_size, 0);
    NUMBER(points_per_cell, 0);
    if (structure == PERIODIC_GRID) {
        make_periodic(d);
    }
}

CALLER(point_tree_build)
static void point_tree_build(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(point_tree_build, gpuprim_point_tree_build_desc);
    build_structure(op, 16, structure);
    d->tree = op->point_tree;
    INPUT(points, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
}

CALLER(grid_export)
static void grid_export(operation *op, uint32_t n, uint32_t slots) {
    DESCRIBE(grid_export, gpuprim_grid_export_desc);
    build_structure(op, n / 16, DENSE_GRID);
    gpuprim_grid_info info;
    assert_ok(op->env, gpuprim_grid_get_info(op->gp, op->grid, &info));
    d->grid = op->grid;
    NUMBER(slots_per_cell, slots);
    OUTPUT(out_loads, info.cell_count.max, 4);
    OUTPUT(out_indices, info.cell_count.max, 4 * (size_t)slots);
    OUTPUT(out_overflow, 1, 4);
}

#define QUERIES(structure, n)                                                                      \
    build_structure(op, n, structure);                                                             \
    d->grid = op->grid;                                                                            \
    INPUT(queries, unit_floats(op, 3 * (size_t)n + 1), n, 12);                                     \
    COUNT(count, n);                                                                               \
    NUMBER(work_budget, 0)

CALLER(query_knn)
static void knn(operation *op, uint32_t n, uint32_t structure, uint32_t k) {
    DESCRIBE(query_knn, gpuprim_query_knn_desc);
    QUERIES(structure, n);
    d->tree = op->point_tree;
    NUMBER(k, k);
    NUMBER(max_radius, 0);
    OUTPUT(out_indices, n, 4 * (size_t)k);
    OUTPUT(out_distances2, n, 4 * (size_t)k);
}

static void few_nearest(operation *op, uint32_t n, uint32_t structure) {
    knn(op, n, structure, 4);
}

static void many_nearest(operation *op, uint32_t n, uint32_t structure) {
    knn(op, n / 16, structure, 64);
}

CALLER(query_radius)
static void radius(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(query_radius, gpuprim_query_radius_desc);
    QUERIES(structure, n);
    d->tree = op->point_tree;
    NUMBER(radius, cbrtf(0.25f / (float)n)); /* about one point a query */
    NUMBER(capacity, 4 * n);
    OUTPUT(out_offsets, n + 1, 4);
    OUTPUT(out_indices, d->capacity, 4);
    OUTPUT(out_distances2, d->capacity, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

static void own_radii(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(query_radius, gpuprim_query_radius_desc);
    QUERIES(structure, n);
    float *radii2 = unit_floats(op, n);
    for (uint32_t i = 0; i < n; i++) {
        radii2[i] *= powf(0.25f / (float)n, 2.0f / 3);
    }
    INPUT(radii2, radii2, n, 4);
    NUMBER(radius, 0);
    OUTPUT(out_offsets, n + 1, 4);
}

CALLER(query_clusters)
static void clusters(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(query_clusters, gpuprim_query_clusters_desc);
    build_structure(op, n, structure);
    d->grid = op->grid;
    d->tree = op->point_tree;
    NUMBER(radius, cbrtf(0.25f / (float)n));
    NUMBER(work_budget, 0);
    OUTPUT(out_labels, n, 4);
    OUTPUT(out_count, 1, 4);
}

CALLER(query_knn_grid)
static void knn_grid(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(query_knn_grid, gpuprim_query_knn_grid_desc);
    QUERIES(structure, n);
    INPUT(values, unit_floats(op, 4 * (size_t)n), n, 16);
    NUMBER(k, 5);
    NUMBER(max_radius, 0);
    OUTPUT(out_radii2, n, 4);
    OUTPUT(out_counts, n, 4);
    OUTPUT(out_sums, n, 16);
}

const operation_entry neighbour_operations[] = {
    ENTRY(grid_build, DENSE_GRID),
    ENTRY(grid_build, HASHED_GRID),
    ENTRY(grid_build, PERIODIC_GRID),
    ENTRY(grid_export, 24),
    ENTRY(point_tree_build, POINT_TREE),
    ENTRY(few_nearest, DENSE_GRID),
    ENTRY(few_nearest, POINT_TREE),
    ENTRY(few_nearest, PERIODIC_GRID),
    ENTRY(many_nearest, DENSE_GRID),
    ENTRY(many_nearest, POINT_TREE),
    ENTRY(radius, HASHED_GRID),
    ENTRY(radius, POINT_TREE),
    ENTRY(own_radii, PERIODIC_GRID),
    ENTRY(clusters, PERIODIC_GRID),
    ENTRY(clusters, POINT_TREE),
    ENTRY(knn_grid, DENSE_GRID),
    {0},
};
