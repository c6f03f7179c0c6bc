// Sets the gates and, after a shallow plan, packs the buckets into tiles for the finish. It runs as one
// group, in which invocation d takes the buckets with high digit d, in order. A batch is one tile or, if that
// would make too many batches, two.
#include "array/sort/buckets.h"
#include "lib/group/scan.glsl"

@out out_gates, out_cuts // see buckets.h and buckets_finish.comp
@option COUNTER_WORDS    // 64 for each invocation
@param count key_count
@param zeroed verdict, counters
@param uint room, spacing // the keys in a tile, and in a batch after a deep plan
@param uint most_batches  // at least half as many as there can be tiles

const uint ROW = 64u;
const uint LOADS = 16u; // at once

shared uint rows[uint(COUNTER_WORDS) + THREADS]; // each is padded by a word, to start in its own bank

void load_counters() {
    for (uint first = GP_THREAD; first < uint(COUNTER_WORDS); first += LOADS * THREADS) {
        uint words[LOADS];
        for (uint k = 0u; k < LOADS; k++) {
            words[k] = gp_zeroed(counters + first + k * THREADS);
        }
        for (uint k = 0u; k < LOADS; k++) {
            rows[first + k * THREADS + (first + k * THREADS) / ROW] = words[k];
        }
    }
    GP_BARRIER();
}

// Packs the invocation's buckets, and moves `key` and `tile` past them. Each tile takes `cuts` of the cuts.
void pack_row(inout uint key, inout uint tile, uint cuts) {
    uint room_left = 0u;
    for (uint bucket = 0u; bucket < 2u * ROW; bucket++) {
        uint size = rows[GP_THREAD * (ROW + 1u) + bucket / 2u] >> bucket % 2u * 16u & 0xFFFFu;
        if (size > room_left) {
            if (cuts != 0u) {
                out_cuts(cuts * tile) = key;
                out_cuts(cuts * tile + cuts - 1u) = key;
            }
            tile++;
            room_left = room;
        }
        room_left -= size;
        key += size;
    }
}

// Returns the number of batches.
uint pack() {
    load_counters();
    uint key = 0u, tile = 0u, tiles;
    pack_row(key, tile, 0u);
    key = gp_group_scan(key, tiles);
    tile = gp_group_scan(tile, tiles);
    uint cuts = tiles > most_batches || GP_TEST_FALLBACKS != 0 ? 1u : 2u;
    pack_row(key, tile, cuts);
    uint batches = gp_ceil_div(cuts * tiles, 2u);
    if (GP_THREAD == 0u) {
        out_cuts(cuts * tiles) = key_count();
        out_cuts(2u * batches) = key_count();
    }
    return batches;
}

void main() {
    bool is_shallow = gp_zeroed(verdict) == 2u * SORT_SHALLOW;
    bool is_deep = gp_zeroed(verdict) == 2u * SORT_DEEP;
    uint batches = is_shallow ? pack() : 0u;
    if (GP_THREAD == 0u) {
        out_gates(GATE_PASS(SORT_SHALLOW)) = is_shallow ? 0u : key_count();
        out_gates(GATE_FINISH(SORT_SHALLOW)) = batches;
        out_gates(GATE_PASS(SORT_DEEP)) = is_shallow || is_deep ? 0u : key_count();
        out_gates(GATE_FINISH(SORT_DEEP)) = is_deep ? gp_ceil_div(key_count(), spacing) : 0u;
    }
}
