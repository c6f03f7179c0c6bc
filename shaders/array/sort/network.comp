// Runs many steps of a sorting network on one tile. Every comparator puts the smaller key at the
// lower index, so keys past the count can be taken as infinite, and never move.
//
// A step at bit b pairs index i with i ^ 2^b or, as a mirror step, with i ^ (2^(b+1) - 1). So a run of
// steps at neighbouring bits stays within a small set of indices, which `spread` lists. `spread` is used
// twice: to pick the tile's keys from the array, and to pick an invocation's 8 from the tile.
//
// The lowest `column_bits` bits of an index in the tile are those of the index in the array, so that
// accesses coalesce, and no step is at those bits. The others are the array's bits from `low_bit` up.
#include "array/key_order.glsl"

@inout keys, values
@option BALANCED, LOG2_TILE // BALANCED picks the periodic balanced network, in place of the bitonic
@param count item_count     // the pass's own count is rounded up to whole sets of indices
@param uint idle_count      // with no more keys than this, the steps have nothing to do
@param uint low_bit, column_bits
@param uint top_bits        // the last sweep starts just under this bit of the tile
@param uint sweeps          // runs of steps down the tile's bits
@param bool starts_merge    // each sweep starts with a mirror step

const uint TILE_BITS = uint(LOG2_TILE);
const uint OWN_BITS = 3u;
const uint OWN = 1u << OWN_BITS;

shared uint tile_keys[TILE];
#if HAS_values
shared uint tile_values[TILE];
#endif

uint key_count;
uint own_keys[OWN];
uint own_values[OWN];

// Returns the index of a member of a set, by inserting `member` into `set` at bit `low`. If `member` has
// the `pivot` bit, the bits below are inverted, which puts the partners of mirror steps in one set.
uint spread(uint set, uint member, uint low, uint width, uint pivot) {
    uint below = (1u << low) - 1u;
    uint inverted = (member & pivot) != 0u ? below : 0u;
    return (set & ~below) << width | member << low | ((set & below) ^ inverted);
}

// The pivot for a run whose first step, or whose every step, is a mirror.
uint pivot_for(uint width, bool mirror_first) {
    return BALANCED != 0 ? 1u : mirror_first ? 1u << (width - 1u) : 0u;
}

// Maps an index in this group's tile to its index in the array.
uint array_index(uint local) {
    uint width = TILE_BITS - column_bits;
    uint row = spread(gp_group(), local >> column_bits, low_bit - column_bits, width,
                      pivot_for(width, starts_merge));
    return row << column_bits | (local & ((1u << column_bits) - 1u));
}

// Maps an index in the tile to shared memory, avoiding bank conflicts whichever bits the steps are at.
uint swizzle(uint local) {
    return local ^ (local >> OWN_BITS & 31u);
}

// Like key_rank, but decode can undo it. So the two zeros do not tie, and nor do NaNs, which is allowed
// in an unstable sort. The subtraction wraps negative NaNs round to the top.
uint encode(uint key) {
#if FLOAT_KEYS
    key = (key >= 0x80000000u ? ~key : key | 0x80000000u) - 0x007FFFFFu;
#endif
    return key ^ key_flip;
}

uint decode(uint code) {
    code ^= key_flip;
#if FLOAT_KEYS
    code += 0x007FFFFFu;
    code = code >= 0x80000000u ? code & 0x7FFFFFFFu : ~code;
#endif
    return code;
}

void load_tile() {
    for (uint k = 0u; k < OWN; k++) {
        uint index = array_index(k * THREADS + GP_THREAD);
        own_keys[k] = index < key_count ? encode(keys(index)) : 0xFFFFFFFFu;
#if HAS_values
        own_values[k] = index < key_count ? values(index) : 0u;
#endif
    }
    for (uint k = 0u; k < OWN; k++) {
        tile_keys[swizzle(k * THREADS + GP_THREAD)] = own_keys[k];
#if HAS_values
        tile_values[swizzle(k * THREADS + GP_THREAD)] = own_values[k];
#endif
    }
    GP_BARRIER();
}

void store_tile() {
    for (uint k = 0u; k < OWN; k++) {
        uint local = k * THREADS + GP_THREAD;
        uint index = array_index(local);
        if (index < key_count) {
            keys(index) = decode(tile_keys[swizzle(local)]);
#if HAS_values
            values(index) = tile_values[swizzle(local)];
#endif
        }
    }
}

void step_in_registers(uint bit, uint partner_mask) {
    for (uint a = 0u; a < OWN; a++) {
        if ((a & 1u << bit) == 0u) {
            uint b = a ^ partner_mask;
            uvec2 pair = uvec2(own_keys[a], own_keys[b]);
            own_keys[a] = min(pair.x, pair.y);
            own_keys[b] = max(pair.x, pair.y);
#if HAS_values
            uvec2 moved = uvec2(own_values[a], own_values[b]);
            own_values[a] = pair.y < pair.x ? moved.y : moved.x;
            own_values[b] = pair.y < pair.x ? moved.x : moved.y;
#endif
        }
    }
}

// Runs, in registers, the steps at up to OWN_BITS bits of the tile, from bit `end` - 1 downwards.
void run_window(uint end, bool mirror_first) {
    uint low = max(end, OWN_BITS) - OWN_BITS;
    uint slots[OWN];
    for (uint k = 0u; k < OWN; k++) {
        slots[k] = swizzle(spread(GP_THREAD, k, low, OWN_BITS, pivot_for(OWN_BITS, mirror_first)));
        own_keys[k] = tile_keys[slots[k]];
#if HAS_values
        own_values[k] = tile_values[slots[k]];
#endif
    }
    for (uint k = 0u; k < OWN_BITS; k++) {
        uint bit = OWN_BITS - 1u - k;
        if (low + bit < end && low + bit >= column_bits) {
            if (BALANCED != 0 || (mirror_first && low + bit + 1u == end)) {
                step_in_registers(bit, (2u << bit) - 1u);
            } else {
                step_in_registers(bit, 1u << bit);
            }
        }
    }
    for (uint k = 0u; k < OWN; k++) {
        tile_keys[slots[k]] = own_keys[k];
#if HAS_values
        tile_values[slots[k]] = own_values[k];
#endif
    }
    GP_BARRIER();
}

// A pass makes `sweeps` sweeps of steps down the tile's bits. Each bitonic sweep starts a bit higher
// than the one before, and the last just under `top_bits`. Every balanced sweep starts there.
void main() {
    key_count = item_count();
    if (key_count <= idle_count || array_index(0u) >= key_count) {
        return;
    }
    load_tile();
    for (uint sweep = 0u; sweep < sweeps; sweep++) {
        uint top = BALANCED != 0 ? top_bits : top_bits + 1u + sweep - sweeps;
        for (uint end = top; end > column_bits; end = max(end, OWN_BITS) - OWN_BITS) {
            run_window(end, end == top && starts_merge);
        }
    }
    store_tile();
}
