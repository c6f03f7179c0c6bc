// Labels each root with the lowest index in its set, and counts the roots.
#include "graph/labels.glsl"

// Atomics on one word queue up, and one set often has most of the nodes. So the nodes that share a set
// with the group's first node find their lowest index in shared memory, and offer it once.
shared uint common_root;
shared uint common_lowest;
shared uint group_roots;

// Lowers the root's label to `index`. A stale read is too high, which costs only a needless atomic.
void offer(uint root, uint index) {
    uint place = index_of(root);
    if (index < labels(place)) {
        atomicMin(labels(place), index);
    }
}

void main() {
    uint node = gp_item();
    bool exists = node < gp_count();
    uint root = exists ? find_root(node) : GP_NONE;
    if (GP_THREAD == 0u) {
        common_root = root;
        common_lowest = exists ? index_of(node) : GP_NONE;
        group_roots = 0u;
    }
    GP_BARRIER();
    if (exists && root != common_root) {
        offer(root, index_of(node));
    } else if (exists && index_of(node) < common_lowest) {
        atomicMin(common_lowest, index_of(node));
    }
    if (root == node) {
        atomicAdd(group_roots, 1u);
    }
    GP_BARRIER();
    if (GP_THREAD == 0u && exists) {
        offer(root, common_lowest);
        if (group_roots != 0u) {
            atomicAdd(gp_zeroed(set_count), group_roots);
        }
    }
}
