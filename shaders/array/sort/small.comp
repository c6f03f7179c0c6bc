// Sorts some thousands of keys in one dispatch: a key's place is the number of keys that come before
// it. Every group reads all the keys, which is quadratic work, but it spreads over the whole GPU,
// where any faster method would need more dispatches or a single work group.
//
// A group finds the places of one tile, whose size is a power of two that divides THREADS. It orders
// the tile, then counts how many of the other keys fall into each gap between the tile's.
#include "array/sort/items.glsl"
#include "lib/group/scan.glsl"
#include "lib/device/last_group.glsl"

@inout received sorted   // only for a sort in place: three planes where sorted items wait
@option MOST_KEYS        // the words in a plane of `sorted`
@param uint most_keys    // a larger count is left to the radix sort
@param zeroed finished   // counts finished groups; GP_NONE if a second dispatch empties `sorted`
@param bool only_unparks // set in that second dispatch, which only copies `sorted` to the outputs

const uint BATCH = 4u;

shared key_t tile_ranks[TILE];
shared key_t ordered_ranks[TILE];
shared uint tile_places[TILE];
shared uint gaps[TILE]; // gap i is just before ordered_ranks[i]

key_t own_key;
uint own_value;
key_t batch[BATCH];

void load_batch(uint start) {
    for (uint k = 0u; k < BATCH; k++) {
        batch[k] = read_key(min(start + k * THREADS + GP_THREAD, gp_count() - 1u));
    }
}

// Padding ranks highest and comes last, so it is never counted.
void load_tile(uint own) {
    own_key = read_key(min(own, gp_count() - 1u));
    own_value = read_value(min(own, gp_count() - 1u));
    if (GP_THREAD < TILE) {
        tile_ranks[GP_THREAD] = own < gp_count() ? key_rank(own_key) : key_t(GP_NONE);
        tile_places[GP_THREAD] = 0u;
        gaps[GP_THREAD] = 0u;
    }
    GP_BARRIER();
}

uint precedes(key_t rank, key_t other, bool wins_ties) {
    return uint(rank_less(rank, other)) | (uint(rank == other) & uint(wins_ties));
}

// Orders the tile by counting. Each run of TILE invocations compares all its keys with a share of them.
void order_tile() {
    const uint SHARE = TILE * TILE / THREADS;
    uint own = GP_THREAD % TILE;
    key_t rank = tile_ranks[own];
    uint before = 0u;
    for (uint k = 0u; k < SHARE; k++) {
        uint other = GP_THREAD / TILE * SHARE + k;
        before += precedes(tile_ranks[other], rank, other < own);
    }
    atomicAdd(tile_places[own], before);
    GP_BARRIER();
    if (GP_THREAD < TILE) {
        ordered_ranks[tile_places[own]] = rank;
    }
    GP_BARRIER();
}

// Returns the gap that another tile's key falls into, or TILE if it comes after this whole tile.
uint find_gap(key_t rank, bool from_later_tile) {
    uint gap = 0u;
    for (int bit = int(gp_highest_bit(TILE)) - 1; bit >= 0; bit--) {
        gap += precedes(ordered_ranks[gap + (1u << bit) - 1u], rank, from_later_tile) << bit;
    }
    return gap + precedes(ordered_ranks[TILE - 1u], rank, from_later_tile);
}

// Each batch is loaded while the one before it is searched for.
void count_gaps() {
    for (uint start = 0u; start < gp_count(); start += BATCH * THREADS) {
        key_t keys_now[BATCH] = batch;
        load_batch(start + BATCH * THREADS);
        uint found[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            uint item = start + k * THREADS + GP_THREAD;
            uint gap = find_gap(key_rank(keys_now[k]), item / TILE > gp_group());
            found[k] = item < gp_count() && item / TILE != gp_group() ? gap : TILE;
        }
        for (uint k = 0u; k < BATCH; k++) {
            if (found[k] < TILE) {
                atomicAdd(gaps[found[k]], 1u);
            }
        }
    }
    GP_BARRIER();
}

uint find_place() {
    uint in_gap = GP_THREAD < TILE ? gaps[GP_THREAD] : 0u;
    uint total;
    uint in_earlier_gaps = gp_group_scan(in_gap, total);
    if (GP_THREAD < TILE) {
        gaps[GP_THREAD] = in_earlier_gaps + in_gap;
    }
    GP_BARRIER();
    uint in_tile = tile_places[GP_THREAD % TILE];
    return in_tile + gaps[in_tile];
}

// In a sort in place, the items wait in `sorted` until every group has read the input. Then the last
// group writes them out or, if they are too many for one group, a second dispatch does.
void park_item(uint place) {
    uvec2 key = uvec2(own_key);
    gp_send(sorted(place), key.x);
    if (KEY_WORDS == 2) {
        gp_send(sorted(2u * uint(MOST_KEYS) + place), key.y);
    }
    if (HAS_out_values != 0) {
        gp_send(sorted(uint(MOST_KEYS) + place), own_value);
    }
}

uvec3 parked_item(uint place) {
    return uvec3(gp_receive(sorted(place)),
                 KEY_WORDS == 2 ? gp_receive(sorted(2u * uint(MOST_KEYS) + place)) : 0u,
                 HAS_out_values != 0 ? gp_receive(sorted(uint(MOST_KEYS) + place)) : 0u);
}

// gp_receive is an atomic, and a batch of them should be in flight at once. So the reads go on past the
// count: a branch around them, or clamping them to one word, would serialise them.
void write_parked_rows(uint first) {
    uvec3 items[BATCH];
    for (uint row = 0u; row < BATCH; row++) {
        items[row] = parked_item((first + row * THREADS) % uint(MOST_KEYS));
    }
    for (uint row = 0u; row < BATCH; row++) {
        if (first + row * THREADS < gp_count()) {
            write_item(first + row * THREADS, key_t(items[row]), items[row].z);
        }
    }
}

void main() {
    if (gp_count() == 0u || gp_count() > most_keys) {
        return;
    }
    uint own = gp_group() * TILE + GP_THREAD % TILE;
    bool has_item = GP_THREAD < TILE && own < gp_count();
    if (HAS_sorted != 0 && only_unparks) {
        if (has_item) {
            uvec3 item = parked_item(own);
            write_item(own, key_t(item), item.z);
        }
        return;
    }
    load_batch(0u);
    load_tile(own);
    order_tile();
    count_gaps();
    uint place = find_place();
#if HAS_sorted
    if (has_item) {
        park_item(place);
    }
    if (finished != GP_NONE && gp_finishes_last(finished)) {
        for (uint first = GP_THREAD; first < gp_count(); first += BATCH * THREADS) {
            write_parked_rows(first);
        }
    }
#else
    if (has_item) {
        write_item(place, own_key, own_value);
    }
#endif
}
