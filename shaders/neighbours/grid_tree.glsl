// What the two passes of src/neighbours/grid_tree.c share. They sort two sets by bucket: the grid's points,
// and the heavy queries. Each set is cut into equal chunks, one for each of `set_groups` work groups.

@inout quads tally     // each chunk's counts; each point's bucket; and each query's bucket and number
@inout heavy_list      // the first round's list, and after its room a slot near each query, by its number
@option BUCKETS        // a power of two
@param uint most_points, set_groups

const uint POINTS = 0u, QUERIES = 1u;

uint counts_at(uint set, uint chunk) {
    return (set * set_groups + chunk) * uint(BUCKETS);
}

// Where the bucket of item i is. A query's number follows that.
uint bucket_at(uint set, uint i) {
    return counts_at(2u, 0u) + (set == POINTS ? i : most_points + 2u * i);
}

// The chunk's first item, and one past its last.
uvec2 items_of(uint chunk, uint count) {
    return min((chunk + uvec2(0u, 1u)) * gp_ceil_div(count, set_groups), count);
}
