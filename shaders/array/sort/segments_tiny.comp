// Sorts the tiny segments that start in a tile of the division: a key's place is the number of keys
// of its segment that come before it. It also tells the later passes how many keys they have.
#include "array/segments/division.glsl"
#include "array/sort/outputs.glsl"
#include "array/sort/segments.h"

const uint ROOM = TILE + SORT_TINY_LENGTH;
const uint ROWS = ROOM / THREADS;

#include "array/sort/segment_starts.glsl"

// The keys' ranks, then the keys in order.
shared key_t staged_keys[ROOM];
shared uint sources[ROOM]; // by place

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

uint count_place(uint source) {
    uvec2 segment = segment_around(source);
    key_t rank = staged_keys[source];
    uint place = segment.x;
    for (uint other = segment.x; other < source; other++) {
        place += uint(!rank_less(rank, staged_keys[other]));
    }
    for (uint other = source + 1u; other < segment.y; other++) {
        place += uint(rank_less(staged_keys[other], rank));
    }
    return place;
}

#define EACH_PLACE(s)                                                                              \
    for (uint row = 0u; row < ROWS; row++) {                                                       \
        uint place = row * THREADS + GP_THREAD;                                                    \
        s;                                                                                         \
    }

// Every key and value is read before any is written, so the output may be the input.
void sort_segments(uint first_segment, uint end_segment) {
    uint first = offsets(first_segment);
    uint size = offsets(end_segment) - first;
    if (size == 0u) {
        return;
    }
    key_t own_keys[ROWS];
    uint own_values[ROWS];
    EACH_PLACE(own_keys[row] = read_key(first + min(place, size - 1u)))
#if HAS_values
    EACH_PLACE(own_values[row] = values(first + min(place, size - 1u)))
#else
    EACH_PLACE(own_values[row] = first + place)
#endif
    EACH_PLACE(staged_keys[place] = key_rank(own_keys[row]))
    mark_starts(first_segment, end_segment);
    for (uint source = GP_THREAD; source < size; source += THREADS) {
        sources[count_place(source)] = source;
    }
    GP_BARRIER();
    uint own_sources[ROWS];
    EACH_PLACE(own_sources[row] = sources[min(place, size - 1u)]; staged_keys[place] = own_keys[row])
    GP_BARRIER();
    EACH_PLACE(sources[place] = own_values[row])
    GP_BARRIER();
    EACH_PLACE(if (place < size) {
        write_key(first + place, staged_keys[own_sources[row]]);
        write_value(first + place, sources[own_sources[row]]);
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
        bool last_is_long = offsets(segments.y) - offsets(segments.y - 1u) > SORT_TINY_LENGTH;
        sort_segments(segments.x, segments.y - uint(last_is_long));
    }
}
