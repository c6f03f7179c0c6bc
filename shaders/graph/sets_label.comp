// Every other node takes its root's label.
#include "graph/sets.glsl"
#include "graph/sets_index.glsl"

void main() {
    uint node = gp_item();
    uint root = node < gp_count() ? find_root(node) : node;
    if (root != node) {
        labels(index_of(node)) = labels(index_of(root));
    }
#if HAS_out_count
    if (node == 0u) {
        out_count(0u) = gp_zeroed(SET_COUNT_AT);
    }
#endif
}
