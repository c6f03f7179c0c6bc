// Distances from a point to boxes. They are compared as their squares, called keys.

#include "modules/bvh/node.glsl"

// Whether it is 0 or more, and not NaN.
bool gpm_impl_is_distance(float given) {
    return floatBitsToUint(given) <= gpm_impl_infinity || floatBitsToUint(given) == 0x80000000u;
}

// No rounding takes the key of something within that distance above this. It is negative if the distance is.
float gpm_impl_key_limit(float limit) {
    return limit * abs(limit) * 1.000001;
}

float gpm_impl_key(vec3 offset) {
    precise float key = fma(offset.z, offset.z, fma(offset.y, offset.y, offset.x * offset.x));
    return key;
}

// The keys of four boxes, from their gaps along three perpendicular axes.
vec4 gpm_impl_keys(vec4 x, vec4 y, vec4 z) {
    x = max(x, 0.0);
    y = max(y, 0.0);
    z = max(z, 0.0);
    precise vec4 keys = fma(z, z, fma(y, y, x * x));
    return keys;
}

float gpm_impl_box_key(gpm_impl_box box, vec3 position) {
    return gpm_impl_key(gpm_impl_gaps(box, gpm_impl_box(position, position)));
}

// Each child's box counts as wider by `margin` on every side.
vec4 gpm_impl_children_keys(gpm_impl_node node, float margin, vec3 position) {
    gpm_impl_box point = gpm_impl_box(position, position);
    return gpm_impl_keys(gpm_impl_gaps(node, point, 0) - margin, gpm_impl_gaps(node, point, 1) - margin,
                         gpm_impl_gaps(node, point, 2) - margin);
}
