// The pieces of a triangle that a thorough build has cut: see layout.h. A whole triangle is its piece 0.
#include "modules/bvh/layout.h"

uvec3 gpm_impl_corner_levels(uint levels) {
    return uvec3(levels) >> uvec3(0u, 10u, 20u) & 1023u;
}

uint gpm_impl_last_piece(uint levels) {
    uvec3 own = gpm_impl_corner_levels(levels);
    return (max(max(own.x, own.y), max(own.z, 1u)) - 1u) / 32u;
}

// Whether a walk that has come to a triangle by that link is in the leaf in which it meets the triangle.
bool gpm_impl_is_met(uint levels, uint link) {
    uvec3 own = gpm_impl_corner_levels(levels);
    return levels >= GP_BVH_FOLLOWS || GP_BVH_PIECE_OF(link) == (own.x + own.y + own.z) / 96u;
}

// The one piece that has the point with those weights.
uint gpm_impl_piece_at(uint levels, vec2 weights) {
    vec3 own = vec3(gpm_impl_corner_levels(levels));
    precise float level = own.x + weights.x * (own.y - own.x) + weights.y * (own.z - own.x);
    return min(uint(max(level, 0.0)) / 32u, gpm_impl_last_piece(levels));
}
