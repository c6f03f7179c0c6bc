// A search of the offsets, for a kernel that declares `offsets` and `segment_count`.

const uint PROBES = 7u; // reads in flight in a search

// The first boundary s for which offsets(s) + weight * s reaches the target, or one past the last.
uint find_boundary(uint target, uint weight) {
    uint low = 0u;
    uint high = segment_count() + 1u;
    while (low < high) {
        uint gap = (high - low) / (PROBES + 1u) + 1u;
        uint passed = 0u;
        for (uint k = 1u; k <= GP_ROLLED(PROBES); k++) {
            uint probe = low + k * gap - 1u;
            passed += uint(offsets(min(probe, high - 1u)) + weight * probe < target) & uint(probe < high);
        }
        low += passed * gap;
        high = min(high, low + gap - 1u);
    }
    return low;
}
