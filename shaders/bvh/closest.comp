// The closest point to each query. Its side is left to inside.comp.

#include "bvh/query.glsl"
#include "modules/bvh/closest.glsl"

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    uint query = begin_query();
    gpm_closest closest = gpm_closest_point(query_corner(query, 0u), uintBitsToFloat(MAX_DISTANCE));
    end_query(closest.complete);
#if HAS_out_hits
    out_hits_set_quad(query, uvec4(floatBitsToUint(closest.distance), closest.triangle,
                                   floatBitsToUint(closest.weights)));
#endif
#if HAS_out_points
    for (int axis = 0; axis < 3; axis++) {
        out_points_word(query, axis) = floatBitsToUint(closest.point[axis]);
    }
#endif
#if HAS_out_distances
    out_distances(query) = floatBitsToUint(closest.distance);
#endif
}
