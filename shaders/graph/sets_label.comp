// Copies each root's label, from sets_roots.comp, to the other nodes of its set.
#include "graph/labels.glsl"

@out out_count // the number of sets

void main() {
    uint node = gp_item();
    uint root = node < gp_count() ? find_root(node) : node;
    if (root != node) {
        labels(index_of(node)) = labels(index_of(root));
    }
    if (node == 0u) {
        out_count(0u) = gp_zeroed(set_count);
    }
}
