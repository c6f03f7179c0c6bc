// One work group finds the lowest bar whose pieces fit: see waste.glsl.
#include "bvh/waste.glsl"
#include "lib/group/scan.glsl"

@out out_bar
@param zeroed class_counts
@param count triangle_count

// A triangle that leads no bundle leaves room for one more cut.
bool pieces_fit(uint bar) {
    uint cuts = 0u;
    for (uint waste_class = GP_THREAD; waste_class < GP_BVH_CLASSES; waste_class += THREADS) {
        cuts += gp_zeroed(class_counts + waste_class) * (pieces_for(waste_class, bar) - 1u);
    }
    return gp_group_reduce(cuts) <= GP_BVH_MOST_CUTS(triangle_count()) + gp_zeroed(class_counts);
}

void main() {
    uint bar = GP_BVH_CLASSES - 1u;
    for (uint stride = GP_BVH_CLASSES / 2u; stride > 0u; stride /= 2u) {
        bar -= pieces_fit(bar - stride) ? stride : 0u;
    }
    if (GP_THREAD == 0u) {
        out_bar(0u) = bar;
    }
}
