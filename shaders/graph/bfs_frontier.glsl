// The frontier of a breadth-first search: the vertices of one depth, not yet expanded.
//
// A vertex enters `queue` at most once, so one word a vertex holds every frontier. Ordinary
// vertices fill it from the front, and hubs from the back.
//
// The zeroed words at STATE are a flag for broken input, then three frontier records. A round
// reads one, adds to the next and clears the third, so no dispatch is spent on bookkeeping.

// An invocation follows this many edges alone; a longer list is shared by its work group.
#define OWN_EDGES 8u

#define BROKEN gp_zeroed(STATE)
#define RECORD(turn, field) gp_zeroed(STATE + 1u + (turn) % 3u * uint(RECORD_WORDS) + (field))
#define DEPTH 0u
#define FIRST 1u      // the place in `queue` of its ordinary vertices
#define COUNT 2u
#define FIRST_HUB 3u  // counted from the back
#define HUB_COUNT 4u
#define LONG_EDGES 5u // the sum of its degrees above OWN_EDGES

struct Frontier {
    uint depth, first, count, first_hub, hub_count, long_edges;
};

shared Frontier group_frontier;

// For the whole group. One invocation reads: volatile reads of one word take turns.
Frontier read_frontier(uint turn) {
    if (GP_THREAD == 0u) {
        group_frontier =
            Frontier(RECORD(turn, DEPTH), RECORD(turn, FIRST), RECORD(turn, COUNT),
                     RECORD(turn, FIRST_HUB), RECORD(turn, HUB_COUNT), RECORD(turn, LONG_EDGES));
    }
    GP_BARRIER();
    return group_frontier;
}

uint vertex_count() {
    return gp_count_at(MAX_VERTICES, VERTEX_SLOT);
}

uint hub_place(uint hub) {
    return MAX_VERTICES - 1u - hub;
}
