// The two walks of a radius query: one counts, and after a scan the other writes.
#include "geometry/lists.glsl"
#include "neighbours/query.glsl"
#include "modules/neighbours/walk.glsl"

@in radii2 // optional: a squared radius for each query, in place of query_radius
@param float query_radius

void count_results(Query query, gpm_walk walk) {
    // An infinite radius holds every point, so the count needs no walk.
    if (walk.impl_search.bound > gpm_impl_INFINITY_BITS && query.skip == GP_NONE) {
        out_counts(query.number) = gpm_point_count();
        return;
    }
    gpm_for_each(walk, neighbour) {}
    end_query(gpm_walk_complete(walk));
    out_counts(query.number) = walk.count;
}

void write_result(uint at, uint index, float distance2) {
    out_indices(at) = index;
    out_distances2(at) = floatBitsToUint(distance2);
}

// If the count took no walk, this one may run out of budget. Blanks then fill the query's other places.
void write_results(Query query, gpm_walk walk) {
    uvec2 places = places_of(query.number);
    uint at = places.x, end = places.y;
    if (at == end) {
        return;
    }
    gpm_for_each(walk, neighbour) {
        write_result(at, neighbour.index, neighbour.distance2);
        at++;
        if (at == end) {
            break;
        }
    }
    end_query(at == end);
    for (; at < end; at++) {
        write_result(at, GP_NONE, gpm_UNLIMITED);
    }
}

// gpm_walk_radius only checks a squared radius, which is valid whenever a radius would be. The bound is
// then set from it directly, since its square root might not square back to it.
gpm_walk start_walk(Query query) {
#if HAS_radii2
    uint bits = radii2(query.number);
    gpm_walk walk = gpm_walk_radius(query.position, uintBitsToFloat(bits));
    walk.impl_search.bound = walk.impl_search.ended ? 0u : (bits & 0x7FFFFFFFu) + 1u;
    return walk;
#else
    return gpm_walk_radius(query.position, query_radius);
#endif
}

void main() {
    if (gp_item() < gp_count()) {
        Query query = query_of(query_at(gp_item()));
        gpm_walk walk = start_walk(query);
        walk.impl_skip = query.skip;
        if (COUNTS) {
            count_results(query, walk);
        } else {
            write_results(query, walk);
        }
    }
}
