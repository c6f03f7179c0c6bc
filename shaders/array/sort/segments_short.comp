// Sorts a batch that has short segments, in shared memory: see segments.h. Tags for all its keys are
// ordered by each digit of the key, and last by segment. Only then do the keys and values move, once. If
// the last segment does not fit beside the others, it is sorted afterwards, on its own.
#include "array/segments/division.glsl"
#include "array/sort/items.glsl"
#include "array/sort/radix_tile.glsl"
#include "array/sort/segments.h"

@option ROW_COUNT
@param zeroed survey                             // see segments.h
@param uint tiles_a_batch, first_bit, key_passes // key_passes digits are sorted, from first_bit up

const uint ROOM = ROWS * THREADS;

#include "array/sort/segment_starts.glsl"

shared uint starts_before[START_WORDS];

// For each of the invocation's places: two digits of the key that is there now, and in the low half
// where in the batch it came from.
uint tags[ROWS];

const uint PADDING_DIGITS = 0xFFFFu; // the highest digits, so that padding stays last

// Fills starts_before, and gives the number of segments that are not empty.
uint number_segments() {
    uint word = min(GP_THREAD, START_WORDS - 1u);
    uint total;
    uint before = gp_group_scan(GP_THREAD == word ? gp_bit_count(start_bits[word]) : 0u, total);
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
    return starts_before[source / 32u] + gp_bit_count(starts_through(source)) - 1u;
}

void stage_tag(uint row, uint two_digits) {
    stage[source_of(row)] = (source_of(row) < tile_size ? two_digits : PADDING_DIGITS) << 16 | source_of(row);
}

// Loads the digits for this pass and the next into the tags.
void fetch_digits(uint pass) {
    tile_size += GP_OPAQUE_ZERO; // or AMD's LLVM keeps every row's address through all passes, and spills
    if (pass < key_passes) {
        EACH_OWN_ROW(stage_tag(row, two_key_digits(real_source_of(row), first_bit + 8u * pass)))
    } else {
        EACH_OWN_ROW(stage_tag(row, segment_number(real_source_of(row))))
    }
    GP_BARRIER();
    EACH_OWN_ROW(tags[row] = stage[tags[row] & 0xFFFFu])
    GP_BARRIER();
}

void order_by_digit(uint tag_shift) {
    EACH_ROW(digits[row] = tags[row] >> tag_shift & 0xFFu)
    for (bool guess = !misordered;; guess = false) {
        clear_counters();
        GP_BARRIER();
        place_keys(first_place(count_digits(guess)));
        if (!guess || order_sources(true)) {
            break;
        }
        RENEW_DIGITS()
    }
    EACH_OWN_ROW(stage[places[row]] = tags[row])
    GP_BARRIER();
    EACH_OWN_ROW(tags[row] = stage[source_of(row)])
    GP_BARRIER();
}

void order_by_digits() {
    uint segments = number_segments();
    uint passes = key_passes + uint(segments > 1u) + uint(segments > DIGITS);
    EACH_ROW(tags[row] = PADDING_DIGITS << 16 | source_of(row))
    for (uint pass = 0u; pass < passes; pass++) {
        bool is_second = (pass < key_passes ? pass : pass - key_passes) % 2u == 1u;
        if (!is_second) {
            fetch_digits(pass);
        }
        order_by_digit(is_second ? 24u : 16u);
    }
}

// Moves one word of every item. All reads come before any write, so the output may be the input.
#define MOVE_WORDS(from, to)                                                                       \
    EACH_OWN_ROW(uint item = first_key + real_source_of(row); stage[source_of(row)] = from)        \
    GP_BARRIER();                                                                                  \
    EACH_OWN_ROW(uint item = first_key + source_of(row); uint word = stage[tags[row] & 0xFFFFu];   \
                 if (source_of(row) < tile_size) to = word)                                        \
    GP_BARRIER();

void move_items() {
    for (uint w = 0u; HAS_out_keys != 0 && w < uint(KEY_WORDS); w++) {
        MOVE_WORDS(keys_word(item, w), out_keys_word(item, w))
    }
#if HAS_values
    MOVE_WORDS(values(item), out_values(item))
#else
    EACH_OWN_ROW(if (source_of(row) < tile_size) {
        out_values(first_key + source_of(row)) = first_key + (tags[row] & 0xFFFFu);
    })
#endif
}

void main() {
    uint tiles = gp_ceil_div(gp_count(), steps_a_tile);
    uint first = cut_of(gp_group() * tiles_a_batch);
    uint end = min(cut_of(min((gp_group() + 1u) * tiles_a_batch, tiles)), segment_count());
    bool has_short = gp_zeroed(survey + SORT_SURVEY_BATCH(gp_group())) != 0u;
    if (offsets_are_bad() || !has_short) {
        return;
    }
    if (GP_THREAD == 0u) {
        misordered = false;
    }
    while (first < end) {
        first_key = offsets(first);
        uint next = offsets(end) - first_key <= ROOM ? end : end - 1u;
        if (next == first) {
            break; // a long segment
        }
        tile_size = offsets(next) - first_key;
        if (tile_size > 0u) {
            mark_starts(first, next);
            order_by_digits();
            move_items();
        }
        first = next;
    }
}
