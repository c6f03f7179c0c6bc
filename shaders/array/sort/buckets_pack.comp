// Acts on the plans' verdict, beside the first pass. The first group sets the gates and, after a shallow
// plan, packs the buckets into tiles for the finish. A batch is one tile or, if that would make too many
// batches, two. If the last plan counted its buckets and failed, all groups count the other digits.
#include "array/each_key.glsl"
#include "array/sort/buckets.h"
#include "array/sort/digit_counts.glsl"
#include "lib/group/scan.glsl"

@in wide quads keys
@out out_cuts         // see buckets_finish.comp
@option COUNTER_WORDS // at most 16 for each invocation
@param zeroed verdict, counters
@param uvec4 gates        // their latches, in the order of buckets.h; 0 for a gate that the sort lacks
@param uint room, spacing // the keys in a tile, and in a batch after a deep plan
@param uint most_batches  // at least half as many as there can be tiles

const uint WORDS = uint(COUNTER_WORDS);
const uint OWN_WORDS = WORDS / THREADS; // an invocation's *share* of the counters
const uint PACKED_SHARES = WORDS_A_PACKER / OWN_WORDS;

shared uint padded_counters[WORDS + WORDS / 32u];
shared uint tile_starts[THREADS]; // a bit for each bucket of each share
shared uint own_verdict;

#define counter_word(word) padded_counters[(word) + (word) / 32u]

uint bucket_size(uint share, uint bucket) {
    return counter_word(share * OWN_WORDS + bucket / 2u) >> bucket % 2u * 16u & 0xFFFFu;
}

void load_counters() {
    uint words[OWN_WORDS];
    for (uint i = 0u; i < OWN_WORDS; i++) {
        words[i] = gp_zeroed(counters + i * THREADS + GP_THREAD);
    }
    for (uint i = 0u; i < OWN_WORDS; i++) {
        counter_word(i * THREADS + GP_THREAD) = words[i];
    }
    GP_BARRIER();
}

// Packing goes bucket by bucket, so a few invocations, the *packers*, each start afresh.
void find_tile_starts(uint packer) {
    uint room_left = 0u;
    for (uint share = packer * PACKED_SHARES; share < (packer + 1u) * PACKED_SHARES; share++) {
        uint starts = 0u;
        for (uint bucket = 0u; bucket < 2u * OWN_WORDS; bucket++) {
            uint size = bucket_size(share, bucket);
            if (size > room_left) {
                starts |= 1u << bucket;
                room_left = room;
            }
            room_left -= size;
        }
        tile_starts[share] = starts;
    }
}

// Returns the number of batches.
uint write_cuts() {
    uint starts = tile_starts[GP_THREAD];
    uint key = 0u, tiles;
    for (uint bucket = 0u; bucket < 2u * OWN_WORDS; bucket++) {
        key += bucket_size(GP_THREAD, bucket);
    }
    key = gp_group_scan(key, tiles);
    uint tile = gp_group_scan(gp_bit_count(starts), tiles);
    uint cuts_a_tile = tiles > most_batches || GP_TEST_FALLBACKS != 0 ? 1u : 2u;
    for (uint bucket = 0u; starts != 0u; starts &= starts - 1u, tile++) {
        for (; bucket < gp_lowest_bit(starts); bucket++) {
            key += bucket_size(GP_THREAD, bucket);
        }
        out_cuts(cuts_a_tile * tile) = key;
        out_cuts(cuts_a_tile * (tile + 1u) - 1u) = key;
    }
    uint batches = gp_ceil_div(cuts_a_tile * tiles, 2u);
    if (GP_THREAD == 0u) {
        out_cuts(cuts_a_tile * tiles) = gp_count();
        out_cuts(2u * batches) = gp_count();
    }
    return batches;
}

uint pack() {
    load_counters();
    if (GP_THREAD < WORDS / WORDS_A_PACKER) {
        find_tile_starts(GP_THREAD);
    }
    GP_BARRIER();
    return write_cuts();
}

void set_gates(uint depth, uint shallow_batches) {
    gp_control[gates[GATE_PASS(SORT_SHALLOW)]] = depth == SORT_SHALLOW ? 0u : gp_count();
    gp_control[gates[GATE_FINISH(SORT_SHALLOW)]] = shallow_batches;
    if (gates[GATE_PASS(SORT_DEEP)] != 0u) {
        uint deep_batches = depth == SORT_DEEP ? gp_ceil_div(gp_count(), spacing) : 0u;
        gp_control[gates[GATE_PASS(SORT_DEEP)]] = depth != 0u ? 0u : gp_count();
        gp_control[gates[GATE_FINISH(SORT_DEEP)]] = deep_batches;
    }
}

void visit_key(key_t key, uint index) {
    count_digits(key_rank(key), 1u, uint(PASSES));
}

void main() {
    if (GP_THREAD == 0u) {
        own_verdict = gp_zeroed(verdict);
    }
    clear_digit_counts();
    GP_BARRIER();
    if (gp_group() == 0u) {
        uint batches = own_verdict == 2u * SORT_SHALLOW ? pack() : 0u;
        if (GP_THREAD == 0u) {
            set_gates(SORT_DEPTH_BY_VERDICT(own_verdict), batches);
        }
    }
    if (PASSES != 0 && own_verdict == 2u * SORT_MOST_DEPTH(uint(PASSES)) + 1u) {
        visit_own_share();
        GP_BARRIER();
        add_to_histogram();
    }
}
