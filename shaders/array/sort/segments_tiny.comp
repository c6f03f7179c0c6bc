// Sorts the tiny segments that start in a tile of the division: a key's place is the number of keys
// of its segment that come before it. It also tells the later passes how many keys they have.
#include "array/segments/division.glsl"
#include "array/sort/outputs.glsl"
#include "array/sort/segments.h"
#include "lib/rows.glsl"

const uint ROOM = ROWS * THREADS;
const uint BLOCK = 4u;

#include "array/sort/segment_starts.glsl"

shared key_t ranks[ROOM + BLOCK]; // counting reads a little past the end
shared uint claims[ROOM];          // how many keys were counted to a place
shared key_t sorted_keys[ROOM];
shared uint sorted_values[ROOM];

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
    return uvec2(32u * low + uint(findMSB(before)), 32u * high + uint(findLSB(after)));
}

uint is_lower(uint other, key_t rank) {
    return uint(rank_less(ranks[other], rank));
}

// The first place of the keys that tie with this one.
uint count_lower(uint source) {
    uvec2 segment = segment_around(source);
    key_t rank = ranks[source];
    uint place = segment.x;
    uint block = segment.x;
    for (; block + BLOCK <= segment.y; block += BLOCK) {
        for (uint k = 0u; k < BLOCK; k++) {
            place += is_lower(block + k, rank);
        }
    }
    for (uint k = 0u; k < BLOCK - 1u; k++) {
        place += is_lower(block + k, rank) & uint(block + k < segment.y);
    }
    atomicAdd(claims[place], 1u);
    return place;
}

// To test for ties along the way would double the work, so only keys that have some look for them.
uint count_earlier_ties(uint source, uint place) {
    uint ties = 0u;
    if (claims[place] > 1u) {
        for (uint other = segment_around(source).x; other < source; other++) {
            ties += uint(ranks[other] == ranks[source]);
        }
    }
    return ties;
}

#define EACH_OWN(s) EACH_ROW(uint i = row * THREADS + GP_THREAD; s)

// Every key and value is read before any is written, so the output may be the input.
void sort_segments(uint first_segment, uint end_segment, uint first, uint size) {
    key_t own_keys[ROWS];
    uint own_values[ROWS];
    EACH_OWN(own_keys[row] = read_key(first + min(i, size - 1u)))
#if HAS_values
    EACH_OWN(own_values[row] = values(first + min(i, size - 1u)))
#else
    EACH_OWN(own_values[row] = first + i)
#endif
    mark_starts(first_segment, end_segment);
    EACH_OWN(ranks[i] = key_rank(own_keys[row]); claims[i] = 0u)
    GP_BARRIER();
    uint places[ROWS];
    EACH_OWN(if (i < size) places[row] = count_lower(i))
    GP_BARRIER();
    EACH_OWN(if (i < size) {
        uint place = places[row] + count_earlier_ties(i, places[row]);
        sorted_keys[place] = own_keys[row];
        sorted_values[place] = own_values[row];
    })
    GP_BARRIER();
    EACH_OWN(if (i < size) {
        write_key(first + i, sorted_keys[i]);
        write_value(first + i, sorted_values[i]);
    })
}

void main() {
    uvec2 segments = min(boundaries_of(gp_group()), uvec2(segment_count()));
    bool by_digits = gp_zeroed(survey + SORT_SURVEY_BATCH(gp_group() / tiles_a_batch)) != 0u;
    bool good = !offsets_are_bad();
    if (gp_item() == 0u) {
        bool any_long = good && gp_zeroed(survey + SORT_SURVEY_ANY_LONG) != 0u;
        out_long_count(0u) = any_long ? gp_count_at(item_max, item_latch) : 0u;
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
