/* Breadth-first search: at once, in steps, and left unfinished. And components. */
#include "graphs.h"
#include "operations.h"
#include "structures.h"

#include <math.h>

enum {
    MOST_SOURCES = 40,
    MOST_ROUNDS = 200 /* a deeper search is left to the blocking form */
};

typedef struct search {
    gpuprim_bfs_desc desc;
    array depths, parents, max_depth, done;
    uint32_t vertex_count;

    /* The results of the complete search. */
    uint32_t *true_depths, *true_parents;
    uint32_t deepest;

    uint32_t rounds; /* so far */
} search;

/* With room after the data, so that the count can be on the GPU. */
static array padded_input(sequence *s, const char *field, const uint32_t *words, uint32_t count) {
    const uint32_t items = count + (one_in(s, 2) ? 0 : below(s, 100));
    return input_from(s, field, 1, items,
                      memcpy(borrow_words(s, items), words, count * sizeof *words));
}

static neighbour_graph upload_graph(sequence *s) {
    const uint32_t size = greatest(some_size(s, most_items(s, 1) / 4), 1);
    graph g;
    if (one_in(s, 3)) {
        const uint32_t side = 1 + below(s, (uint32_t)sqrtf((float)size));
        const uint32_t layers = 1 + below(s, least(size / side / side, 8));
        g = graph_lattice(side, least(size / side / layers, 1000), layers);
    } else {
        const uint32_t edges = below(s, 4 * size);
        g = graph_random(&s->random, size, edges, 1 + below(s, 4));
    }
    if (g.edge_count > 0 && may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE)) {
        g.edges[below(s, g.edge_count)] = g.vertex_count;
    }
    neighbour_graph uploaded = {.vertex_count = g.vertex_count, .edge_count = g.edge_count};
    uploaded.offsets = padded_input(s, "offsets", g.offsets, g.vertex_count + 1);
    uploaded.edges = padded_input(s, "edges", g.edges, g.edge_count);
    graph_free(&g);
    return uploaded;
}

static neighbour_graph choose_graph(sequence *s) {
    const bool queried = variant(s, "graph from a query", 2) == 0 && one_in(s, 2);
    return queried ? query_neighbour_graph(s) : upload_graph(s);
}

static graph load_graph(sequence *s, neighbour_graph in) {
    return (graph){in.vertex_count, in.edge_count, load(s, in.offsets, in.vertex_count + 1),
                   load(s, in.edges, in.edge_count)};
}

static bool names_no_vertex(const graph *g, const uint32_t *vertices, uint32_t count) {
    return !words_below(&g->vertex_count).accepts(vertices, count, &g->vertex_count);
}

/* Whether the whole search meets a source or an edge that names no vertex. */
static bool strays(const graph *g, const uint32_t *depths, const uint32_t *sources,
                   uint32_t source_count) {
    bool found = names_no_vertex(g, sources, source_count);
    for (uint32_t v = 0; v < g->vertex_count && !found; v++) {
        found = depths[v] != GPUPRIM_NONE &&
                names_no_vertex(g, g->edges + g->offsets[v], g->offsets[v + 1] - g->offsets[v]);
    }
    return found;
}

/* An unfinished search has whole levels, at least one a round, and nothing deeper. */
static uint32_t judge_levels(sequence *s, const void *evidence) {
    const search *e = evidence;
    const uint32_t *depths = load(s, e->depths, e->vertex_count);
    const uint32_t *parents = load(s, e->parents, e->vertex_count);
    uint32_t level = e->rounds;
    for (uint32_t v = 0; v < e->vertex_count; v++) {
        level = greatest(level, depths[v] != GPUPRIM_NONE ? depths[v] : 0);
    }
    for (uint32_t v = 0; v < e->vertex_count; v++) {
        const bool reached = e->true_depths[v] <= level;
        if (depths[v] != (reached ? e->true_depths[v] : GPUPRIM_NONE) ||
            (parents && parents[v] != (reached ? e->true_parents[v] : GPUPRIM_NONE))) {
            return v;
        }
    }
    const uint32_t *max_depth = load(s, e->max_depth, 1);
    const uint32_t *done = load(s, e->done, 1);
    const bool summed_up = (!max_depth || *max_depth == level) &&
                           (!done || *done == 0 || (*done == 1 && level == e->deepest));
    return summed_up ? GPUPRIM_NONE : 0;
}

static void advance(sequence *s, search *e, uint32_t rounds) {
    e->desc.rounds = rounds;
    note(s, "rounds=%u resume=%d", rounds, e->desc.resume);
    RUN_SURELY(s, gpuprim_bfs_advance, &e->desc);
    e->desc.rounds = 0;
    e->desc.resume = true;
    e->rounds += rounds;
}

/* Takes the arguments and searches on the CPU. Returns whether the search met a bad index. */
static bool set_up(sequence *s, search *e) {
    const neighbour_graph in = choose_graph(s);
    const uint32_t max = in.offsets.items - 1;
    const uint32_t bound =
        greatest(in.vertex_count + (may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE) ? 2 : 0), 1);
    const array sources = input_of(s, "sources", 1, 1 + below(s, one_in(s, 2) ? 2 : MOST_SOURCES),
                                   words_below(&bound));
    const counted source_count = count_up_to(s, "source_count", sources.items);
    e->desc.offsets = view_of(in.offsets);
    e->desc.vertex_count = count_of(s, "vertex_count", in.vertex_count, max).count;
    e->desc.edges = view_of(in.edges);
    e->desc.edge_count = count_of(s, "edge_count", in.edge_count, in.edges.items).count;
    e->desc.sources = view_of(sources);
    e->desc.source_count = source_count.count;
    e->depths = output(s, "out_depths", 1, max);
    e->parents = optional_output(s, "out_parents", 1, max);
    e->max_depth = optional_word(s, "out_max_depth");
    e->done = optional_word(s, "out_done");
    e->desc.out_depths = view_of(e->depths);
    e->desc.out_parents = view_of(e->parents);
    e->desc.out_max_depth = view_of(e->max_depth);
    e->desc.out_done = view_of(e->done);

    const graph g = load_graph(s, in);
    const uint32_t *starts = load(s, sources, source_count.value);
    e->vertex_count = g.vertex_count;
    e->true_depths = borrow_words(s, g.vertex_count);
    e->true_parents = borrow_words(s, g.vertex_count);
    e->deepest = graph_search(&g, starts, source_count.value, borrow_words(s, g.vertex_count),
                              e->true_depths);
    graph_parents(&g, e->true_depths, e->true_parents);
    return strays(&g, e->true_depths, starts, source_count.value);
}

void run_bfs(sequence *s) {
    search e = {0};
    const bool faulty = set_up(s, &e);
    for (uint32_t steps = below(s, 3); steps > 0; steps--) {
        advance(s, &e, 1 + below(s, 3));
    }
    /* A round's reach is unspecified, so the model cannot tell whether it meets a bad edge. */
    if (e.rounds > 0 && e.rounds <= e.deepest && !faulty && one_in(s, 3)) {
        leave_open(s, e.depths, e.vertex_count);
        leave_open(s, e.parents, e.vertex_count);
        leave_open(s, e.max_depth, 1);
        leave_open(s, e.done, 1);
        judge_later(s, e.depths, judge_levels, &e, sizeof e);
        return;
    }
    if (e.deepest < MOST_ROUNDS && !one_in(s, 3)) {
        advance(s, &e, e.deepest + 1 - least(e.rounds, e.deepest));
    } else {
        note(s, "resume=%d", e.desc.resume);
        RUN_SURELY(s, gpuprim_bfs, &e.desc);
    }
    s->faults |= faulty ? GPUPRIM_FAULT_INDEX_RANGE : 0;
    store(s, e.parents, e.vertex_count, e.true_parents);
    store(s, e.depths, e.vertex_count, e.true_depths);
    store_word(s, e.done, 1);
    store_word(s, e.max_depth, e.deepest);
}

/* ---- Components ---- */

void run_components(sequence *s) {
    const neighbour_graph in = choose_graph(s);
    const uint32_t max = in.offsets.items - 1;
    gpuprim_components_desc desc = {.offsets = view_of(in.offsets), .edges = view_of(in.edges)};
    desc.vertex_count = count_of(s, "vertex_count", in.vertex_count, max).count;
    desc.edge_count = count_of(s, "edge_count", in.edge_count, in.edges.items).count;
    const array out_labels = output(s, "out_labels", 1, max);
    const array out_count = optional_word(s, "out_count");
    desc.out_labels = view_of(out_labels);
    desc.out_count = view_of(out_count);
    const graph g = load_graph(s, in);
    s->call_faults |= names_no_vertex(&g, g.edges, g.edge_count) ? GPUPRIM_FAULT_INDEX_RANGE : 0;
    if (!RUN(s, gpuprim_components, &desc)) {
        return;
    }
    uint32_t *labels = borrow_words(s, g.vertex_count);
    const uint32_t components = graph_components(&g, labels);
    store(s, out_labels, g.vertex_count, labels);
    store_word(s, out_count, components);
}
