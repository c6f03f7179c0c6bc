// The side of each query: as a flag, or as the sign of the distance that `sides` holds.

@inout sides
@param bool as_signs
@param bool one_ray // its parity decides

#define gpm_impl_TRACED GP_BVH_TRIANGLES
#include "bvh/query.glsl"
#include "modules/bvh/side.glsl"

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    uint query = begin_query();
    bool inside = gpm_impl_find_side(query_corner(query, 0u), one_ray).inside;
    if (!as_signs) {
        sides(query) = inside ? 1u : 0u;
    } else if (inside && sides(query) != 0u) {
        sides(query) |= 0x80000000u;
    }
}
