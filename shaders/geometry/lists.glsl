// For a kernel that gives each query a list. It runs once to count the results, and once to write them.

@out out_counts                  // first run: the length of each query's list
@in starts                       // second run: where each query's list begins
@out out_indices, out_distances2 // second run: the lists, end to end
@param uint capacity             // second run: the results that the outputs have room for

const bool COUNTS = HAS_out_counts != 0;

// The query's first place in the outputs, and one past its last. There is no limit while counting.
uvec2 places_of(uint query) {
    return COUNTS ? uvec2(0u, GP_NONE) : min(uvec2(starts(query), starts(query + 1u)), capacity);
}
