// Each output slot finds its source in `ends`, the inclusive scan of the counts. Neighbouring slots
// probe the same words, so a plain binary search is cheap.

// The first item whose run ends after the slot.
uint find_source(uint slot, uint items) {
    uint low = 0u;
    uint high = items - 1u;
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
    uint items = gp_count_at(item_max, item_slot);
    uint wanted = items > 0u ? ends(items - 1u) : 0u;
    if (gp_item() == 0u) {
        write_counts(wanted);
    }
    for (uint slot = gp_item(); slot < min(wanted, gp_count()); slot += gp_group_count() * THREADS) {
        uint source = find_source(slot, items);
#if HAS_out_sources
        out_sources(slot) = source;
#endif
#if HAS_out_ranks
        out_ranks(slot) = slot - (source > 0u ? ends(source - 1u) : 0u);
#endif
    }
}
