// Distances in the world from a point to the boxes of an instance's mesh.
//
// A transform makes each box a parallelepiped. Its gaps from the point along any three perpendicular axes
// give a lower bound on its distance. The axes here come from the transform's columns, longest first, as in
// a QR decomposition with pivoting. So the bound is exact if the transform scales and then turns. Under any
// other, it is the distance to a box at most a few times as large. It needs no inverse, so it also serves a
// flat instance.

#include "modules/bvh/distances.glsl"
#include "modules/bvh/items.glsl"

// Both are along those axes, and relative to the instance's origin.
struct gpm_impl_frame {
    mat3 rows; // of the transform
    vec3 position;
};

// The direction of the longest, or zeros.
vec3 gpm_impl_longest(vec3 a, vec3 b, vec3 c) {
    a = gpm_impl_largest(a) >= gpm_impl_largest(b) ? a : b;
    return gpm_impl_unit(gpm_impl_largest(a) >= gpm_impl_largest(c) ? a : c);
}

gpm_impl_frame gpm_impl_frame_of(uint row, vec3 position) {
    mat4x3 m = transpose(gpm_impl_transform_rows(row));
    vec3 first = gpm_impl_longest(m[0], m[1], m[2]);
    vec3 normal = gpm_impl_longest(cross(first, m[0]), cross(first, m[1]), cross(first, m[2]));
    // Rounding may tilt the normal. That makes the other two axes shorter, but leaves them perpendicular.
    vec3 second = cross(normal, first);
    mat3 axes = mat3(first, second, cross(first, second));
    return gpm_impl_frame(transpose(mat3(m)) * axes, (position - m[3]) * axes);
}

vec4 gpm_impl_children_keys(gpm_impl_node node, gpm_impl_frame frame) {
    mat3 sizes = mat3(abs(frame.rows[0]), abs(frame.rows[1]), abs(frame.rows[2]));
    // This covers the rounding here, and in transforming a triangle.
    float margin = dot((abs(node.centre) + 128.0 * node.step) * sizes + abs(frame.position), vec3(1e-6));
    vec3 offset = node.centre * frame.rows - frame.position;
    node.centre = vec3(0.0);
    mat3x4 lows = mat3x4(gpm_impl_sides(node, node.lows, 0), gpm_impl_sides(node, node.lows, 1),
                         gpm_impl_sides(node, node.lows, 2));
    mat3x4 highs = mat3x4(gpm_impl_sides(node, node.highs, 0), gpm_impl_sides(node, node.highs, 1),
                          gpm_impl_sides(node, node.highs, 2));
    mat3x4 centres = (highs + lows) * 0.5 * frame.rows;
    mat3x4 halves = (highs - lows) * 0.5 * sizes + margin;
    return gpm_impl_keys(abs(centres[0] + offset.x) - halves[0], abs(centres[1] + offset.y) - halves[1],
                         abs(centres[2] + offset.z) - halves[2]);
}
