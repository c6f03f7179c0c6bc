// Each output slot finds its source in `ends`, the inclusive scan of the counts. An invocation takes
// a run of slots: it bisects all the items for the first, and gallops on from there for the rest.
#include "lib/quads.glsl"

const uint RUN = TILE / THREADS; // a multiple of 4

// The first item whose outputs end after the slot. It must be from `low` to `high`.
uint bisect(uint slot, uint low, uint high) {
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (ends(middle) > slot) {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return low;
}

// The same, in steps that follow the distance from `low`.
uint gallop(uint slot, uint low, uint last) {
    uint high = low;
    for (uint step = 1u; high < last && ends(high) <= slot; step *= 2u) {
        low = high + 1u;
        high = min(high + step, last);
    }
    return bisect(slot, low, high);
}

// Fills the four slots from `first`, or those below `end`. Returns the last one's source.
uint fill_quad(uint first, uint end, uint source, uint last) {
    uvec4 sources;
    uvec4 ranks;
    for (uint k = 0u; k < 4u; k++) {
        source = gallop(min(first + k, end - 1u), source, last);
        sources[k] = source;
        ranks[k] = first + k - (source > 0u ? ends(source - 1u) : 0u);
    }
#if HAS_out_sources
    GP_WRITE_QUAD(out_sources, out_sources_set_quad, first / 4u, sources, first + 4u <= end, end)
#endif
#if HAS_out_ranks
    GP_WRITE_QUAD(out_ranks, out_ranks_set_quad, first / 4u, ranks, first + 4u <= end, end)
#endif
    return source;
}

void write_counts(uint wanted) {
#if HAS_out_count
    out_count(0u) = min(wanted, capacity);
#endif
#if HAS_out_total
    out_total(0u) = wanted;
#endif
    if (wanted > capacity && capacity > 0u) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
    }
}

void main() {
    uint items = gp_count_at(item_max, item_latch);
    uint wanted = items > 0u ? ends(items - 1u) : 0u;
    if (gp_item() == 0u) {
        write_counts(wanted);
    }
    uint start = gp_item() * RUN;
    uint end = min(min(wanted, gp_count()), start + RUN);
    if (start < end) {
        uint source = bisect(start, 0u, items - 1u);
        for (uint first = start; first < end; first += 4u) {
            source = fill_quad(first, end, source, items - 1u);
        }
    }
}
