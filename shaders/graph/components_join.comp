// Joins the sets of the two ends of every edge, with an invocation for each edge.
#include "graph/sets.glsl"

@in offsets, edges
@param zeroed bad_offsets // the flag that components_survey.comp sets
@param count vertex_count

shared bool broken;

// The vertex that the edge leaves: the last whose edges start no later than this edge.
uint owner_of(uint edge, uint vertices) {
    uint low = 0u;
    for (uint size = vertices; size > 1u; size -= size / 2u) {
        low += offsets(low + size / 2u) <= edge ? size / 2u : 0u;
    }
    return low;
}

void main() {
    // Only one invocation reads the flag, since volatile reads of one word queue up.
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
