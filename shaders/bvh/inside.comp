// The side of each query: as a flag or, with SIGNS, as the sign of the distance that `sides` holds.

#define gpm_impl_TRACED GP_BVH_TRIANGLES
#include "bvh/query.glsl"
#include "modules/bvh/side.glsl"

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    uint query = begin_query();
    bool inside = gpm_impl_find_side(query_corner(query, 0u), PARITY != 0u).inside;
    if (SIGNS == 0u) {
        sides(query) = inside ? 1u : 0u;
    } else if (inside && sides(query) != 0u) {
        sides(query) |= 0x80000000u;
    }
}
