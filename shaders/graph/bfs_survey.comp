// Checks the offsets, which the rounds then trust. For a new search it clears the outputs; for a
// resumed one it finds the depth of the frontier, which is the greatest so far.
#include "graph/bfs_frontier.glsl"

@in offsets
@inout depths
@out parents
@param bool resume
@param count edge_count

shared uint group_depth;

void reject() {
    gp_send(BROKEN, 1u);
    gp_raise(GP_FAULT_INDEX_RANGE);
}

// Gives the vertex's depth, or 0 if it has none.
uint survey(uint vertex) {
    uint end = offsets(vertex + 1u);
    if (offsets(vertex) > end || end > edge_count()) {
        reject();
    }
    if (!resume) {
        depths(vertex) = GP_NONE;
        parents(vertex) = GP_NONE;
        return 0u;
    }
    uint depth = depths(vertex);
    if (depth != GP_NONE && depth >= gp_count()) {
        reject();
    }
    return depth < gp_count() ? depth : 0u;
}

void main() {
    if (GP_THREAD == 0u) {
        group_depth = 0u;
    }
    GP_BARRIER();
    uint depth = 0u;
    for (uint i = GP_THREAD; i < TILE; i += THREADS) {
        uint vertex = gp_group() * TILE + i;
        if (vertex < gp_count()) {
            depth = max(depth, survey(vertex));
        }
    }
    if (depth > 0u) {
        atomicMax(group_depth, depth);
    }
    GP_BARRIER();
    if (GP_THREAD == 0u && group_depth > 0u) {
        atomicMax(FRONTIER(0u, DEPTH), group_depth);
    }
}
