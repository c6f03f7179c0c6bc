// Queues the first frontier: the sources or, when resuming, the deepest vertices.
#include "graph/bfs_frontier.glsl"

@in offsets, sources
@inout depths
@out queue
@param bool resume // the pass's items are then all the vertices, and not the sources

shared uint seeded_edges;

// Gives the vertex's degree.
uint enqueue(uint vertex) {
    uint degree = offsets(vertex + 1u) - offsets(vertex);
    if (is_hub(degree)) {
        uint hub = atomicAdd(FRONTIER(0u, HUB_COUNT), 1u);
        queue(hub_place(hub)) = vertex;
    } else {
        uint place = atomicAdd(FRONTIER(0u, COUNT), 1u);
        queue(place) = vertex;
    }
    return degree;
}

// The vertex that this item adds to the frontier, or GP_NONE.
uint seed(uint item, uint depth) {
    if (resume) {
        return depths(item) == depth ? item : GP_NONE;
    }
    uint vertex = sources(item);
    if (vertex >= vertex_count()) {
        gp_raise(GP_FAULT_INDEX_RANGE);
        return GP_NONE;
    }
    return atomicExchange(depths(vertex), 0u) == GP_NONE ? vertex : GP_NONE;
}

void main() {
    if (GP_THREAD == 0u) {
        seeded_edges = 0u;
    }
    uint depth = read_frontier(0u).depth;
    for (uint i = GP_THREAD; i < TILE; i += THREADS) {
        uint item = gp_group() * TILE + i;
        uint vertex = item < gp_count() ? seed(item, depth) : GP_NONE;
        if (vertex != GP_NONE && BROKEN == 0u) {
            atomicAdd(seeded_edges, enqueue(vertex));
        }
    }
    GP_BARRIER();
    if (GP_THREAD == 0u && seeded_edges > 0u) {
        atomicAdd(FRONTIER(0u, EDGE_COUNT), seeded_edges);
    }
}
