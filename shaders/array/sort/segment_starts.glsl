// A bit for each place of some neighbouring segments, set where one starts and at the end of the
// last. The kernel first defines ROOM, the most places.

const uint START_WORDS = ROOM / 32u + 1u;

shared uint start_bits[START_WORDS];

// Acts as a barrier.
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
