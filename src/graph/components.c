/* Connected components by lock-free union-find, after Jaiganesh and Burtscher, "A high-performance
 * connected components implementation for GPUs" (ECL-CC, HPDC 2018). Here an invocation takes an
 * edge, not a vertex, so the degrees do not matter. */
#include "graph/rows.h"
#include "graph/sets.h"

static void join_edges(gp_call *call, const gp_rows *graph, const gp_sets *sets) {
    const uint32_t bad_offsets = gp_zeroed(call, 1);
    GP_RUN(call, graph_components_survey, .name = "components.survey", .count = graph->vertex_count,
           .offsets = graph->offsets, .bad_offsets = bad_offsets, .edge_count = graph->edge_count);
    if (graph->edge_count.max > 0) {
        GP_RUN(call, graph_components_join, .name = "components.join", .count = graph->edge_count,
               .offsets = graph->offsets, .edges = graph->edges, .bad_offsets = bad_offsets,
               .vertex_count = graph->vertex_count, .sets.parents = sets->parents);
    }
}

static void components(gp_call *call, const gpuprim_components_desc *desc) {
    const gp_rows graph =
        gp_check_rows(call, desc->offsets, desc->vertex_count, desc->edges, desc->edge_count);
    const gp_count vertices = graph.vertex_count;
    gp_view labels = gp_check_view(call, "out_labels", desc->out_labels, 4, vertices.max, GP_WRITE);
    gp_view count = gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT);

    const gp_sets sets = gp_start_sets(call, labels, vertices);
    if (vertices.max > 0) {
        join_edges(call, &graph, &sets);
    }
    gp_label_sets(call, &sets, vertices, (gp_view){0}, count);
}

GP_OPERATION(gpuprim_components, gpuprim_components_desc, components)
