/* Connected components by lock-free union-find. As in Sutton, Ben-Nun and Barak's Afforest
 * ("Optimizing parallel graph connectivity computation via subgraph sampling", IPDPS 2018), a
 * sample of the edges is joined first, which mostly leaves one giant set.
 *
 * Afforest then skips the giant's vertices. Here an edge may be listed from one end only, so every
 * edge is still read, but it is skipped if a bit for each end says that both are in the giant. */
#include "graph/rows.h"
#include "graph/sets.h"

/* The vertices or edges that an invocation takes. */
enum {
    NEAR_ROWS = 4,
    GIANT_ROWS = 4,
    EDGE_ROWS = 4
};

static gp_sets join_edges(gp_call *call, const gp_rows *graph, gp_view labels) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_count vertices = graph->vertex_count, edges = graph->edge_count;
    const uint32_t near_tile = NEAR_ROWS * tuning->components_threads;
    const uint32_t edge_tile = EDGE_ROWS * tuning->group_threads;
    const gp_view parents = gp_scratch(call, vertices.max, 4);
    const gp_view outsiders = gp_scratch(call, vertices.max / 32 + 2, 4);
    const gp_view tile_owners = gp_scratch(call, edges.max / edge_tile + 2, 4);
    const uint32_t bad_offsets = gp_zeroed(call, 1);
    const gp_graph_components_samples_part samples = {.offsets = graph->offsets,
                                                      .edges = graph->edges,
                                                      .NEAR_VERTICES = near_tile,
                                                      .edge_count = edges};

    GP_RUN(call, graph_components_near, .name = "components.near",
           .threads = tuning->components_threads, .tile = near_tile, .count = vertices,
           .out_parents = parents, .labels = labels, .bad_offsets = bad_offsets,
           .components_samples = samples);
    GP_RUN(call, graph_components_far, .name = "components.far", .count = vertices,
           .tile_owners = tile_owners, .EDGE_TILE = edge_tile, .components_samples = samples,
           .components_sets.parents = parents);
    GP_RUN(call, graph_components_giant, .name = "components.giant",
           .tile = GIANT_ROWS * tuning->group_threads, .count = vertices, .offsets = graph->offsets,
           .edges = graph->edges, .edge_count = edges, .bad_offsets = bad_offsets,
           .components_outsiders.outsiders = outsiders, .parents = parents);
    GP_RUN(call, graph_components_rest, .name = "components.rest", .tile = edge_tile,
           .count = edges, .offsets = graph->offsets, .edges = graph->edges,
           .tile_owners = tile_owners, .vertex_count = vertices,
           .components_outsiders.outsiders = outsiders, .components_sets.parents = parents);
    return (gp_sets){parents, labels};
}

static void components(gp_call *call, const gpuprim_components_desc *desc) {
    const gp_rows graph =
        gp_check_rows(call, desc->offsets, desc->vertex_count, desc->edges, desc->edge_count);
    const gp_count vertices = graph.vertex_count;
    gp_view labels = gp_check_view(call, "out_labels", desc->out_labels, 4, vertices.max, GP_WRITE);
    gp_view count = gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT);

    const gp_sets sets = join_edges(call, &graph, labels);
    gp_label_sets(call, &sets, vertices, (gp_view){0}, count);
}

GP_OPERATION(gpuprim_components, gpuprim_components_desc, components)
