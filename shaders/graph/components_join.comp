// Joins the ends of every edge, with an invocation for each.
#include "graph/sets.glsl"

shared bool broken;

// The last vertex whose edges start no later than this one.
uint owner_of(uint edge, uint vertex_count) {
    uint low = 0u;
    for (uint size = vertex_count; size > 1u; size -= size / 2u) {
        low += offsets(low + size / 2u) <= edge ? size / 2u : 0u;
    }
    return low;
}

void main() {
    // One invocation reads: volatile reads of one word take turns.
    if (GP_THREAD == 0u) {
        broken = gp_zeroed(BROKEN_AT) != 0u;
    }
    GP_BARRIER();
    uint vertex_count = gp_count_at(MAX_VERTICES, VERTEX_LATCH);
    uint edge = gp_item();
    if (broken || edge < offsets(0u) || edge >= offsets(vertex_count)) {
        return;
    }
    uint target = edges(edge);
    if (target < vertex_count) {
        join_sets(find_root(owner_of(edge, vertex_count)), target);
    } else {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
}
