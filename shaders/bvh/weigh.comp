// Finds each triangle's class of waste, and counts the classes: see waste.glsl.
#include "bvh/plan.glsl"
#include "bvh/waste.glsl"

@in wide tree
@out out_classes
@param zeroed class_counts

// A cut costs a leaf. That pays only if the box has this many times the area that it needs.
const float LEAST_RATIO = 8.0;

void main() {
    uint item = gp_item();
    if (item >= gp_count()) {
        return;
    }
    mat3 corners = CORNERS_OF(item);
    vec3 ab = clamp(corners[1] - corners[0], -1e15, 1e15);
    vec3 ac = clamp(corners[2] - corners[0], -1e15, 1e15);
    precise vec3 shadows = abs(ab.yzx * ac.zxy - ab.zxy * ac.yzx);
    precise float needed = (shadows.x + shadows.y + shadows.z) * 0.5;
    float area = area_of(gpm_impl_box_around(corners));
    uint waste_class = area > LEAST_RATIO * needed ? floatBitsToUint(area - needed) >> 20u : 0u;
    if (waste_class != 0u) {
        atomicAdd(gp_zeroed(class_counts + waste_class), 1u);
    }
    out_classes(item) = waste_class;
}
