// Packs a tile's survivors in shared memory, learns where they go (lib/chain.glsl), and writes them
// out in order, so that the writes coalesce.
#include "lib/tile_scan.glsl"
#include "lib/chain.glsl"

// One-word records on their own are packed themselves; otherwise their indices are.
#define PACK_RECORDS (HAS_out_records && RECORD_WORDS == 1 && !HAS_out_indices)

shared uint packed_items[TILE];

uint tile_share(uint tile) {
    uint kept = 0u;
#if PHASE == LOOK_BACK
    // The rare route: kept narrow, so that it costs the usual one no registers.
    for (uint i = GP_THREAD; i < min(gp_count() - tile * TILE, TILE); i += THREADS) {
        kept += min(flags(tile * TILE + i), 1u);
    }
#else
    uvec4 keep[ROWS];
    GP_LOAD_TILE(keep, flags, flags_quad, tile, 0u)
    for (uint row = 0u; row < ROWS; row++) {
        uvec4 ones = min(keep[row], 1u);
        kept += ones.x + ones.y + ones.z + ones.w;
    }
#endif
    return kept;
}

void load_items(uint tile, out uvec4 items[ROWS]) {
#if PACK_RECORDS
    GP_LOAD_TILE(items, records, records_quad, tile, 0u)
#else
    for (uint row = 0u; row < ROWS; row++) {
        items[row] = 4u * gp_tile_quad(tile, row) + uvec4(0u, 1u, 2u, 3u);
    }
#endif
}

// Returns how many survive.
uint pack_tile(uint tile) {
    uvec4 keep[ROWS];
    uvec4 items[ROWS];
    GP_LOAD_TILE(keep, flags, flags_quad, tile, 0u)
    uint slots[ROWS];
    uint kept_bits = 0u;
    for (uint row = 0u; row < ROWS; row++) {
        uvec4 ones = min(keep[row], 1u);
        uint bits = ones.x | ones.y << 1 | ones.z << 2 | ones.w << 3;
        slots[row] = uint(bitCount(bits));
        kept_bits |= bits << (4u * row);
    }
    load_items(tile, items);
    uint kept = gp_scan_rows(slots);
    gp_chain_publish(tile, kept);
    for (uint row = 0u; row < ROWS; row++) {
        for (uint k = 0u; k < 4u; k++) {
            if ((kept_bits & 1u << (4u * row + k)) != 0u) {
                packed_items[slots[row]++] = items[row][k];
            }
        }
    }
    return kept;
}

void write_items(uint first_slot, uint items) {
#if HAS_out_indices
    for (uint i = GP_THREAD; i < items; i += THREADS) {
        out_indices(first_slot + i) = packed_items[i];
    }
#endif
#if PACK_RECORDS
    for (uint i = GP_THREAD; i < items; i += THREADS) {
        out_records(first_slot + i) = packed_items[i];
    }
#elif HAS_out_records
    for (uint word = GP_THREAD; word < items * uint(RECORD_WORDS); word += THREADS) {
        uint i = word / uint(RECORD_WORDS);
        uint part = word % uint(RECORD_WORDS);
        out_records_word(first_slot + i, part) = records_word(packed_items[i], part);
    }
#endif
}

void write_counts(uint wanted) {
#if HAS_out_count
    out_count(0u) = min(wanted, capacity);
#endif
#if HAS_out_total
    out_total(0u) = wanted;
#endif
    if (wanted > capacity) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
    }
}

void main() {
    uint tile;
    if (!gp_chain_start(tile)) {
        return;
    }
    uint kept = pack_tile(tile);
    uint before = gp_chain_prefix(tile, kept);
    uint base = gp_count_at(0u, base_slot);
    uint first_slot = base + min(before, ~base);
    write_items(first_slot, min(kept, capacity - min(first_slot, capacity)));
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        write_counts(first_slot + min(kept, ~first_slot));
    }
}
