// One work group finds the lowest bar that is allowed: see waste.glsl.
#include "bvh/waste.glsl"
#include "lib/group/scan.glsl"

@out out_bar
@param zeroed class_counts
@param count triangle_count

// The pieces must fit, and at most an eighth of the triangles may be cut. If more are long, there is room
// only to halve them, which makes rays slower.
bool is_allowed(uint bar) {
    uint cuts = 0u;
    uint cut_triangles = 0u;
    for (uint waste_class = GP_THREAD; waste_class < GP_BVH_CLASSES; waste_class += THREADS) {
        uint cuts_each = pieces_for(waste_class, bar) - 1u;
        cuts += gp_zeroed(class_counts + waste_class) * cuts_each;
        cut_triangles += gp_zeroed(class_counts + waste_class) * min(cuts_each, 1u);
    }
    cuts = gp_group_reduce(cuts);
    cut_triangles = gp_group_reduce(cut_triangles);
    return cuts <= GP_BVH_MOST_CUTS(triangle_count()) && cut_triangles <= triangle_count() / 8u;
}

void main() {
    uint bar = GP_BVH_CLASSES - 1u;
    for (uint stride = GP_BVH_CLASSES / 2u; stride > 0u; stride /= 2u) {
        bar -= is_allowed(bar - stride) ? stride : 0u;
    }
    if (GP_THREAD == 0u) {
        out_bar(0u) = bar;
    }
}
