/* Clusters are the components of a graph that is never written: each point joins the sets of the
 * points that it finds. The sets are of slots, which keeps neighbours near in memory. */
#include "graph/sets.h"
#include "neighbours/query.h"

gpuprim_status gpuprim_query_clusters(gpuprim_context *gp,
                                      const gpuprim_query_clusters_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_clusters", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_query query = gp_query_check(call, &(gp_query_args){.grid = desc->grid,
                                                           .tree = desc->tree,
                                                           .queries_are_points = true,
                                                           .work_budget = desc->work_budget});
    gp_query_check_radius(call, desc->radius);
    gp_view labels =
        gp_check_view(call, "out_labels", desc->out_labels, 4, query.count.max, GP_WRITE);
    gp_view count = gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_WRITE | GP_OPTIONAL);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    const gp_point_source *source = &query.source;
    const gp_sets sets = gp_start_sets(call, labels, query.count, source->shape.most);
    query.count = gp_point_source_finite_count(call, source);
    query.order = gp_scratch(call, 1, 4);
    gp_query_run(call, &query,
                 &(gp_pass){
                     .name = "query.clusters",
                     .shader = "neighbours/query_clusters.comp",
                     .buffers = {{"parents", sets.parents, GP_READ_WRITE}},
                     .params = {{"RADIUS", gp_float_bits(desc->radius)}},
                 });
    gp_label_sets(call, &sets, query.count, gp_point_source_indices(call, source), count);
    return gp_end(call);
}
