// Finds whether each query is inside the mesh, or inside any instance.

@inout sides          // gets 1 for inside, and 0 for outside
@param bool as_signs  // `sides` holds distances instead, and those inside are negated
@param bool one_ray   // the parity of one ray's crossings decides, in place of up to six rays
@param uint seen_bits // the descriptor's mask
@option KIND          // of the BVH's items

#define gpm_impl_KIND KIND
#include "bvh/query.glsl"
#include "modules/bvh/side.glsl"

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    uint query = query_at(gp_item());
    gpm_mask = seen_bits;
    bool inside = gpm_impl_find_side(query_corner(query, 0u), one_ray).inside;
    if (!as_signs) {
        sides(query) = inside ? 1u : 0u;
    } else if (inside && sides(query) != 0u) {
        sides(query) |= 0x80000000u;
    }
}
