// Whether a point is inside a mesh, from the signed crossings of six rays: both ways along each axis.
//
// In a closed mesh with consistent winding, every ray's count is the point's winding number, which is 0
// outside. With mixed winding, the counts are still all odd or all even. If some are odd and some even,
// the mesh has holes, and the point is inside if most of the counts are not 0.

#include "modules/bvh/trace.glsl"

struct gpm_side {
    bool inside;
    bool complete;
};

// With `by_parity`, the first ray alone decides.
gpm_side gpm_impl_find_side(vec3 position, bool by_parity) {
    bool within = gpm_impl_holds(GP_BVH_TRIANGLES) &&
                  gpm_impl_touch(gpm_impl_bounds(), gpm_impl_box(position, position));
    uint rays = !within ? 0u : by_parity ? 1u : 6u;
    uint zeros = 0u;
    uint odds = 0u;
    int first = 0;
    bool all_agree = true;
    // After three zeros or four odd counts, no other ray could change the answer.
    for (uint ray = 0u; ray < rays && zeros < 3u && odds < 4u; ray++) {
        vec3 direction = vec3(equal(uvec3(ray % 3u), uvec3(0u, 1u, 2u))) * (ray < 3u ? 1.0 : -1.0);
        int winding = gpm_impl_run(position, direction, 0.0, gpm_UNLIMITED, gpm_impl_SIDE).winding;
        first = ray == 0u ? winding : first;
        all_agree = all_agree && winding == first;
        zeros += winding == 0 ? 1u : 0u;
        odds += uint(winding) & 1u;
    }
    bool inside = odds != 0u ? zeros < 3u : all_agree && first != 0 && !by_parity;
    return gpm_side(inside, gpm_impl_is_sound(GP_BVH_TRIANGLES));
}

gpm_side gpm_find_side(vec3 position) {
    return gpm_impl_find_side(position, false);
}
