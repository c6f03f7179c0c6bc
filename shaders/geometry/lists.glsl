// For a kernel that gives each query a list. It runs once to count the results, and once to write them.
#include "geometry/heavy.glsl"

@out out_counts                  // first run: the length of each query's list
@in starts                       // second run: where each query's list begins
@out out_indices, out_distances2 // second run: the lists, end to end
@param uint capacity             // second run: the results that the outputs have room for

const bool COUNTS = HAS_out_counts != 0;

#if SHARED

#define count_of_part() round_word(own_round, list_room + own_place)

// The part's share of its query's places. The parts' results follow each other in order.
uvec2 share_of(uvec2 places) {
    uint own = is_idle ? 0u : count_of_part();
    uint before;
    join_in_group(own, before);
    if (part_count > THREADS) {
        before += join_groups(own_part / THREADS);
    }
    return places.x + min(uvec2(before, before + own), places.y - places.x);
}

#else

// A list longer than the work allowed belongs to a heavy query. Other heavy queries write what they can
// here, and are overwritten later.
uvec2 share_of(uvec2 places) {
    return is_capped && places.y - places.x > light_work() ? places.xx : places;
}

#endif

// The first place in the outputs for this part of a query, and one past its last. There is no limit while
// counting.
uvec2 places_of(uint query) {
    return COUNTS ? uvec2(0u, GP_NONE) : share_of(min(uvec2(starts(query), starts(query + 1u)), capacity));
}

void end_count(uint query, uint count, bool complete) {
    end_part(complete);
#if SHARED
    if (!is_idle) {
        count_of_part() = count;
    }
#endif
    if (join_parts(count)) {
        out_counts(query) = count;
    }
}
