/* All points within a radius, as a list for each query. */
#include "geometry/lists.h"
#include "neighbours/query.h"

static void query_radius(gp_call *call, const gpuprim_query_radius_desc *desc) {
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, desc->tree));
    gp_batch *batch = &query.batch;
    float radius = gp_check_distance(call, "radius", desc->radius);
    if (desc->radii2.buffer && radius != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "radius and radii2 are both set");
    }
    gp_view radii2 = gp_check_each(call, batch, "radii2", desc->radii2, 4, GP_READ | GP_OPTIONAL);
    gp_lists lists = gp_check_lists(call, batch,
                                    &(gp_list_args){desc->capacity,
                                                    desc->out_offsets,
                                                    desc->out_indices,
                                                    desc->out_count,
                                                    desc->out_total,
                                                    &desc->out_distances2,
                                                    {"query.radius_count", "query.radius_offsets",
                                                     "query.radius_write", "query.radius_heavy"}});

    gp_query_order(call, &query);
    gp_neighbours_query_radius_pass light = GP_PASS(
        neighbours_query_radius, .radii2 = radii2, .query_radius = radius, .query = query.part,
        .batch = batch->part, .heavy = gp_expect_heavy(call, batch, query.source.shape.most));
    gp_begin_lists(call, batch, &lists, GP_LIST_PASS(light));

    const gp_query in_tree = gp_query_of_heavy(
        call, &query, light.heavy, (gp_grid_tree_args){.most_unsorted = GP_MOST_QUERIES_UNSORTED});
    gp_neighbours_query_radius_pass shared = light;
    shared.query = in_tree.part;
    shared.batch = in_tree.batch.part;
    gp_finish_lists(call, batch, &lists, GP_LIST_PASS(light), GP_LIST_PASS(shared));
}

GP_OPERATION(gpuprim_query_radius, gpuprim_query_radius_desc, query_radius)
