/* The kNN-grid search of Purcell et al., "Photon mapping on programmable graphics hardware" (2003):
 * shaders/modules/neighbours/walk.glsl has the search. */
#include "neighbours/query.h"

enum {
    VALUE_SIZE = 16,
    MOST_K_OF_LIGHT = 1 << 16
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

/* Only sorted points give a tight sphere. The parts add up their sums within a work group. */
static void share_heavy(gp_call *call, const gp_query *query,
                        gp_neighbours_query_knn_grid_pass pass, gp_view values) {
    const gp_query shared = gp_query_of_heavy(call, query, pass.heavy, (gp_grid_tree_args){0});
    pass.name = "query.knn_grid_heavy";
    pass.batch = shared.batch.part;
    pass.query = shared.part;
    pass.values = values;
    pass.heavy.most_parts = gp_min(pass.heavy.most_parts, gp_device_of(call)->tuning.group_threads);
    gp_share_heavy(call, &pass.pass, &pass.heavy);
}

/* The kernel has too few blocks to write each output itself. */
static void copy_word(gp_call *call, gp_view pairs, uint32_t word, gp_view out, gp_count count) {
    if (out.buffer) {
        pairs.offset += UINT64_C(4) * word;
        pairs.item_size = 4;
        gp_copy(call, pairs, out, count);
    }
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
    gp_neighbours_query_knn_grid_pass pass =
        GP_PASS(neighbours_query_knn_grid, .name = "query.knn_grid", .batch = batch->part,
                .query = query.part, .out_sums = sums, .wanted_k = desc->k, .query_radius = radius,
                .heavy = gp_expect_heavy(call, batch, query.source.shape.most));
    pass.heavy.expected_work = GP_WORK_A_NEIGHBOUR * gp_min(desc->k, MOST_K_OF_LIGHT);
    if (sums.buffer) {
        pass.values = sort_values(call, &query.source, values);
    }
    if (radii.buffer || counts.buffer) {
        pass.out_spheres = gp_scratch(call, batch->count.max, 8);
    }
    gp_run_batch(call, batch, &pass.pass);
    share_heavy(call, &query, pass, sums.buffer ? values : (gp_view){0});
    copy_word(call, pass.out_spheres, 0, radii, batch->count);
    copy_word(call, pass.out_spheres, 1, counts, batch->count);
}

GP_OPERATION(gpuprim_query_knn_grid, gpuprim_query_knn_grid_desc, query_knn_grid)
