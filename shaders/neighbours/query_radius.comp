// The two walks of a radius query: one counts, and after a scan the other writes.
#include "geometry/lists.glsl"
#include "neighbours/tree_parts.glsl"
#include "modules/neighbours/marks.glsl"
#include "modules/neighbours/walk.glsl"

@in radii2 // optional: a squared radius for each query, in place of query_radius
@param float query_radius

// An infinite radius holds every point, so its count needs no walk. Its writing may still be heavy.
void count_results(Query query, gpm_impl_search search, uint points) {
    bool holds_all = search.bound > gpm_impl_INFINITY_BITS && query.skip == GP_NONE;
    search.ended = search.ended || holds_all;
    gpm_impl_cursor cursor = gpm_impl_start(search.position);
    uint count = 0u;
    while (gpm_impl_next_range(search, cursor, gpm_impl_ANY_ORDER)) {
        for (; search.slot < search.end; search.slot += 32u) {
            uint marks = gpm_impl_mark(search, 0u, query.skip, min(search.end - search.slot, 32u));
            count += gp_bit_count(gpm_impl_weed(search, cursor, marks));
        }
    }
    end_count(query.number, holds_all ? points : count, holds_all ? !is_capped : search.ended);
}

void write_result(uint at, uint index, float distance2) {
    out_indices(at) = index;
    out_distances2(at) = floatBitsToUint(distance2);
}

// If the count took no walk, this one may run out of budget. Blanks then fill the query's other places.
void write_results(Query query, gpm_impl_search search) {
    gpm_walk walk = gpm_impl_walk(search, 0u);
    walk.impl_skip = query.skip;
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
    end_query(at == end || is_capped);
    for (; at < end; at++) {
        write_result(at, GP_NONE, gpm_UNLIMITED);
    }
}

// gpm_impl_begin only checks a squared radius, which is valid whenever a radius would be. The bound is
// then set from it directly, since its square root might not square back to it.
gpm_impl_search begin_search(Query query) {
#if HAS_radii2
    uint bits = radii2(query.number);
    gpm_impl_search search = gpm_impl_begin(query.position, uintBitsToFloat(bits));
    search.bound = search.ended ? 0u : (bits & 0x7FFFFFFFu) + 1u;
    return search;
#else
    return gpm_impl_begin(query.position, query_radius);
#endif
}

void answer(uint item, uint work) {
    Query query = query_of(item);
    gpm_work_budget = work;
    gpm_impl_search search = begin_search(query);
    uint points = find_own_subtree(search);
    if (COUNTS) {
        count_results(query, search, points);
    } else {
        write_results(query, search);
    }
}

void main() {
    answer_queries();
}
