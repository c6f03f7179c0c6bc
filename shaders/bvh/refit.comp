// Copies the items again, and climbs from each with its box. At each node, the first of the two
// children to arrive leaves its box and stops, and the second goes on with both. Nobody waits.

#include "bvh/inputs.glsl"

// The first word of a child's box in its node.
uint box_word(uint is_second) {
    return 4u + 6u * is_second;
}

void send_box(uint node, uint first, gpm_impl_box box) {
    for (int axis = 0; axis < 3; axis++) {
        gp_send(tree_word(node, first + uint(axis)), floatBitsToUint(box.low[axis]));
        gp_send(tree_word(node, first + 3u + uint(axis)), floatBitsToUint(box.high[axis]));
    }
}

#define received_word(node, word) gp_receive(tree_word(node, word))

void climb(uint parent, gpm_impl_box box) {
    while (true) {
        uint node = parent & ~1u;
        send_box(node, box_word(parent & 1u), box);
        if (node == 0u) {
            return;
        }
        memoryBarrierBuffer();
        if ((atomicXor(tree_word(node, 2u), GP_BVH_ONE_ARRIVED) & GP_BVH_ONE_ARRIVED) == 0u) {
            return;
        }
        uint other = box_word(~parent & 1u);
        box = gpm_impl_join(box, gpm_impl_box(LOAD_VEC3(received_word, node, other),
                                              LOAD_VEC3(received_word, node, other + 3u)));
        parent = tree_word(node, 3u);
    }
}

void main() {
    // Only a dropped build can leave another kind of tree than the CPU expects.
    bool expected = tree_word(0u, GP_BVH_HEADER_KIND) == uint(KIND) &&
                    tree_word(0u, GP_BVH_HEADER_NODES) == NODE_ROW;
    uint built = expected ? tree_word(0u, GP_BVH_HEADER_COUNT) : 0u;
    uint given = gp_count_at(GIVEN_MAX, GIVEN_LATCH);
    uint item = gp_item();
    if (item == 0u && given != built) {
        gp_raise(GP_FAULT_COUNT_CHANGED);
    }
    if (item < built) {
        uint parent = tree_word(item_row(item), 3u);
        climb(parent, load_item(item, item < given, parent));
    }
}
