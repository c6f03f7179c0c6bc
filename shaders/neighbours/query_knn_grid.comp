// The kNN-grid search, with an invocation for each query.
#include "neighbours/query.glsl"
#include "modules/neighbours/walk.glsl"

@in wide sorted_values      // four floats for each slot, from query_values.comp
@out out_radii2, out_counts // each query's squared radius, and how many points lie within it
@out wide out_sums          // the sum of those points' values
@param uint wanted_k
@param float query_radius

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    Query query = query_of(query_at(gp_item()));
    gpm_walk walk = gpm_impl_walk(gpm_impl_begin(query.position, query_radius), wanted_k);
    walk.impl_skip = query.skip;
    vec4 sum = vec4(0.0);
    gpm_for_each(walk, neighbour) {
        sum += uintBitsToFloat(sorted_values_quad(neighbour.slot));
    }
    end_query(gpm_walk_complete(walk));

    out_radii2(query.number) = floatBitsToUint(walk.radius2);
    out_counts(query.number) = walk.count;
    out_sums_set_quad(query.number, floatBitsToUint(sum));
}
