// Sets the gates and, after a shallow plan, packs the buckets into batches that each fit a tile of the
// finish. It runs as one group, in which invocation d takes the buckets with high digit d, in order.
#include "array/sort/buckets.h"
#include "lib/group/scan.glsl"

@out out_gates, out_cuts // see buckets.h and buckets_finish.comp
@option COUNTER_WORDS    // 64 for each invocation
@param count key_count
@param zeroed verdict, counters
@param uint room, spacing // the keys in a tile, and in a batch after a deep plan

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

// Packs the invocation's buckets, and moves `key` and `batch` past them.
void pack_row(inout uint key, inout uint batch, bool writes) {
    uint room_left = 0u;
    for (uint bucket = 0u; bucket < 2u * ROW; bucket++) {
        uint size = rows[GP_THREAD * (ROW + 1u) + bucket / 2u] >> bucket % 2u * 16u & 0xFFFFu;
        if (size > room_left) {
            if (writes) {
                out_cuts(2u * batch) = key;
                out_cuts(2u * batch + 1u) = key;
            }
            batch++;
            room_left = room;
        }
        room_left -= size;
        key += size;
    }
}

// Returns the number of batches.
uint pack() {
    load_counters();
    uint key = 0u, batch = 0u, batches;
    pack_row(key, batch, false);
    key = gp_group_scan(key, batches);
    batch = gp_group_scan(batch, batches);
    pack_row(key, batch, true);
    if (GP_THREAD == 0u) {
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
