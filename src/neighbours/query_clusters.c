/* Clusters are the components of a graph that is never stored: each point joins its set with those
 * of its neighbours. The sets hold slots, not indices, which keeps neighbours close in memory. */
#include "graph/sets.h"
#include "neighbours/query.h"

/* A tree can join a crowd at once. Its pass has large groups, so that few are idle. */
static void join_in_tree(gp_call *call, const gp_query *query,
                         gp_neighbours_query_clusters_pass pass) {
    const gp_query tree =
        gp_query_of_heavy(call, query, pass.heavy, (gp_grid_tree_args){.holds_slots = true});
    pass.threads = gp_device_of(call)->tuning.group_threads;
    pass.batch.structure = tree.batch.part.structure;
    pass.query.STRUCTURE = tree.part.STRUCTURE;
    pass.query.tile_leaves = tree.part.tile_leaves;
    pass.heavy.list_room = 0;
    gp_run_batch(call, &tree.batch, &pass.pass);
}

static void query_clusters(gp_call *call, const gpuprim_query_clusters_desc *desc) {
    gp_query query = gp_query_check(call, &(gp_query_args){.grid = desc->grid,
                                                           .tree = desc->tree,
                                                           .queries_are_points = true,
                                                           .work_budget = desc->work_budget});
    gp_batch *batch = &query.batch;
    float radius = gp_check_distance(call, "radius", desc->radius);
    gp_view labels = gp_check_each(call, batch, "out_labels", desc->out_labels, 4, GP_WRITE);
    gp_view count = gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT);
    if (!gp_ok(call)) {
        return;
    }

    const gp_sets sets = gp_start_sets(call, labels, batch->count);
    gp_skip_barrier(call);
    const gp_count finite_count = gp_point_source_finite_count(call, &query.source);
    gp_neighbours_query_clusters_pass pass =
        GP_PASS(neighbours_query_clusters, .name = "query.clusters", .query_radius = radius,
                .query = query.part, .batch = batch->part, .sets.parents = sets.parents,
                .heavy = gp_expect_heavy(call, batch, desc->grid ? batch->count.max : 0));
    gp_run_batch(call, batch, &pass.pass);
    if (gp_may_be_heavy(pass.heavy)) {
        join_in_tree(call, &query, pass);
    }
    gp_label_sets(call, &sets, finite_count, gp_point_source_indices(call, &query.source), count);
}

GP_OPERATION(gpuprim_query_clusters, gpuprim_query_clusters_desc, query_clusters)
