// The exact bounds of any subtree. Those of nodes are in scratch, where fit.comp leaves them.
#include "bvh/built.glsl"

@inout wide tree
@inout received exact_bounds // eight words a node: its Bounds
@option KIND, CUTS           // see leaves.glsl

#include "bvh/leaves.glsl"

#define exact_word(row, word) exact_bounds_word(((row) - node_row) / GP_BVH_NODE_ROWS, word)

void send_bounds(uint row, Bounds own) {
    for (int axis = 0; axis < 3; axis++) {
        gp_send(exact_word(row, axis), floatBitsToUint(own.box.low[axis]));
        gp_send(exact_word(row, axis + 3), floatBitsToUint(own.box.high[axis]));
    }
    gp_send(exact_word(row, 6), own.extra);
    gp_send(exact_word(row, 7), own.leaves);
}

Bounds receive_bounds(uint row) {
    Bounds own;
    for (int axis = 0; axis < 3; axis++) {
        own.box.low[axis] = uintBitsToFloat(gp_receive(exact_word(row, axis)));
        own.box.high[axis] = uintBitsToFloat(gp_receive(exact_word(row, axis + 3)));
    }
    // Boxes and whole triangles have no masks and no overhang, and piles.glsl reads the piles itself.
    own.extra = uint(KIND) == GP_BVH_INSTANCES || CUTS != 0 ? gp_receive(exact_word(row, 6)) : 0u;
    own.leaves = gp_receive(exact_word(row, 7));
    return own;
}
