// Finds the closest point to each query. inside.comp gives the distance its sign afterwards.

@out wide out_hits
@out out_points, out_distances, out_instances
@param float distance_limit
@param uint seen_bits // the descriptor's mask
@option KIND          // of the BVH's items

#define gpm_impl_KIND KIND
#include "bvh/query.glsl"
#include "modules/bvh/closest.glsl"

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    uint query = begin_query();
    gpm_mask = seen_bits;
    gpm_closest closest = gpm_closest_point(query_corner(query, 0u), distance_limit);
    end_query(closest.complete);
    out_hits_set_quad(query, uvec4(floatBitsToUint(closest.distance), closest.triangle,
                                   floatBitsToUint(closest.weights)));
    for (int axis = 0; axis < 3; axis++) {
        out_points_word(query, axis) = floatBitsToUint(closest.point[axis]);
    }
    out_distances(query) = floatBitsToUint(closest.distance);
    out_instances(query) = closest.instance;
}
