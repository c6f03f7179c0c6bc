// Gathers the items before the range (see state.h) and, after them, as many of those in it as there are
// slots for. Both kinds keep their order. So if the range is one rank that many share, the first are taken.
//
// A gp_value counts the two kinds. A tile counts its live chunks' candidates, learns their first slots
// (lib/device/chain.glsl), and then reads those chunks again.
#define GP_VALUE_WORDS 2
#define GP_COMBINE(a, b) ((a) + (b))
#define GP_IDENTITY uvec2(0u)
#include "array/select/chunks.glsl"
#include "lib/device/chain.glsl"

@in wide quads keys
@in floors, state
@out wide out_keys
@out out_indices
@param count slot_count

const uint OWN_KEYS = 4u; // neighbouring keys that an invocation writes in one turn

key_t first_rank, last_rank;
uvec2 visited;

uvec2 kind_of(key_t rank) {
    uint is_before = uint(rank_less(rank, first_rank));
    return uvec2(is_before, uint(!rank_less(last_rank, rank)) - is_before);
}

void visit_rank(key_t rank) {
    visited += kind_of(rank);
}

void leave_chunk(uint chunk) {}

uvec2 tile_total(uint tile) {
    visited = uvec2(0u);
    visit_live_chunks(list_live_chunks(tile));
    return gp_group_reduce(visited);
}

void write_candidate(uint slot, key_t key, uint item) {
#if KEY_WORDS == 2
    out_keys_set_pair(slot, key);
#else
    out_keys(slot) = key;
#endif
    out_indices(slot) = item;
}

// Writes the candidates among the live chunks' keys from `start` on, and returns how many there are.
uvec2 write_turn(uint start, uint live_keys, uvec2 slots) {
    uint place = start + OWN_KEYS * GP_THREAD;
    uint first = live_chunks[min(place, live_keys - 1u) / SELECT_CHUNK] * SELECT_CHUNK + place % SELECT_CHUNK;
    uint end = place < live_keys ? key_count() : 0u;
    key_t own[OWN_KEYS];
    uvec2 kinds[OWN_KEYS];
    uvec2 sum = uvec2(0u);
    for (uint k = 0u; k < GP_ROLLED(OWN_KEYS); k++) {
        own[k] = read_key(min(first + k, key_count() - 1u));
        kinds[k] = kind_of(key_rank(own[k])) * uint(first + k < end);
        sum += kinds[k];
    }
    uvec2 total;
    slots += gp_group_scan(sum, total);
    uint room = slot_count();
    for (uint k = 0u; k < GP_ROLLED(OWN_KEYS); k++) {
        uint slot = kinds[k].x != 0u ? slots.x : slots.y;
        if (kinds[k] != uvec2(0u) && slot < room) {
            write_candidate(slot, own[k], first + k);
        }
        slots += kinds[k];
    }
    return total;
}

// The chunks are listed again, since a look-back may have listed another tile's.
void write_tile(uint tile, uvec2 slots, uvec2 count) {
    uint live_keys = list_live_chunks(tile) * SELECT_CHUNK;
    uvec2 ends = min(slots + count, slot_count());
    for (uint start = 0u; start < live_keys && any(lessThan(slots, ends)); start += OWN_KEYS * THREADS) {
        slots += write_turn(start, live_keys, slots);
    }
}

void main() {
    first_rank = state_rank(SELECT_FIRST);
    last_rank = state_rank(SELECT_LAST);
    uvec2 first_slots = uvec2(0u, state(SELECT_BELOW));
    uint tile;
    // Under a GPU count, the last tiles may have no chunks. No tile waits for those.
    if (gp_chain_start(tile) && chunks_of(tile).x < chunks_of(tile).y) {
        uvec2 count = tile_total(tile);
        gp_chain_publish(tile, count);
        write_tile(tile, first_slots + gp_chain_prefix(tile, count), count);
    }
}
