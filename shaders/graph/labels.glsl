// What the two passes that label the sets share.
#include "graph/sets.glsl"

@inout labels
@in indices // of the nodes; if absent, a node's index is its number
@param zeroed set_count

// Where a node's label goes, and what its set is labelled with if that is the lowest.
uint index_of(uint node) {
    return HAS_indices != 0 ? indices(node) : node;
}
