// Joins the ends of every edge, with an invocation for each.
#include "graph/sets.glsl"

@in offsets, edges
@param zeroed bad_offsets
@param count vertex_count

shared bool broken;

// The last vertex whose edges start no later than this one.
uint owner_of(uint edge, uint vertices) {
    uint low = 0u;
    for (uint size = vertices; size > 1u; size -= size / 2u) {
        low += offsets(low + size / 2u) <= edge ? size / 2u : 0u;
    }
    return low;
}

void main() {
    // One invocation reads: volatile reads of one word take turns.
    if (GP_THREAD == 0u) {
        broken = gp_zeroed(bad_offsets) != 0u;
    }
    GP_BARRIER();
    uint vertices = vertex_count();
    uint edge = gp_item();
    if (broken || edge < offsets(0u) || edge >= offsets(vertices)) {
        return;
    }
    uint target = edges(edge);
    if (target < vertices) {
        join_sets(find_root(owner_of(edge, vertices)), target);
    } else {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
}
