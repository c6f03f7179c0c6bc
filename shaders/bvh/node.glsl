// Writes the boxes of a node's children.

#include "modules/bvh/boxes.glsl"

void store_boxes(uint row, gpm_impl_box first, gpm_impl_box second) {
    tree_set_quad(row + 1u, floatBitsToUint(vec4(first.low, first.high.x)));
    tree_set_quad(row + 2u, floatBitsToUint(vec4(first.high.yz, second.low.xy)));
    tree_set_quad(row + 3u, floatBitsToUint(vec4(second.low.z, second.high)));
}
