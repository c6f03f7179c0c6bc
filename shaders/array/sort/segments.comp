// Sorts the segments that fit a radix tile, in shared memory. A group takes those that start in its
// tile of array/segments/division.glsl, and orders them together, as one batch; the last one makes a
// batch of its own if it must. Only then do the keys and values move, once.
//
// A batch is ordered by its digits, and last by segment. If all its segments are short, each key's
// place is counted instead.
#include "array/key_order.glsl"
#include "array/segments/division.glsl"
#include "array/sort/radix_tile.glsl"

const uint ROOM = ROWS * THREADS;
const uint START_WORDS = ROOM / 32u + 1u;

shared uint start_bits[START_WORDS]; // by place; the batch's end counts as a start
shared uint starts_before[START_WORDS];
shared bool any_long;

// For each of the invocation's places: two digits of the key that is there now, and in the low half
// where in the batch it came from.
uint tags[ROWS];
uint tag_shift;

uint digit_of(uint row) {
    return tags[row] >> tag_shift & 0xFFu;
}

void mark_starts(uint first_segment, uint end_segment) {
    for (uint i = GP_THREAD; i < START_WORDS; i += THREADS) {
        start_bits[i] = 0u;
    }
    if (GP_THREAD == 0u) {
        any_long = false;
    }
    GP_BARRIER();
    for (uint s = first_segment + GP_THREAD; s < end_segment; s += THREADS) {
        uint end = offsets(s + 1u);
        atomicOr(start_bits[(end - first_key) / 32u], 1u << (end - first_key) % 32u);
        if (end - offsets(s) > SORT_COUNTED_LENGTH) {
            any_long = true;
        }
    }
    if (GP_THREAD == 0u) {
        atomicOr(start_bits[0], 1u);
    }
    GP_BARRIER();
}

// The starts at or before a place, within its word.
uint starts_through(uint place) {
    return start_bits[place / 32u] & (GP_NONE >> (31u - place % 32u));
}

#if KEY_WORDS == 1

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

// The first half of `stage` holds the ranks, and the second gets the order.
void order_by_counting() {
    EACH_OWN_ROW(stage[source_of(row)] = key_rank(read_key(first_key + real_source_of(row))))
    GP_BARRIER();
    for (uint source = GP_THREAD; source < tile_size; source += THREADS) {
        uvec2 segment = segment_around(source);
        uint rank = stage[source];
        uint place = segment.x;
        for (uint other = segment.x; other < segment.y; other++) {
            place += uint(other < source ? stage[other] <= rank : stage[other] < rank);
        }
        stage[ROOM / 2u + place] = source;
    }
    GP_BARRIER();
    EACH_OWN_ROW(tags[row] = stage[ROOM / 2u + real_source_of(row)])
    GP_BARRIER();
}

#endif

// Fills starts_before, and gives the number of segments that are not empty.
uint number_segments() {
    uint word = min(GP_THREAD, START_WORDS - 1u);
    uint total;
    uint before = gp_group_scan(GP_THREAD == word ? uint(bitCount(start_bits[word])) : 0u, total);
    if (GP_THREAD == word) {
        starts_before[word] = before;
    }
    return total - 1u;
}

uint two_key_digits(uint source, uint bit) {
    key_t rank = key_rank(read_key(first_key + source));
    return rank_digit(rank, bit) | (bit + 8u < 32u * uint(KEY_WORDS) ? rank_digit(rank, bit + 8u) << 8 : 0u);
}

uint segment_number(uint source) {
    return starts_before[source / 32u] + uint(bitCount(starts_through(source))) - 1u;
}

// Padding has the highest digits, so it stays last.
void stage_tag(uint row, uint digits) {
    stage[source_of(row)] = (source_of(row) < tile_size ? digits : 0xFFFFu) << 16 | source_of(row);
}

// Gives the tags the digit of this pass and the next.
void fetch_digits(uint pass) {
    if (pass < key_passes) {
        EACH_OWN_ROW(stage_tag(row, two_key_digits(real_source_of(row), first_bit + 8u * pass)))
    } else {
        EACH_OWN_ROW(stage_tag(row, segment_number(real_source_of(row))))
    }
    GP_BARRIER();
    EACH_OWN_ROW(tags[row] = stage[tags[row] & 0xFFFFu])
    GP_BARRIER();
}

void order_by_digit() {
    for (bool guess = !misordered;; guess = false) {
        clear_counters();
        GP_BARRIER();
        place_keys(count_digits(guess));
        if (!guess || guess_was_stable()) {
            break;
        }
    }
    EACH_OWN_ROW(stage[places[row] & 0xFFFFu] = tags[row])
    GP_BARRIER();
    EACH_OWN_ROW(tags[row] = stage[source_of(row)])
    GP_BARRIER();
}

void order_by_digits() {
    uint segments = number_segments();
    uint passes = key_passes + uint(segments > 1u) + uint(segments > DIGITS);
    EACH_ROW(tags[row] = source_of(row))
    for (uint pass = 0u; pass < passes; pass++) {
        bool is_second = (pass < key_passes ? pass : pass - key_passes) % 2u == 1u;
        if (!is_second) {
            fetch_digits(pass);
        }
        tag_shift = is_second ? 24u : 16u;
        order_by_digit();
    }
}

// All of a word's column is read before any of it is written, so the output may be the input.
#define MOVE_WORDS(from, to)                                                                       \
    EACH_OWN_ROW(uint item = first_key + real_source_of(row); stage[source_of(row)] = from)        \
    GP_BARRIER();                                                                                  \
    EACH_OWN_ROW(uint item = first_key + source_of(row); uint word = stage[tags[row] & 0xFFFFu];   \
                 if (source_of(row) < tile_size) to = word)                                        \
    GP_BARRIER();

void move_items() {
#if HAS_out_keys
    for (uint w = 0u; w < uint(KEY_WORDS); w++) {
        MOVE_WORDS(keys_word(item, w), out_keys_word(item, w))
    }
#endif
#if HAS_values
    MOVE_WORDS(values(item), out_values(item))
#elif HAS_out_values
    EACH_OWN_ROW(if (source_of(row) < tile_size) {
        out_values(first_key + source_of(row)) = first_key + (tags[row] & 0xFFFFu);
    })
#endif
}

void sort_batch(uint first_segment, uint end_segment) {
    mark_starts(first_segment, end_segment);
#if KEY_WORDS == 1
    if (!any_long && tile_size <= ROOM / 2u) {
        order_by_counting();
    } else
#endif
    {
        order_by_digits();
    }
    move_items();
}

void main() {
    uvec2 segments = min(boundaries_of(gp_group()), uvec2(segment_count()));
    uint end = offsets_are_bad() ? 0u : segments.y;
    if (GP_THREAD == 0u) {
        misordered = false;
    }
    for (uint first = segments.x; first < end;) {
        first_key = offsets(first);
        uint next = offsets(end) - first_key <= ROOM ? end : end - 1u;
        if (next == first) {
            break; // a long segment
        }
        tile_size = offsets(next) - first_key;
        if (tile_size > 0u) {
            sort_batch(first, next);
        }
        first = next;
    }
}
