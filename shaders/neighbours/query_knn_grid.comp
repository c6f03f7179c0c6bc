// The kNN-grid search, with an invocation for each query.

#include "neighbours/query.glsl"

#include "modules/neighbours/walk.glsl"

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    Query query = query_of(own_item());
    gpm_walk walk = gpm_impl_walk(query.position, K, uintBitsToFloat(RADIUS));
    walk.impl_skip = query.skip;
    vec4 sum = vec4(0.0);
    gpm_for_each(walk, neighbour) {
#if HAS_out_sums
        sum += uintBitsToFloat(sorted_values_quad(neighbour.slot));
#endif
    }
    end_query(gpm_walk_complete(walk));

#if HAS_out_radii2
    out_radii2(query.number) = floatBitsToUint(walk.radius2);
#endif
#if HAS_out_counts
    out_counts(query.number) = walk.count;
#endif
#if HAS_out_sums
    out_sums_set_quad(query.number, floatBitsToUint(sum));
#endif
}
