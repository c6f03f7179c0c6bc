// Has a work group call visit_key on keys of the block `keys`, in no particular order. The kernel
// declares that block with `quads`, and also with `wide` if a key can have two words.
#include "array/key_order.glsl"

// The kernel defines this.
void visit_key(key_t key, uint index);

#ifndef KEY_READS_AT_ONCE
#define KEY_READS_AT_ONCE (THREADS > 512u ? 2u : 4u) // two large groups must fit a processor's registers
#endif

const uint UNIT_KEYS = KEY_WORDS == 1 ? 4u : 1u; // the keys that one read loads

// `first` must be a multiple of UNIT_KEYS, or be equal to `end`.
void visit_aligned_keys(uint first, uint end) {
    const uint BATCH = uint(KEY_READS_AT_ONCE);
    uint end_unit = end / UNIT_KEYS;
    for (uint start = first / UNIT_KEYS + GP_THREAD; start < end_unit; start += BATCH * THREADS) {
        uvec4 batch[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            uint unit = min(start + k * THREADS, end_unit - 1u);
#if KEY_WORDS == 2
            batch[k] = keys_pair(unit).xyxy;
#else
            batch[k] = keys_quad(unit);
#endif
        }
        for (uint k = 0u; k < BATCH; k++) {
            if (start + k * THREADS < end_unit) {
                for (uint part = 0u; part < UNIT_KEYS; part++) {
                    visit_key(key_t(KEY_WORDS == 2 ? batch[k].xy : uvec2(batch[k][part])),
                              (start + k * THREADS) * UNIT_KEYS + part);
                }
            }
        }
    }
    uint left_over = max(end_unit * UNIT_KEYS, first) + GP_THREAD;
    if (left_over < end) {
        visit_key(read_key(left_over), left_over);
    }
}

void visit_keys(uint first, uint end) {
    uint aligned = min(gp_ceil_div(first, UNIT_KEYS) * UNIT_KEYS, end);
    if (first + GP_THREAD < aligned) {
        visit_key(read_key(first + GP_THREAD), first + GP_THREAD);
    }
    visit_aligned_keys(aligned, end);
}

// Visits this group's share of all the pass's keys. Shares are whole cache lines.
void visit_own_share() {
    uint share = gp_ceil_div(gp_count(), gp_group_count() * 32u) * 32u;
    uint first = min(gp_group() * share, gp_count());
    visit_aligned_keys(first, min(first + share, gp_count()));
}
