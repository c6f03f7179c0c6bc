// The frontier of a breadth-first search: the vertices of one depth, not yet expanded.
//
// A vertex enters `queue` at most once, so a word for each vertex is room for all frontiers. Ordinary
// vertices fill it from the front, and hubs from the back.
#include "graph/bfs_state.h"

@option GROUP_EDGES     // the most that one work group follows alone. A vertex with more is a hub
@param zeroed bfs_state // see bfs_state.h
@param count vertex_count

#define BROKEN gp_zeroed(bfs_state + STATE_BROKEN)
#define FRONTIER(turn, word)                                                                       \
    gp_zeroed(bfs_state + STATE_FRONTIERS + (turn) % 3u * FRONTIER_WORDS + (word))

struct Frontier {
    uint depth, first, count, first_hub, hub_count, edge_count;
};

shared uint frontier_words[FRONTIER_WORDS];

// The whole group calls this together. Each word is read once, since volatile reads of a word queue up.
Frontier read_frontier(uint turn) {
    if (GP_THREAD < FRONTIER_WORDS) {
        frontier_words[GP_THREAD] = FRONTIER(turn, GP_THREAD);
    }
    GP_BARRIER();
    return Frontier(frontier_words[DEPTH], frontier_words[FIRST], frontier_words[COUNT],
                    frontier_words[FIRST_HUB], frontier_words[HUB_COUNT], frontier_words[EDGE_COUNT]);
}

bool is_hub(uint degree) {
    return degree > uint(GROUP_EDGES);
}

uint hub_place(uint hub) {
    return vertex_count_max - 1u - hub;
}
