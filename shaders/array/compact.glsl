// Compaction: keeps, in order, the items for whose keys the kernel's survives() returns true.
//
// A tile lists its survivors in shared memory while it learns their first slot (lib/device/chain.glsl).
// Then all its invocations share the writing, so the writes coalesce however few items survive.
#include "array/key_order.glsl"
#include "lib/device/chain.glsl"
#include "lib/group/tile_scan.glsl"

@in wide quads keys
@in records                                         // optional: what to copy to out_records for each survivor
@out out_indices, out_records, out_count, out_total // out_total also counts survivors that do not fit
@option ROW_COUNT, RECORD_WORDS                     // quads for each invocation, and words in a record
@param count base                                   // the slot of the first survivor
@param uint capacity                                // slots in out_records, and the limit of out_count
@param uint index_capacity                          // slots in out_indices, which may exceed `capacity`

// The kernel defines this. `before` is the previous item's key; item 0 gets its own.
bool survives(uint item, key_t key, key_t before);

// A longer list would let fewer groups run at once, so a full tile takes several turns.
const uint LIST_ROWS = 5u;
const uint LIST_ROOM = LIST_ROWS * THREADS;

shared uint survivors[LIST_ROOM];

// Returns a bit for each item of the quad, set if the item survives.
uint test_quad(uint quad, bool is_whole) {
    uint first = 4u * quad;
    uint last = gp_count() - 1u;
    key_t before = read_key(min(max(first, 1u) - 1u, last));
    uint bits = 0u;
#if KEY_WORDS == 1
    uvec4 whole = is_whole ? keys_quad(quad) : uvec4(0u);
#endif
    for (uint k = 0u; k < 4u; k++) {
#if KEY_WORDS == 1
        key_t key = is_whole ? whole[k] : read_key(min(first + k, last));
#else
        key_t key = read_key(min(first + k, last));
#endif
        bits |= (uint(survives(first + k, key, before)) & uint(is_whole || first + k <= last)) << k;
        before = key;
    }
    return bits;
}

// Returns test_quad's four bits for each of the invocation's rows. A word has room for 8 rows.
uint test_tile(uint tile) {
    uint first = tile * (TILE / 4u);
    uint bits = 0u;
    if (gp_count() - tile * TILE >= TILE) {
        EACH_ROW(bits |= test_quad(first + gp_tile_quad(row), true) << 4u * row)
    } else if (gp_count() > 0u) {
        EACH_ROW(bits |= test_quad(first + gp_tile_quad(row), false) << 4u * row)
    }
    return bits;
}

// Counts a tile's survivors. Look-back seldom calls this, so its version is a loop, for less code.
uint tile_total(uint tile) {
#if PHASE == GP_CHAIN_LOOK_BACK
    uint share = 0u;
    for (uint row = 0u; row < gp_opaque(ROWS); row++) {
        share += gp_bit_count(test_quad(tile * (TILE / 4u) + gp_tile_quad(row), false));
    }
    return gp_group_reduce(share);
#else
    return gp_group_reduce(gp_bit_count(test_tile(tile)));
#endif
}

// Lists a quad's survivors. A place from an earlier turn has wrapped below 0, so one test rejects it too.
void list_quad(uint first, uint bits, uint place) {
    for (uint k = 0u; k < 4u; k++) {
        uint bit = bits >> k & 1u;
        if (bit != 0u && place < LIST_ROOM) {
            survivors[place] = first + k;
        }
        place += bit;
    }
}

// How many of the survivors fit, if the first goes to `slot`.
uint fitting(uint count, uint slot, uint room) {
    return min(count, room - min(slot, room));
}

const uint WORDS = max(uint(RECORD_WORDS), 1u);

uint batch[LIST_ROWS];

// Loads the listed records' words from `start` on. Neighbouring invocations take neighbouring words.
void load_batch(uint start, uint count) {
    if (HAS_out_records != 0 && start < count * WORDS) {
        for (uint k = 0u; k < LIST_ROWS; k++) {
            uint word = min(start + k * THREADS + GP_THREAD, count * WORDS - 1u);
            batch[k] = records_word(survivors[word / WORDS], word % WORDS);
        }
    }
}

void write_records(uint slot, uint count) {
    for (uint start = 0u; start < count * WORDS; start += LIST_ROOM) {
        for (uint k = 0u; k < LIST_ROWS; k++) {
            uint word = start + k * THREADS + GP_THREAD;
            if (word < count * WORDS) {
                out_records_word(slot + word / WORDS, word % WORDS) = batch[k];
            }
        }
        load_batch(start + LIST_ROOM, count);
    }
}

// Writes out the listed survivors. The caller has already called load_batch(0u, count).
void write_list(uint slot, uint count) {
    if (HAS_out_records != 0) {
        write_records(slot, fitting(count, slot, capacity));
    }
    for (uint i = GP_THREAD; HAS_out_indices != 0 && i < fitting(count, slot, index_capacity); i += THREADS) {
        out_indices(slot + i) = survivors[i];
    }
}

uint saturating_sum(uint a, uint b) {
    return a + min(b, ~a);
}

// Returns the slot after the tile's last. The first records are loaded early, to overlap the look-back.
uint write_survivors(uint tile) {
    uint bits = test_tile(tile);
    uint places[ROWS];
    EACH_ROW(places[row] = gp_bit_count(bits & 0xFu << 4u * row))
    uint count = gp_scan_rows(places);
    gp_chain_publish(tile, count);
    uint slot = base();
    for (uint first = 0u;; first += LIST_ROOM) {
        uint listed = min(count - first, LIST_ROOM);
        EACH_ROW(list_quad(tile * TILE + 4u * gp_tile_quad(row), bits >> 4u * row, places[row] - first))
        GP_BARRIER();
        load_batch(0u, listed);
        if (first == 0u) {
            slot = saturating_sum(slot, gp_chain_prefix(tile, count));
        }
        write_list(slot, listed);
        slot = saturating_sum(slot, listed);
        if (first + listed == count) {
            break;
        }
        GP_BARRIER();
    }
    return slot;
}

void write_counts(uint wanted) {
    out_count(0u) = min(wanted, capacity);
    out_total(0u) = wanted;
    if (wanted > capacity) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
    }
}

// Returns the number of slots that are needed to one invocation of the pass, and GP_NONE to the others.
uint compact() {
    uint tile;
    if (!gp_chain_start(tile)) {
        return GP_NONE;
    }
    uint wanted = write_survivors(tile);
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        write_counts(wanted);
        return wanted;
    }
    return GP_NONE;
}
