/* The kNN-grid search of Purcell et al., "Photon mapping on programmable graphics hardware" (2003):
 * shaders/modules/neighbours/walk.glsl has the search. */
#include "neighbours/query.h"

enum {
    VALUE_SIZE = 16
};

/* A walk reads a value for each point that it accepts, so a copy in slot order soon pays. */
static gp_view sort_values(gp_call *call, const gp_point_source *grid, gp_view values) {
    gp_view sorted = gp_scratch(call, grid->shape.most, VALUE_SIZE);
    if (grid->shape.most > 0) {
        GP_RUN(call, neighbours_query_values, .name = "query.values",
               .count = gp_exactly(grid->shape.most), .grid = grid->whole, .values = values,
               .out_values = sorted);
    }
    return sorted;
}

static void query_knn_grid(gp_call *call, const gpuprim_query_knn_grid_desc *desc) {
    gp_check_structure(call, "grid", desc->grid);
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, NULL));
    float radius = gp_check_distance_limit(call, "max_radius", desc->max_radius);
    if (desc->k == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "k is 0");
    }
    gp_batch *batch = &query.batch;
    gp_view values = gp_check_view(call, "values", desc->values, VALUE_SIZE, query.source.shape.max,
                                   desc->out_sums.buffer ? GP_READ : GP_READ | GP_OPTIONAL);
    gp_view radii = gp_check_each(call, batch, "out_radii2", desc->out_radii2, 4, GP_OUTPUT);
    gp_view counts = gp_check_each(call, batch, "out_counts", desc->out_counts, 4, GP_OUTPUT);
    gp_view sums = gp_check_each(call, batch, "out_sums", desc->out_sums, VALUE_SIZE, GP_OUTPUT);
    gp_require_an_output(call);

    gp_query_order(call, &query);
    gp_view sorted = sums.buffer ? sort_values(call, &query.source, values) : (gp_view){0};
    GP_RUN_BATCH(call, batch, neighbours_query_knn_grid, .name = "query.knn_grid",
                 .sorted_values = sorted, .out_radii2 = radii, .out_counts = counts,
                 .out_sums = sums, .wanted_k = desc->k, .query_radius = radius,
                 .query = query.part);
}

GP_OPERATION(gpuprim_query_knn_grid, gpuprim_query_knn_grid_desc, query_knn_grid)
