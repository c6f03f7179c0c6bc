// A bitmap over the keys of some neighbouring segments. A bit is set where each segment starts, and
// where the last one ends. The kernel first defines ROOM, the most keys that the segments can have.

const uint START_WORDS = ROOM / 32u + 1u;

shared uint start_bits[START_WORDS];

// Fills the bitmap for those segments. It acts as a barrier.
void mark_starts(uint first_segment, uint end_segment) {
    for (uint i = GP_THREAD; i < START_WORDS; i += THREADS) {
        start_bits[i] = i == 0u ? 1u : 0u;
    }
    GP_BARRIER();
    for (uint s = first_segment + GP_THREAD; s < end_segment; s += THREADS) {
        uint place = offsets(s + 1u) - offsets(first_segment);
        atomicOr(start_bits[place / 32u], 1u << place % 32u);
    }
    GP_BARRIER();
}

// The starts at or before a place, within its word.
uint starts_through(uint place) {
    return start_bits[place / 32u] & (GP_NONE >> (31u - place % 32u));
}
