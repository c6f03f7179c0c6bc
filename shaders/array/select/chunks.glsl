// Lets a work group read only the *live* chunks of its tile: those that may hold a candidate. Each pass
// that reads a chunk notes its *floor*, the least of its ranks in the word that the pass narrows. A floor
// above the range rules the chunk out for good.
//
// The groups share the chunks equally, and are enough for a tile to have at most THREADS. The kernel
// declares `keys`, `floors` and `state`.
#include "array/key_order.glsl"
#include "array/select/state.h"
#include "lib/group/scan.glsl"

@param count key_count

// The kernel defines these. An invocation visits its share of a chunk's keys, then leaves that chunk.
void visit_rank(key_t rank);
void leave_chunk(uint chunk);

shared uint live_chunks[THREADS]; // in order

#define state_rank(at) key_t(uvec2(state(at), state((at) + 1u)))

// The tile's first chunk, and one past its last.
uvec2 chunks_of(uint tile) {
    uint chunks = gp_ceil_div(key_count(), SELECT_CHUNK);
    return min(uvec2(tile, tile + 1u) * gp_ceil_div(chunks, gp_group_count()), chunks);
}

// Fills live_chunks, and returns their number. It acts as a barrier.
uint list_live_chunks(uint tile) {
    uvec2 chunks = chunks_of(tile);
    uint chunk = chunks.x + GP_THREAD;
    uint bar = state(SELECT_BAR);
    bool is_live = chunk < chunks.y && floors(chunk) <= bar;
    gp_value total;
    gp_value before = gp_group_scan(gp_value(uint(is_live)), total);
    if (is_live) {
        live_chunks[gp_word(before, 0)] = chunk;
    }
    GP_BARRIER();
    return gp_word(total, 0);
}

void visit_whole_chunk(uint chunk, uint lane) {
    const uint UNIT_KEYS = KEY_WORDS == 1 ? 4u : 1u; // the keys that one read loads
    const uint READS = SELECT_CHUNK / SELECT_CHUNK_LANES / UNIT_KEYS;
    uvec4 batch[READS];
    for (uint k = 0u; k < GP_ROLLED(READS); k++) {
        uint unit = (chunk * READS + k) * SELECT_CHUNK_LANES + lane;
#if KEY_WORDS == 2
        batch[k] = keys_pair(unit).xyxy;
#else
        batch[k] = keys_quad(unit);
#endif
    }
    for (uint k = 0u; k < GP_ROLLED(READS); k++) {
        for (uint part = 0u; part < UNIT_KEYS; part++) {
            visit_rank(key_rank(key_t(KEY_WORDS == 2 ? batch[k].xy : uvec2(batch[k][part]))));
        }
    }
}

// Visits the keys of the first `count` live chunks, in no particular order.
void visit_live_chunks(uint count) {
    uint lane = GP_THREAD % SELECT_CHUNK_LANES;
    for (uint i = GP_THREAD / SELECT_CHUNK_LANES; i < count; i += THREADS / SELECT_CHUNK_LANES) {
        uint chunk = live_chunks[i];
        if (chunk < key_count() / SELECT_CHUNK) {
            visit_whole_chunk(chunk, lane);
        } else {
            for (uint item = chunk * SELECT_CHUNK + lane; item < key_count(); item += SELECT_CHUNK_LANES) {
                visit_rank(key_rank(read_key(item)));
            }
        }
        leave_chunk(chunk);
    }
}
