// A work group builds the whole subtree of one tile in shared memory, with a thread for each leaf.

#include "geometry/group_box.glsl"
#include "neighbours/point_tree.glsl"

const uint LEAF_SIZE = 1u << LEAF_SHIFT;

// A split key, above the place of its record within the tile.
shared uint entries[TILE];
#define PLACE_BITS gp_highest_bit(TILE)

shared uint finite_in_tile;

uint tile_first;
uint tile_size;

// Places past the count act as NaN, and stay behind the real ones because they break ties.
uvec4 record_at(uint i) {
    uint place = entries[i] & (TILE - 1u);
    return place < tile_size ? records_quad(tile_first + place) : uvec4(GP_NONE);
}

Box leaf_box() {
    Box box = EMPTY_BOX;
    for (uint i = 0u; i < LEAF_SIZE; i++) {
        box = join(box, box_around(record_at(GP_THREAD * LEAF_SIZE + i).xyz));
    }
    return box;
}

void write_keys(uint run_leaves) {
    Box box = load_box(GP_THREAD & (0u - run_leaves));
    for (uint i = GP_THREAD * LEAF_SIZE; i < (GP_THREAD + 1u) * LEAF_SIZE; i++) {
        uint key = split_key(box, record_at(i).xyz, 32u - PLACE_BITS);
        entries[i] = key << PLACE_BITS | (entries[i] & (TILE - 1u));
    }
    GP_BARRIER();
}

// Compares each entry whose `gap` bit is clear with the one that differs from it by `flip`.
void exchange(uint used, uint gap, uint flip) {
    for (uint pair = GP_THREAD; pair < used / 2u; pair += THREADS) {
        uint i = 2u * pair - (pair & (gap - 1u));
        uint a = entries[i];
        uint b = entries[i ^ flip];
        entries[i] = min(a, b);
        entries[i ^ flip] = max(a, b);
    }
    GP_BARRIER();
}

// A bitonic sort of each run, but for its last steps: the first step of the last merge already puts
// the lower half of a run before the upper.
void halve_runs(uint used, uint run_size) {
    for (uint size = 2u; size <= run_size; size *= 2u) {
        exchange(used, size / 2u, size - 1u);
        for (uint gap = size / 4u; gap > 0u && (size < run_size || size == 2u * LEAF_SIZE);
             gap /= 2u) {
            exchange(used, gap, gap);
        }
    }
}

void write_boxes() {
    join_boxes(leaf_box(), 1u);
    for (uint size = 1u; size <= THREADS; size *= 2u) {
        if ((GP_THREAD & (size - 1u)) == 0u) {
            write_box(gp_item(), size, load_box(GP_THREAD));
        }
        if (size < THREADS) {
            join_runs(size);
        }
    }
}

void write_records() {
    uint finite = 0u;
    for (uint i = GP_THREAD; i < tile_size; i += THREADS) {
        uvec4 record = record_at(i);
        out_records_set_quad(tile_first + i, record);
        out_indices(tile_first + i) = record.w;
        finite += is_finite(record.xyz) ? 1u : 0u;
    }
    atomicAdd(finite_in_tile, finite);
    GP_BARRIER();
    if (GP_THREAD == 0u) {
        atomicAdd(out_finite_count(0u), finite_in_tile);
    }
}

void main() {
    tile_first = gp_group() * TILE;
    tile_size = min(gp_count() - tile_first, TILE);
    for (uint i = GP_THREAD; i < TILE; i += THREADS) {
        entries[i] = i;
    }
    finite_in_tile = 0u;
    GP_BARRIER();

    // Even one leaf is split once, which moves its non-finite points last.
    uint used = 2u << gp_highest_bit(max(tile_size, 2u * LEAF_SIZE) - 1u);
    for (uint run_size = used; run_size > LEAF_SIZE; run_size /= 2u) {
        join_boxes(leaf_box(), run_size / LEAF_SIZE);
        write_keys(run_size / LEAF_SIZE);
        halve_runs(used, run_size);
    }
    write_boxes();
    write_records();
}
