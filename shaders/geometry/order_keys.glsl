// Writes the sort keys that order a batch of queries: a query's window, above its place in space.

@out out_keys
@param uint window_size // the queries in a window: see src/geometry/batch.c
@param uint place_bits

// Writes key i. `place` has place_bits bits, and should be close for queries that are close in space.
void write_order_key(uint i, uint query, uint place) {
    out_keys(i) = query / window_size << place_bits | place;
}
