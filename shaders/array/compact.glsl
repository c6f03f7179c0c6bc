// A compaction of the items that the kernel's survives() picks.
//
// A team takes a run of the tile, a row of GP_LANES neighbouring items at a time. It keeps only a
// bit for each while the tile learns where its survivors go (lib/device/chain.glsl), so tiles are
// large, waits are few and many groups fit at once. Then each row's survivors are written side by
// side.
#include "lib/device/chain.glsl"
#include "lib/team/row_votes.glsl"

bool survives(uint item);

const uint ROWS = TILE / THREADS; // at most 32
const uint BATCH = 8u;            // rows whose loads are in flight together

uint row_start(uint tile, uint row) {
    return tile * TILE + (gp_team() * ROWS + row) * uint(GP_LANES);
}

// Bit r says whether the invocation's item of row r survives.
uint read_flags(uint tile) {
    uint first = row_start(tile, 0u) + gp_lane();
    if (first >= gp_count()) {
        return 0u;
    }
    uint bits = 0u;
    for (uint start = 0u; start < ROWS; start += BATCH) {
        for (uint k = 0u; k < BATCH; k++) {
            uint item = first + (start + k) * uint(GP_LANES);
            bits |= uint(survives(min(item, gp_count() - 1u))) << (start + k);
        }
    }
    uint rows = gp_ceil_div(gp_count() - first, uint(GP_LANES));
    return rows < 32u ? bits & ((1u << rows) - 1u) : bits;
}

uint tile_total(uint tile) {
    return gp_group_reduce(gp_bit_count(read_flags(tile)));
}

// For each row of a batch: its survivors, and the slot of the first.
gp_mask kept[BATCH];
uint first_slots[BATCH];

// GP_NONE if the item at that lane is dropped. Slots cannot wrap: no array has 2^31 items.
uint slot_of(uint k, uint lane) {
    uint slot = first_slots[k] + gp_mask_count(kept[k] & gp_lanes_below(lane));
    return gp_mask_has(kept[k], lane) ? slot : GP_NONE;
}

void write_batch(uint tile, uint start) {
#if HAS_out_indices
    for (uint k = 0u; k < BATCH; k++) {
        if (slot_of(k, gp_lane()) < index_capacity) {
            out_indices(slot_of(k, gp_lane())) = row_start(tile, start + k) + gp_lane();
        }
    }
#endif
#if HAS_out_records
    // The lanes share out a row's words in order. For a dropped item they read the tile's first,
    // which is in the cache, rather than branch.
    for (uint round = 0u; round < uint(RECORD_WORDS); round++) {
        uint lane = (round * uint(GP_LANES) + gp_lane()) / uint(RECORD_WORDS);
        uint part = (round * uint(GP_LANES) + gp_lane()) % uint(RECORD_WORDS);
        uint words[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            uint item = gp_mask_has(kept[k], lane) ? row_start(tile, start + k) + lane : tile * TILE;
            words[k] = records_word(item, part);
        }
        for (uint k = 0u; k < BATCH; k++) {
            if (slot_of(k, lane) < capacity) {
                out_records_word(slot_of(k, lane), part) = words[k];
            }
        }
    }
#endif
}

void write_survivors(uint tile, uint slot) {
    for (uint start = 0u; start < ROWS; start += BATCH) {
        for (uint k = 0u; k < BATCH; k++) {
            kept[k] = gp_votes(start + k);
            first_slots[k] = slot;
            slot += gp_mask_count(kept[k]);
        }
        if (slot != first_slots[0]) {
            write_batch(tile, start);
        }
    }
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

// One invocation gets the number of slots that the survivors need, and the others GP_NONE.
uint compact() {
    uint tile;
    if (!gp_chain_start(tile)) {
        return GP_NONE;
    }
    uint bits = read_flags(tile);
    uint in_tile;
    uint before_own = gp_group_scan(gp_bit_count(bits), in_tile);
    gp_chain_publish(tile, in_tile);
    uint before_team = gp_open_votes(bits, before_own);
    uint before_tile = gp_chain_prefix(tile, in_tile);
    uint base = gp_count_at(0u, base_latch);
    write_survivors(tile, base + before_tile + before_team);
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        uint wanted = base + min(before_tile + in_tile, ~base);
        write_counts(wanted);
        return wanted;
    }
    return GP_NONE;
}
