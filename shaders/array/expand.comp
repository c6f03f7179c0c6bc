// Expands item i into counts[i] output slots. An invocation takes a run of slots. It finds the first
// slot's item by bisecting `ends`, and gallops on from there for the others.
#include "lib/quads.glsl"

@in ends                          // the inclusive scan of the counts
@out quads out_sources, out_ranks // each slot's item, and its number among that item's slots
@out out_count, out_total         // the slots that fit `capacity`, and those needed
@param count item_count           // the input items; the pass's own count is the slots
@param uint capacity

const uint RUN = TILE / THREADS; // a multiple of 4

// Returns the first item whose outputs end after the slot, which must be one of `low` to `high`.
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

// Like bisect, but doubles its step from `low` first, so it is quick if the item is near.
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
    GP_WRITE_QUAD(out_sources, out_sources_set_quad, first / 4u, sources, first + 4u <= end, end)
    GP_WRITE_QUAD(out_ranks, out_ranks_set_quad, first / 4u, ranks, first + 4u <= end, end)
    return source;
}

void write_counts(uint wanted) {
    out_count(0u) = min(wanted, capacity);
    out_total(0u) = wanted;
    if (wanted > capacity && capacity > 0u) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
    }
}

void main() {
    uint items = item_count();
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
