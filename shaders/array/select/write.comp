// Copies the first k of the sorted candidates to the outputs.

@in keys, indices
@out out_keys, out_indices, out_count
@option KEY_WORDS
@param uint wanted // k; the pass's own count is of the candidates

void main() {
    uint taken = min(wanted, gp_count());
    uint slot = gp_item();
    if (slot < taken) {
        for (uint w = 0u; w < uint(KEY_WORDS); w++) {
            out_keys_word(slot, w) = keys_word(slot, w);
        }
        out_indices(slot) = indices(slot);
    }
    if (slot == 0u) {
        out_count(0u) = taken;
    }
}
