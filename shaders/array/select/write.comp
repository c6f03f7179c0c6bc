// Hands over the first k of the sorted candidates.

void main() {
    uint taken = min(gp_count_at(item_max, item_latch), gp_count());
    uint slot = gp_item();
    if (slot < taken) {
#if HAS_out_keys
        for (uint w = 0u; w < uint(KEY_WORDS); w++) {
            out_keys_word(slot, w) = keys_word(slot, w);
        }
#endif
#if HAS_out_indices
        out_indices(slot) = indices(slot);
#endif
    }
#if HAS_out_count
    if (slot == 0u) {
        out_count(0u) = taken;
    }
#endif
}
