// The kNN-grid search. A heavy query is searched in a tree over the grid instead: all its parts fix the same
// sphere, and each then walks its own subtree.

// A value is a number of points, their largest key, and one component of their sum.
#define GP_VALUE_WORDS 3
#define GP_IDENTITY uvec3(0u)
#define GP_COMBINE(a, b)                                                                           \
    uvec3(a.x + b.x, max(a.y, b.y), floatBitsToUint(uintBitsToFloat(a.z) + uintBitsToFloat(b.z)))

#include "neighbours/tree_parts.glsl"
#include "modules/neighbours/walk.glsl"

@in wide values       // four floats for each slot, from query_values.comp; with SHARED, for each index
@out wide out_spheres // each query's squared radius, and how many points lie within it
@out wide out_sums    // the sum of those points' values
@param uint wanted_k
@param float query_radius

gpm_walk start_walk(Query query, gpm_impl_search search, uint k) {
    gpm_walk walk = gpm_impl_walk(search, k);
    walk.impl_skip = query.skip;
    return walk;
}

#if SHARED

// Lowers the bound to the farthest of the first k points. Finding them takes little more than k steps.
gpm_walk start_part(Query query, gpm_impl_search search) {
    start_near_query();
    gpm_walk first = start_walk(query, search, wanted_k);
    first.impl_search.work = is_idle ? 0 : 0x7FFFFFFF;
    gpm_for_each(first, neighbour) {
        if (first.count == wanted_k) {
            break;
        }
    }
    search.bound = first.impl_search.bound;
    find_own_subtree(search);
    return start_walk(query, search, 0u);
}

// Returns true in the invocation that has the whole query's result.
bool add_up_parts(inout uvec2 sphere, inout vec4 sum) {
    uvec3 joined;
    for (int i = 0; i < 4; i++) {
        joined = join_in_group(uvec3(sphere.yx, floatBitsToUint(sum[i])));
        sum[i] = uintBitsToFloat(joined.z);
    }
    sphere = joined.yx;
    return own_part == 0u && !is_idle;
}

#else

#define start_part(query, search) start_walk(query, search, wanted_k)
#define add_up_parts(sphere, sum) true

#endif

void answer(uint item, uint work) {
    Query query = query_of(item);
    gpm_work_budget = work;
    gpm_walk walk = start_part(query, gpm_impl_begin(query.position, query_radius));
    vec4 sum = vec4(0.0);
    gpm_for_each(walk, neighbour) {
        sum += uintBitsToFloat(values_quad(SHARED != 0 ? neighbour.index : neighbour.slot));
    }
    end_part(walk.impl_search.ended);

    uvec2 sphere = uvec2(floatBitsToUint(walk.radius2), walk.count);
    if (add_up_parts(sphere, sum)) {
        out_spheres_set_pair(query.number, sphere);
        out_sums_set_quad(query.number, floatBitsToUint(sum));
    }
}

void main() {
    answer_queries();
}
