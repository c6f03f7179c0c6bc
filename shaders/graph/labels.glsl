// What the two passes that label the sets share.
#include "graph/sets.glsl"

@inout labels           // by index: the lowest index in the node's set
@in indices             // each node's index; if absent, a node's index is its number
@param zeroed set_count // counts the roots

uint index_of(uint node) {
    return HAS_indices != 0 ? indices(node) : node;
}
