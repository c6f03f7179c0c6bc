// A work group builds the whole subtree of one tile in shared memory, with a thread for each leaf. The
// last group to finish adds the nodes above the tiles.
#include "geometry/group_box.glsl"
#include "lib/device/last_group.glsl"
#include "lib/rows.glsl"
#include "neighbours/point_tree.glsl"

@in wide records
@out wide out_records
@out out_indices, out_children // each slot's index, and the boxes of each node's two children
@inout out_finite_count
@inout received boxes          // a Box for each subtree above the tiles, level by level from the root
@option ROW_COUNT              // the points in a leaf
@param uint upper_levels       // the tree's levels above the tiles
@param count split_count       // 0 leaves the points in their order, which is quicker
@param zeroed finished         // counts the groups

const uint LEAF_SIZE = ROWS;

// An entry is a split key, above the place of its record within the tile. A spare word after each leaf
// spreads the leaves over the banks.
shared uint entries[TILE + THREADS];
#define padded(i) ((i) + (i) / LEAF_SIZE)
#define own_entry(row) entries[GP_THREAD * (LEAF_SIZE + 1u) + (row)]
#define PLACE_BITS gp_highest_bit(TILE)

shared uint finite_in_tile;

uint tile_first;
uint tile_size;

uint held[ROWS]; // the entries that this invocation is working on
uvec3 positions[ROWS];

// Places past the count read as NaN. They stay behind real NaNs, since an entry's place breaks ties.
uvec4 record_of(uint entry) {
    uint place = entry % TILE;
    uvec4 record = records_quad(tile_first + min(place, tile_size - 1u));
    return uvec4(place < tile_size ? record.x : GP_NONE, record.yzw);
}

// Loads this invocation's leaf into `held` and `positions`, and returns the leaf's box.
Box load_leaf() {
    EACH_ROW(held[row] = own_entry(row) % TILE; positions[row] = record_of(held[row]).xyz)
    Box box = EMPTY_BOX;
    EACH_ROW(box = join(box, box_around(positions[row])))
    return box;
}

void exchange(inout uint low, inout uint high) {
    uint least = min(low, high);
    high = max(low, high);
    low = least;
}

#define EXCHANGE_IF(condition, gap) EACH_ROW(if (condition) exchange(held[row], held[(row + (gap)) % ROWS]))

// Gives the leaf's entries new keys, and orders them by odd-even transposition. Odd leaves descend.
void sort_leaf(Box run_box) {
    EACH_ROW(held[row] |= split_key(run_box, positions[row], 32u - PLACE_BITS) << PLACE_BITS)
    for (uint turn = 0u; turn < gp_opaque(ROWS / 2u); turn++) {
        EXCHANGE_IF(row % 2u == 0u, 1u)
        EXCHANGE_IF(row % 2u == 1u && row + 1u < ROWS, 1u)
    }
    EACH_ROW(own_entry(GP_THREAD % 2u == 0u ? row : ROWS - 1u - row) = held[row])
    GP_BARRIER();
}

// Four steps of a bitonic merge, in registers, down to a gap of 2^shift. Runs that have the bit
// `descending` in their places descend.
void merge_steps(uint shift, uint descending) {
    uint first = GP_THREAD + (GP_THREAD >> shift << shift) * (ROWS - 1u);
    uint flip = (first & descending) != 0u ? GP_NONE : 0u;
    EACH_ROW(held[row] = entries[padded(first) + padded(row << shift)] ^ flip)
    EXCHANGE_IF((row & 8u) == 0u, 8u)
    EXCHANGE_IF((row & 4u) == 0u, 4u)
    EXCHANGE_IF((row & 2u) == 0u, 2u)
    EXCHANGE_IF((row & 1u) == 0u, 1u)
    EACH_ROW(entries[padded(first) + padded(row << shift)] = held[row] ^ flip)
    GP_BARRIER();
}

// Puts the lower half of each run before the upper. This is a bitonic sort that stops early, since the
// first step of the last merge already parts the halves. Steps come in fours, and a repeat is harmless.
void halve_runs(uint run_size) {
    for (uint size = 2u * LEAF_SIZE; size <= run_size; size *= 2u) {
        uint shift = gp_highest_bit(size);
        do {
            shift = max(shift, 4u) - 4u;
            merge_steps(shift, size % run_size);
        } while (shift > 0u && (size < run_size || size == 2u * LEAF_SIZE));
    }
}

// Writes the box of the subtree of `size` leaves from `first` on into its parent, if it has one.
void write_box(uint first, uint size, Box box) {
    uint parent = first | size;
    if (parent < gp_ceil_div(gp_count(), LEAF_SIZE)) {
        uint child = 2u * parent + (parent == first ? 1u : 0u);
        uvec3 low = floatBitsToUint(from_ordered(~box.not_low));
        uvec3 high = floatBitsToUint(from_ordered(box.high));
        out_children_word(child, 0u) = low.x;
        out_children_word(child, 1u) = low.y;
        out_children_word(child, 2u) = low.z;
        out_children_word(child, 3u) = high.x;
        out_children_word(child, 4u) = high.y;
        out_children_word(child, 5u) = high.z;
    }
}

// Writes the boxes of the tile's subtrees, and extends those of the subtrees above it.
void write_boxes() {
    for (uint size = 1u; size <= THREADS; size *= 2u) {
        if ((GP_THREAD & (size - 1u)) == 0u) {
            write_box(gp_item(), size, load_box(GP_THREAD));
        }
        if (size < THREADS) {
            join_runs(size);
        }
    }
    for (uint i = GP_THREAD; i < 6u * upper_levels; i += THREADS) {
        uint level = i / 6u;
        uint above = (1u << level) - 1u + (gp_group() >> (upper_levels - level));
        atomicMax(boxes_word(above, i % 6u), box_word(0u, i % 6u));
    }
}

#define received_word(i, w) gp_receive(boxes_word(i, w))

void write_upper_boxes() {
    for (uint i = GP_THREAD + 1u; i < 1u << upper_levels; i += THREADS) {
        uint level = gp_highest_bit(i);
        uint size = THREADS << (upper_levels - level);
        write_box((i - (1u << level)) * size, size, LOAD_BOX(received_word, i - 1u));
    }
}

void write_records() {
    uint finite = 0u;
    EACH_ROW(uint i = row * THREADS + GP_THREAD; uvec4 record = record_of(entries[padded(i)]);
             positions[row] = record.xyz; held[row] = record.w)
    EACH_ROW(uint i = row * THREADS + GP_THREAD; if (i < tile_size) {
        out_records_set_quad(tile_first + i, uvec4(positions[row], held[row]));
        out_indices(tile_first + i) = held[row];
        finite += is_finite(positions[row]) ? 1u : 0u;
    })
    atomicAdd(finite_in_tile, finite);
    GP_BARRIER();
    if (GP_THREAD == 0u) {
        atomicAdd(out_finite_count(0u), finite_in_tile);
    }
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    tile_first = gp_group() * TILE;
    tile_size = min(gp_count() - tile_first, TILE);
    EACH_ROW(own_entry(row) = GP_THREAD * LEAF_SIZE + row)
    finite_in_tile = 0u;

    // Even one leaf is split once, which moves its non-finite points last.
    uint whole = 2u << gp_highest_bit(max(tile_size, 2u * LEAF_SIZE) - 1u);
    for (uint run_size = split_count() != 0u ? whole : LEAF_SIZE;; run_size /= 2u) {
        uint run_leaves = run_size / LEAF_SIZE;
        join_boxes(load_leaf(), run_leaves);
        if (run_leaves == 1u) {
            break;
        }
        sort_leaf(load_box(GP_THREAD & (0u - run_leaves)));
        halve_runs(run_size);
    }
    write_boxes();
    write_records();
    if (gp_finishes_last(finished)) {
        write_upper_boxes();
    }
}
