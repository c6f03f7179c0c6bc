// Copies items of WORDS words each or, with no source, fills item i with value + i * rise. A tile's
// words are spread over the invocations in order, so accesses coalesce whatever the item size.

@in source
@out target
@option WORDS
@param uint value, rise

void main() {
    uint first = gp_group() * TILE;
    uint words = min(gp_count() - first, TILE) * uint(WORDS);
    for (uint start = GP_THREAD; start < words; start += 4u * THREADS) {
        uvec4 batch;
        for (uint k = 0u; k < 4u; k++) {
            uint i = min(start + k * THREADS, words - 1u);
            uint item = first + i / uint(WORDS);
            batch[k] = HAS_source != 0 ? source_word(item, i % uint(WORDS)) : value + item * rise;
        }
        for (uint k = 0u; k < 4u; k++) {
            uint i = start + k * THREADS;
            if (i < words) {
                target_word(first + i / uint(WORDS), i % uint(WORDS)) = batch[k];
            }
        }
    }
}
