// The frontier of a breadth-first search: the vertices of one depth, not yet expanded.
//
// A vertex enters `queue` at most once, so a word for each vertex is room for all frontiers. Ordinary
// vertices fill it from the front, and hubs from the back.
#include "graph/bfs_state.h"

@option HUB_EDGES       // a vertex with more edges is a hub, whose edges all work groups share
@param zeroed bfs_state // see bfs_state.h
@param count vertex_count

// An invocation follows this many edges alone; a longer list is shared by its work group.
#define OWN_EDGES 8u

#define BROKEN gp_zeroed(bfs_state + STATE_BROKEN)
#define FRONTIER(turn, word)                                                                       \
    gp_zeroed(bfs_state + STATE_FRONTIERS + (turn) % 3u * FRONTIER_WORDS + (word))

struct Frontier {
    uint depth, first, count, first_hub, hub_count, long_edges;
};

shared Frontier group_frontier;

// The whole group calls this together. Only one invocation reads, since volatile reads of a word queue up.
Frontier read_frontier(uint turn) {
    if (GP_THREAD == 0u) {
        group_frontier = Frontier(FRONTIER(turn, DEPTH), FRONTIER(turn, FIRST),
                                  FRONTIER(turn, COUNT), FRONTIER(turn, FIRST_HUB),
                                  FRONTIER(turn, HUB_COUNT), FRONTIER(turn, LONG_EDGES));
    }
    GP_BARRIER();
    return group_frontier;
}

uint hub_place(uint hub) {
    return vertex_count_max - 1u - hub;
}
