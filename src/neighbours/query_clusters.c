/* Clusters are the components of a graph that is never stored: each point joins its set with those
 * of its neighbours. The sets hold slots, not indices, which keeps neighbours close in memory. */
#include "graph/sets.h"
#include "neighbours/query.h"

enum {
    BLOCK = 32, /* the slots of a grid's smallest knot */
    KNOT_THREADS = 128
};

/* The pass runs beside the next one. */
static gp_view find_knots(gp_call *call, const gp_query *query, float radius) {
    const gp_count count = query->batch.count;
    gp_view knots = gp_scratch(call, UINT64_C(2) * gp_ceil_div(count.max, BLOCK), 16);
    GP_RUN(call, neighbours_query_clusters_knots, .name = "query.knots", .threads = KNOT_THREADS,
           .tile = KNOT_THREADS * BLOCK, .count = count, .grid = query->source.whole,
           .out_knots = knots, .query_radius = radius);
    gp_skip_barrier(call);
    return knots;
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

    const gp_view knots = desc->grid ? find_knots(call, &query, radius) : (gp_view){0};
    const gp_sets sets = gp_start_sets(call, labels, batch->count);
    batch->count = gp_point_source_finite_count(call, &query.source);
    GP_RUN_BATCH(call, batch, neighbours_query_clusters, .name = "query.clusters", .knots = knots,
                 .BLOCK = BLOCK, .query_radius = radius, .query = query.part,
                 .sets.parents = sets.parents);
    gp_label_sets(call, &sets, batch->count, gp_point_source_indices(call, &query.source), count);
}

GP_OPERATION(gpuprim_query_clusters, gpuprim_query_clusters_desc, query_clusters)
