/* Connected components and breadth-first search. */
#include "soak.h"

static const uint32_t source = 0;

static gpuprim_view offsets_of(soak *s, const graph *g) {
    return uploaded(s, g->offsets, ((size_t)g->vertex_count + 1) * 4);
}

static gpuprim_view edges_of(soak *s, const graph *g) {
    return uploaded(s, g->edges, (size_t)g->edge_count * 4);
}

static void run_components(soak *s, const input *in) {
    const graph *g = &in->graph;
    gpuprim_components_desc desc = {.offsets = offsets_of(s, g),
                                    .vertex_count.max = g->vertex_count,
                                    .edges = edges_of(s, g),
                                    .edge_count.max = g->edge_count};
    desc.out_count = take_output(s, 1);
    desc.out_labels = take_output(s, g->vertex_count);
    called(s, gpuprim_components(s->gp, &desc));
}

static bool are_components(const input *in, const result *r) {
    const uint32_t count = graph_components(&in->graph, r->spare[0]);
    return same_words(r->out[0], &count, 1) &&
           same_words(r->out[1], r->spare[0], in->graph.vertex_count);
}

/* Uses the non-blocking form, with enough rounds to finish. */
static void run_search(soak *s, const input *in) {
    const graph *g = &in->graph;
    gpuprim_bfs_desc desc = {.offsets = offsets_of(s, g),
                             .vertex_count.max = g->vertex_count,
                             .edges = edges_of(s, g),
                             .edge_count.max = g->edge_count,
                             .sources = uploaded(s, &source, sizeof source),
                             .source_count.max = 1,
                             .rounds = in->depth + 1};
    desc.out_depths = take_output(s, g->vertex_count);
    desc.out_parents = take_output(s, g->vertex_count);
    called(s, gpuprim_bfs_advance(s->gp, &desc));
}

static bool is_search(const input *in, const result *r) {
    const graph *g = &in->graph;
    graph_search(g, &source, 1, r->spare[1], r->spare[0]);
    graph_parents(g, r->spare[0], r->spare[1]);
    return same_words(r->out[0], r->spare[0], g->vertex_count) &&
           same_words(r->out[1], r->spare[1], g->vertex_count);
}

const operation graph_operations[] = {{"components", run_components, are_components},
                                      {"breadth-first search", run_search, is_search},
                                      {0}};
