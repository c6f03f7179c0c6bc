// Writes the keys that order a batch of queries.

@out out_keys
@param uint window_size          // queries
@param uint key_bits, place_bits // a key's window comes above its place

// `place` has place_bits bits, and is close for queries that are close.
void write_order_key(uint i, uint query, uint place) {
    out_keys(i) = query / window_size << place_bits | place;
}
