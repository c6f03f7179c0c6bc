/* Breadth-first search with hierarchical frontier queues, after Luo, Wong and Hwu, "An effective
 * GPU implementation of breadth-first search" (DAC 2010). Within a level, invocations share the
 * work by edge, as in Merrill, Garland and Grimshaw, "Scalable GPU graph traversal" (PPoPP 2012).
 *
 * The paper's barrier between work groups spins, and in OpenGL such a spin may never end. Here each
 * round is a dispatch instead. Every round launches the same few groups, which read the frontier's
 * size themselves: that costs less than an indirect dispatch and a pass to prepare it.
 *
 * A round ends on a whole level, so the frontier is always the set of the deepest vertices. A
 * resumed search can therefore rebuild it from the depths, and no state has to outlive a call. */
#include "graph/rows.h"
#include "shaders/graph/bfs_state.h"

enum {
    SWEEP_TILE = 1024,

    /* If an invocation's share of the vertices and edges would exceed this, a round gets more
     * groups, because Mesa 22.3 cuts longer loops short. */
    MAX_WORK_PER_THREAD = 1024,

    /* gpuprim_bfs waits after each batch of rounds, to learn whether the search has ended. */
    FIRST_BATCH = 16,
    LARGEST_BATCH = 256
};

typedef struct search {
    gp_rows graph;
    gp_count source_count;
    gp_view sources, depths, parents, max_depth, done;
} search;

static search check_search(gp_call *call, const gpuprim_bfs_desc *desc) {
    search s = {.graph = gp_check_rows(call, desc->offsets, desc->vertex_count, desc->edges,
                                       desc->edge_count)};
    const uint32_t vertices = s.graph.vertex_count.max;
    s.sources = gp_scratch(call, 0, 4); /* never absent, so resuming needs no other variant */
    if (!desc->resume) {
        s.source_count = gp_check_count(call, "source_count", desc->source_count);
        if (s.source_count.max == 0) {
            gp_fail(call, GPUPRIM_ERROR_MISSING, "source_count.max is 0, and resume is not set");
        }
        s.sources = gp_check_view(call, "sources", desc->sources, 4, s.source_count.max, GP_READ);
    }
    s.depths = gp_check_view(call, "out_depths", desc->out_depths, 4, vertices, GP_READ_WRITE);
    s.parents = gp_check_view(call, "out_parents", desc->out_parents, 4, vertices, GP_OUTPUT);
    s.max_depth = gp_check_view(call, "out_max_depth", desc->out_max_depth, 4, 1, GP_OUTPUT);
    s.done = gp_check_view(call, "out_done", desc->out_done, 4, 1, GP_OUTPUT);
    return s;
}

/* Resuming is a param, not a variant, so that no compile can fail in the middle of a search. */
static void run_search(gp_call *call, const search *s, bool resume, uint32_t rounds) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_rows *graph = &s->graph;
    const gp_view queue = gp_scratch(call, graph->vertex_count.max, 4);
    const gp_graph_bfs_frontier_part frontier = {.GROUP_EDGES = tuning->bfs_group_edges,
                                                 .bfs_state = gp_zeroed(call, STATE_WORDS),
                                                 .vertex_count = graph->vertex_count};
    GP_RUN(call, graph_bfs_survey, .name = "bfs.survey", .tile = SWEEP_TILE,
           .count = graph->vertex_count, .offsets = graph->offsets, .depths = s->depths,
           .parents = s->parents, .resume = resume, .edge_count = graph->edge_count,
           .bfs_frontier = frontier);
    GP_RUN(call, graph_bfs_seed, .name = "bfs.seed", .tile = SWEEP_TILE,
           .count = resume ? graph->vertex_count : s->source_count, .offsets = graph->offsets,
           .sources = s->sources, .depths = s->depths, .queue = queue, .resume = resume,
           .bfs_frontier = frontier);

    const uint64_t work = 4 * (uint64_t)graph->vertex_count.max + graph->edge_count.max;
    const uint32_t groups =
        gp_max(tuning->bfs_groups, (uint32_t)(work / MAX_WORK_PER_THREAD / tuning->bfs_threads));
    for (uint32_t round = 0; round < rounds && gp_ok(call); round++) {
        GP_RUN(call, graph_bfs_round, .name = "bfs.round", .threads = tuning->bfs_threads,
               .tile = 1, .count = gp_exactly(groups), .offsets = graph->offsets,
               .edges = graph->edges, .depths = s->depths, .parents = s->parents, .queue = queue,
               .own_turn = round % 3, .small_levels = tuning->bfs_small_levels,
               .bfs_frontier = frontier);
    }
    GP_RUN(call, graph_bfs_report, .name = "bfs.report", .threads = FRONTIER_WORDS,
           .out_max_depth = s->max_depth, .out_done = s->done, .own_turn = rounds % 3,
           .bfs_frontier = frontier);
}

static void advance(gp_call *call, const gpuprim_bfs_desc *desc) {
    if (desc->rounds == 0 || desc->rounds > GPUPRIM_MAX_BFS_ROUNDS) {
        gp_fail(call, desc->rounds == 0 ? GPUPRIM_ERROR_MISSING : GPUPRIM_ERROR_VALUE,
                "rounds is %u; it must be 1 to %d", desc->rounds, GPUPRIM_MAX_BFS_ROUNDS);
    }
    search s = check_search(call, desc);
    run_search(call, &s, desc->resume, desc->rounds);
}

GP_OPERATION(gpuprim_bfs_advance, gpuprim_bfs_desc, advance)

static gpuprim_status search_batch(gpuprim_context *gp, const gpuprim_bfs_desc *desc,
                                   uint32_t rounds, bool *out_more) {
    gp_call *call = gp_begin_with(gp, "gpuprim_bfs", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (desc->rounds != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "rounds is %u, but this form runs to the end; see gpuprim_bfs_advance",
                desc->rounds);
    }
    search s = check_search(call, desc);
    run_search(call, &s, desc->resume || rounds > FIRST_BATCH, rounds);
    return gp_end_and_wait(call, out_more);
}

gpuprim_status gpuprim_bfs(gpuprim_context *gp, const gpuprim_bfs_desc *desc) {
    gpuprim_status status = GPUPRIM_OK;
    bool more = true;
    for (uint32_t rounds = FIRST_BATCH; more && status == GPUPRIM_OK;
         rounds = gp_min(2 * rounds, LARGEST_BATCH)) {
        status = search_batch(gp, desc, rounds, &more);
    }
    return status;
}
