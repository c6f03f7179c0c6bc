/* Breadth-first search with hierarchical frontier queues, after Luo, Wong and Hwu, "An effective
 * GPU implementation of breadth-first search" (DAC 2010).
 *
 * Their barrier between work groups spins, which OpenGL does not promise to end. Here the boundary
 * between two dispatches is that barrier. Every round launches the same few groups, which read the
 * frontier's size themselves: that costs less than an indirect dispatch and a pass to prepare it.
 *
 * A round ends on a whole level, so the frontier is always the set of the deepest vertices. A call
 * can therefore rebuild it from the depths, and nothing has to outlive the call. */
#include "graph/rows.h"
#include "shaders/graph/bfs_state.h"

enum {
    SWEEP_TILE = 1024,
    HUB_EDGES_PER_THREAD = 4,

    /* A round gets more groups before an invocation's share of the vertices and edges passes this:
     * Mesa 22.3 cuts longer loops short. */
    MAX_WORK_PER_THREAD = 1024,

    /* The blocking form asks whether the search has ended after each batch of rounds. */
    FIRST_BATCH = 16,
    LARGEST_BATCH = 256
};

typedef struct search {
    gp_rows graph;
    gp_count source_count;
    gp_view sources, depths, parents, max_depth, done;
    gp_view queue;
    uint32_t state;
} search;

static search check_search(gp_call *call, const gpuprim_bfs_desc *desc) {
    search s = {.graph = gp_check_rows(call, desc->offsets, desc->vertex_count, desc->edges,
                                       desc->edge_count)};
    const uint32_t vertices = s.graph.vertex_count.max;
    if (!desc->resume) {
        s.source_count = gp_check_count(call, "source_count", desc->source_count);
        if (s.source_count.max == 0) {
            gp_fail(call, GPUPRIM_ERROR_MISSING, "source_count.max is 0, and resume is not set");
        }
        s.sources = gp_check_view(call, "sources", desc->sources, 4, s.source_count.max, GP_READ);
    }
    const unsigned optional = GP_WRITE | GP_OPTIONAL;
    s.depths = gp_check_view(call, "out_depths", desc->out_depths, 4, vertices, GP_READ_WRITE);
    s.parents = gp_check_view(call, "out_parents", desc->out_parents, 4, vertices, optional);
    s.max_depth = gp_check_view(call, "out_max_depth", desc->out_max_depth, 4, 1, optional);
    s.done = gp_check_view(call, "out_done", desc->out_done, 4, 1, optional);
    return s;
}

/* Runs a pass, with what bfs_frontier.glsl needs from every one. */
static void run(gp_call *call, const search *s, gp_pass pass) {
    const uint32_t threads = gp_device_of(call)->tuning.bfs_threads;
    gp_add_define(&pass, "HUB_EDGES", HUB_EDGES_PER_THREAD * threads);
    gp_add_param(&pass, "STATE", s->state);
    gp_add_param(&pass, "MAX_VERTICES", s->graph.vertex_count.max);
    gp_add_param(&pass, "VERTEX_LATCH", s->graph.vertex_count.latch);
    gp_run(call, &pass);
}

/* Resuming is a parameter, not a variant, so that no compile can fail in the middle of a search. */
static void run_start(gp_call *call, const search *s, bool resume) {
    run(call, s,
        (gp_pass){.name = "bfs.survey",
                  .shader = "graph/bfs_survey.comp",
                  .tile = SWEEP_TILE,
                  .count = s->graph.vertex_count,
                  .buffers = {{"offsets", s->graph.offsets, GP_READ},
                              {"depths", s->depths, GP_READ_WRITE},
                              {"parents", s->parents, GP_WRITE}},
                  .params = {{"RESUME", resume},
                             {"MAX_EDGES", s->graph.edge_count.max},
                             {"EDGE_LATCH", s->graph.edge_count.latch}}});
    run(call, s,
        (gp_pass){.name = "bfs.seed",
                  .shader = "graph/bfs_seed.comp",
                  .tile = SWEEP_TILE,
                  .count = resume ? s->graph.vertex_count : s->source_count,
                  .buffers = {{"offsets", s->graph.offsets, GP_READ},
                              {"sources", s->sources, GP_READ},
                              {"depths", s->depths, GP_READ_WRITE},
                              {"queue", s->queue, GP_WRITE}},
                  .params = {{"RESUME", resume}}});
}

static void run_round(gp_call *call, const search *s, uint32_t turn) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint64_t work = 4 * (uint64_t)s->graph.vertex_count.max + s->graph.edge_count.max;
    const uint32_t needed = (uint32_t)(work / MAX_WORK_PER_THREAD / tuning->bfs_threads);
    run(call, s,
        (gp_pass){
            .name = "bfs.round",
            .shader = "graph/bfs_round.comp",
            .threads = tuning->bfs_threads,
            .tile = 1,
            .count = gp_exactly(gp_max(tuning->bfs_groups, needed)),
            .buffers = {{"offsets", s->graph.offsets, GP_READ},
                        {"edges", s->graph.edges, GP_READ},
                        {"depths", s->depths, GP_READ_WRITE},
                        {"parents", s->parents, GP_READ_WRITE},
                        {"queue", s->queue, GP_READ_WRITE}},
            .defines = {{"BATCH", tuning->bfs_batch}, {"GROUP_QUEUE", tuning->bfs_group_queue}},
            .params = {{"TURN", turn % 3}, {"SMALL_LEVELS", tuning->bfs_small_levels}}});
}

static void run_search(gp_call *call, search *s, bool resume, uint32_t rounds) {
    const gp_view stand_in = gp_scratch(call, 1, 4);
    s->queue = gp_scratch(call, gp_max(s->graph.vertex_count.max, 1), 4);
    s->state = gp_zeroed(call, STATE_WORDS);
    s->graph.offsets = gp_or_else(s->graph.offsets, stand_in);
    s->graph.edges = gp_or_else(s->graph.edges, stand_in);
    s->sources = gp_or_else(s->sources, stand_in);
    s->depths = gp_or_else(s->depths, stand_in);

    run_start(call, s, resume);
    for (uint32_t turn = 0; turn < rounds && gp_ok(call); turn++) {
        run_round(call, s, turn);
    }
    run(call, s,
        (gp_pass){
            .name = "bfs.report",
            .shader = "graph/bfs_report.comp",
            .threads = 1,
            .count = gp_exactly(1),
            .buffers = {{"out_max_depth", s->max_depth, GP_WRITE}, {"out_done", s->done, GP_WRITE}},
            .params = {{"TURN", rounds % 3}}});
}

gpuprim_status gpuprim_bfs_advance(gpuprim_context *gp, const gpuprim_bfs_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_bfs_advance", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (desc->rounds == 0 || desc->rounds > GPUPRIM_MAX_BFS_ROUNDS) {
        gp_fail(call, desc->rounds == 0 ? GPUPRIM_ERROR_MISSING : GPUPRIM_ERROR_VALUE,
                "rounds is %u; it must be 1 to %d", desc->rounds, GPUPRIM_MAX_BFS_ROUNDS);
    }
    search s = check_search(call, desc);
    run_search(call, &s, desc->resume, desc->rounds);
    return gp_end(call);
}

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
