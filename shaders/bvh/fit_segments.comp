// Stores each segment's bounds, after fit.comp. A refit that is given offsets checks that they are the
// build's.
#include "bvh/exact_bounds.glsl"

@in offsets

void main() {
    uint segment = gp_item();
    if (segment > segment_count || !IS_AS_BUILT) {
        return;
    }
    uint row = SEGMENT_ROW(segment);
    uvec2 lasts = uvec2(tree_quad(row).w, tree_quad(row + 1u).w);
    gpm_impl_box box = lasts.y < GP_BVH_LEAF ? receive_bounds(lasts.y).box : leaf_bounds(lasts.y).box;
    tree_set_quad(row, uvec4(floatBitsToUint(box.low), lasts.x));
    tree_set_quad(row + 1u, uvec4(floatBitsToUint(box.high), lasts.y));
    if (HAS_offsets != 0 && offsets(segment) != lasts.x) {
        gp_raise(GP_FAULT_COUNT_CHANGED);
    }
}
