/* Connected components by lock-free union-find, after Jaiganesh and Burtscher, "A high-performance
 * connected components implementation for GPUs" (ECL-CC, HPDC 2018). Here an invocation takes an
 * edge, not a vertex, so the degrees do not matter. */
#include "graph/rows.h"
#include "graph/sets.h"

static void join_edges(gp_call *call, const gp_rows *graph, const gp_sets *sets) {
    const uint32_t broken_at = gp_zeroed(call, 1);
    gp_run(call, &(gp_pass){.name = "components.survey",
                            .shader = "graph/components_survey.comp",
                            .count = graph->vertex_count,
                            .buffers = {{"offsets", graph->offsets, GP_READ}},
                            .params = {{"BROKEN_AT", broken_at},
                                       {"MAX_EDGES", graph->edge_count.max},
                                       {"EDGE_LATCH", graph->edge_count.latch}}});
    if (graph->edge_count.max > 0) {
        gp_run(call, &(gp_pass){.name = "components.join",
                                .shader = "graph/components_join.comp",
                                .count = graph->edge_count,
                                .buffers = {{"offsets", graph->offsets, GP_READ},
                                            {"edges", graph->edges, GP_READ},
                                            {"parents", sets->parents, GP_READ_WRITE}},
                                .params = {{"BROKEN_AT", broken_at},
                                           {"MAX_VERTICES", graph->vertex_count.max},
                                           {"VERTEX_LATCH", graph->vertex_count.latch}}});
    }
}

gpuprim_status gpuprim_components(gpuprim_context *gp, const gpuprim_components_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_components", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    const gp_rows graph =
        gp_check_rows(call, desc->offsets, desc->vertex_count, desc->edges, desc->edge_count);
    const gp_count vertices = graph.vertex_count;
    gp_view labels = gp_check_view(call, "out_labels", desc->out_labels, 4, vertices.max, GP_WRITE);
    gp_view count = gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_WRITE | GP_OPTIONAL);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    const gp_sets sets = gp_start_sets(call, labels, vertices, vertices.max);
    if (vertices.max > 0) {
        join_edges(call, &graph, &sets);
    }
    gp_label_sets(call, &sets, vertices, (gp_view){0}, count);
    return gp_end(call);
}
