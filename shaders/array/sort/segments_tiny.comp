// Sorts the tiny segments that start in a tile of the division: a key's place is the number of keys
// of its segment that come before it. It also tells the later passes how many keys they have.
#include "array/segments/division.glsl"
#include "array/sort/items.glsl"
#include "array/sort/segments.h"
#define ROW_COUNT SORT_TINY_ROWS
#include "lib/rows.glsl"

@out out_long_count  // the count of the passes over long segments: 0 if there are none
@param zeroed survey // see segments.h
@param uint tiles_a_batch

const uint ROOM = ROWS * THREADS;
const uint BLOCK = 4u;

#include "array/sort/segment_starts.glsl"

shared key_t ranks[ROOM + BLOCK]; // counting reads a little past the end
shared uint held_values[ROOM];

// The first place of the segment that holds this one, and one past its last.
uvec2 segment_around(uint place) {
    uint low = place / 32u;
    uint before = starts_through(place);
    uint high = low;
    uint after = start_bits[high] ^ before;
    while (before == 0u) {
        before = start_bits[--low];
    }
    while (after == 0u) {
        after = start_bits[++high];
    }
    return uvec2(32u * low + gp_highest_bit(before), 32u * high + gp_lowest_bit(after));
}

// A tie counts only if it comes earlier. Testing that for each key would double the work. So blocks before
// the key's own are compared with the next rank up, and the last loop adds the ties in its own block.
uint count_place(uint source) {
    uvec2 segment = segment_around(source);
    uint own_block = source - (source - segment.x) % BLOCK;
    key_t rank = ranks[source];
    uint place = rank == key_t(GP_NONE) ? own_block : segment.x; // the highest rank has no next_rank
    uint block = segment.x;
    for (; block + BLOCK <= segment.y; block += BLOCK) {
        key_t bound = block < own_block ? next_rank(rank) : rank;
        for (uint k = 0u; k < BLOCK; k++) {
            // NVIDIA makes two instructions of this, and three of adding the comparison's value.
            if (rank_less(ranks[block + k], bound)) {
                place++;
            }
        }
    }
    for (uint k = 0u; k < BLOCK - 1u; k++) {
        place += uint(rank_less(ranks[block + k], rank)) & uint(block + k < segment.y);
        place += uint(ranks[own_block + k] == rank) & uint(own_block + k < source);
    }
    return place;
}

#define EACH_OWN(s) EACH_ROW(uint i = row * THREADS + GP_THREAD; s)

// The output may be the input. Keys and values go to shared memory before the barrier, so that no
// compiler puts off a read until after a write.
void sort_segments(uint first_segment, uint end_segment, uint first, uint size) {
    key_t own_keys[ROWS];
    uint own_values[ROWS];
    EACH_OWN(own_keys[row] = read_key(first + min(i, size - 1u)))
    EACH_OWN(own_values[row] = read_value(first + min(i, size - 1u)))
    mark_starts(first_segment, end_segment);
    EACH_OWN(ranks[i] = key_rank(own_keys[row]); held_values[i] = own_values[row])
    GP_BARRIER();
    EACH_OWN(if (i < size) write_item(first + count_place(i), own_keys[row], held_values[i]))
}

void main() {
    uvec2 segments = min(boundaries_of(gp_group()), uvec2(segment_count()));
    bool by_digits = gp_zeroed(survey + SORT_SURVEY_BATCH(gp_group() / tiles_a_batch)) != 0u;
    bool good = !offsets_are_bad();
    if (gp_item() == 0u) {
        bool any_long = good && gp_zeroed(survey + SORT_SURVEY_ANY_LONG) != 0u;
        out_long_count(0u) = any_long ? item_count() : 0u;
    }
    if (good && !by_digits && segments.x < segments.y) {
        uint first = offsets(segments.x);
        uint last = offsets(segments.y - 1u);
        uint end = offsets(segments.y);
        bool last_is_long = end - last > SORT_TINY_LENGTH;
        uint size = (last_is_long ? last : end) - first;
        if (size > 0u) {
            sort_segments(segments.x, segments.y - uint(last_is_long), first, size);
        }
    }
}
