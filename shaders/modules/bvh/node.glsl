// Reads a node's boxes: see layout.h. A vec4 here has a component for each child.

#include "modules/bvh/rows.glsl"

struct gpm_impl_node {
    vec3 centre;
    vec3 step;
    uvec3 lows;
    uvec3 highs;
    float overhang; // not in a tree of instances
    uint pile;      // nor this, which is below GP_BVH_LEAF unless the node is one
    uint masks;     // only there
};

gpm_impl_node gpm_impl_node_at(uint row) {
    uvec4 grid = gpm_impl_row(row + 1u);
    uvec4 lows = gpm_impl_row(row + 2u);
    vec3 step = uintBitsToFloat(uvec3(grid.w) << uvec3(23u, 15u, 7u) & gpm_impl_infinity);
    return gpm_impl_node(uintBitsToFloat(grid.xyz), step, lows.xyz, gpm_impl_row(row + 3u).xyz,
                         intBitsToFloat(max(int(lows.w), 0)), lows.w, lows.w);
}

// The coordinates of the sides that a word of `lows` or `highs` gives. The product is exact, so it makes
// no difference whether a driver fuses it.
vec4 gpm_impl_sides(gpm_impl_node node, uvec3 words, const int axis) {
    int word = int(words[axis]);
    vec4 bytes = vec4(bitfieldExtract(word, 0, 8), bitfieldExtract(word, 8, 8), bitfieldExtract(word, 16, 8),
                      word >> 24);
    precise vec4 sides = fma(bytes, vec4(node.step[axis]), vec4(node.centre[axis]));
    return sides;
}

// How far each child's box is from an interval, along one axis. It is not positive where they touch.
vec4 gpm_impl_gaps(gpm_impl_node node, gpm_impl_box box, const int axis) {
    return max(gpm_impl_sides(node, node.lows, axis) - box.high[axis],
               box.low[axis] - gpm_impl_sides(node, node.highs, axis));
}

// How far apart two boxes are along each axis. It is 0 where they touch, even at infinity.
vec3 gpm_impl_gaps(gpm_impl_box a, gpm_impl_box b) {
    vec3 low = max(a.low, b.low);
    vec3 high = min(a.high, b.high);
    return mix(low - high, vec3(0.0), lessThanEqual(low, high));
}
