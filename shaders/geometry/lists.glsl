// For a kernel that gives each query a list. It runs once to count the results, and once to write them.

@out out_counts // only in the first run
@in starts      // only in the second, like the rest: where each query's list begins
@out out_indices, out_distances2
@param uint capacity

const bool COUNTS = HAS_out_counts != 0;

// The query's first place in the outputs, and one past its last. There is no limit while counting.
uvec2 places_of(uint query) {
    return COUNTS ? uvec2(0u, GP_NONE) : min(uvec2(starts(query), starts(query + 1u)), capacity);
}
