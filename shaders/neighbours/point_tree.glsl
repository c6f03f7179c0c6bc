// Splitting a subtree, for both stages of the point tree's build.
#include "geometry/box.glsl"

// `word(i, w)` reads a block of Boxes.
#define LOAD_BOX(word, i)                                                                          \
    Box(uvec3(word(i, 0u), word(i, 1u), word(i, 2u)), uvec3(word(i, 3u), word(i, 4u), word(i, 5u)))

vec3 extent_of(Box box) {
    return from_ordered(box.high) - from_ordered(~box.not_low);
}

uint widest_axis(vec3 extent) {
    return extent.x >= max(extent.y, extent.z) ? 0u : extent.y >= extent.z ? 1u : 2u;
}

uint along(uvec3 v, uint axis) {
    return axis == 0u ? v.x : axis == 1u ? v.y : v.z;
}

// A key of `bits` bits that orders a box's points along its widest axis, and gives the top value
// only to non-finite ones. It is cut from the floats' own bits, not scaled to the box, so that an
// outlier cannot squeeze all the others into one value.
uint split_key(Box box, uvec3 position, uint bits) {
    uint top = 0xFFFFFFFFu >> (32u - bits);
    // Without this early return, SwiftShader runs out of memory compiling point_tree_finish.comp.
    if (!is_finite(position)) {
        return top;
    }
    uint axis = widest_axis(extent_of(box));
    uint offset = along(to_ordered(position) - ~box.not_low, axis);
    uint range = along(box.high - ~box.not_low, axis);
    return min(offset >> max(int(gp_highest_bit(range)) + 1 - int(bits), 0), top - 1u);
}
