// The exact bounds of any subtree. Those of nodes are in scratch, where fit.comp leaves them.
#include "bvh/built.glsl"

@inout wide tree
@inout received exact_bounds // seven words a node: its Bounds
@option KIND, CUTS           // see leaves.glsl

#include "bvh/leaves.glsl"

#define exact_word(row, word) exact_bounds_word(((row) - node_row) / GP_BVH_NODE_ROWS, word)

void send_bounds(uint row, Bounds own) {
    for (int axis = 0; axis < 3; axis++) {
        gp_send(exact_word(row, axis), floatBitsToUint(own.box.low[axis]));
        gp_send(exact_word(row, axis + 3), floatBitsToUint(own.box.high[axis]));
    }
    gp_send(exact_word(row, 6), own.extra);
}

Bounds bounds_of(uint link) {
    if (link >= GP_BVH_LEAF) {
        return leaf_bounds(link);
    }
    Bounds own;
    for (int axis = 0; axis < 3; axis++) {
        own.box.low[axis] = uintBitsToFloat(gp_receive(exact_word(link, axis)));
        own.box.high[axis] = uintBitsToFloat(gp_receive(exact_word(link, axis + 3)));
    }
    own.extra = gp_receive(exact_word(link, 6));
    return own;
}
