// Orders a tile by each digit of its keys' offsets in their range, and last by segment. Only tags move:
// two digits of an item, above its source.
#include "array/sort/tile_bins.glsl"
#include "array/sort/tile_digit.glsl"

@param uint first_bit // lower bits are not compared

#define tag_of(row) tile.values[row] // by place; the values are loaded afterwards

const uint PADDING_DIGITS = 0xFFFFu; // the highest digits, so that padding stays last

uint two_key_digits(rank_range range, uint source, uint bit) {
    key_t offset = rank_minus(whole_rank(source), range.least);
    uint higher = bit + 8u < 32u * uint(KEY_WORDS) ? rank_digit(offset, bit + 8u) : 0u;
    return higher << 8 | rank_digit(offset, bit);
}

void stage_tag(uint row, uint two_digits) {
    stage[source_of(row)] = (source_of(row) < tile.size ? two_digits : PADDING_DIGITS) << 16 | source_of(row);
}

// Loads the digits for this pass and the next into the tags.
void fetch_digits(rank_range range, uint pass, uint key_passes) {
    forget_sources();
    if (SEGMENTED == 0 || pass < key_passes) {
        EACH_OWN_ROW(stage_tag(row, two_key_digits(range, real_source_of(row), first_bit + 8u * pass)))
    } else {
        EACH_OWN_ROW(stage_tag(row, segment_number(real_source_of(row))))
    }
    GP_BARRIER();
    EACH_OWN_ROW(tag_of(row) = stage[tag_of(row) & 0xFFFFu])
    GP_BARRIER();
}

void order_by_digit(uint tag_shift) {
    forget_sources();
    EACH_ROW(tile.digits[row] = tag_of(row) >> tag_shift & 0xFFu)
    for (bool guess = !misordered;; guess = false) {
        clear_counters();
        GP_BARRIER();
        place_items(scan_digits(count_digits(guess)));
        if (!guess || order_sources(true)) {
            break;
        }
        RENEW_DIGITS()
    }
    EACH_OWN_ROW(stage[tile.places[row]] = tag_of(row))
    GP_BARRIER();
    EACH_OWN_ROW(tag_of(row) = stage[source_of(row)])
    GP_BARRIER();
}

// Leaves the items' sources in order in sorted_word.
void order_by_digits(rank_range range) {
    uint key_passes = gp_ceil_div(max(bits_in(range.width), first_bit) - first_bit, DIGIT_BITS);
    uint segments = SEGMENTED != 0 ? segment_number(tile.size - 1u) + 1u : 1u;
    uint passes = key_passes + uint(segments > 1u) + uint(segments > DIGITS);
    EACH_ROW(tag_of(row) = PADDING_DIGITS << 16 | source_of(row))
    misordered = false;
    GP_BARRIER();
    for (uint pass = 0u; pass < passes; pass++) {
        bool is_second = (pass < key_passes ? pass : pass - key_passes) % 2u == 1u;
        if (!is_second) {
            fetch_digits(range, pass, key_passes);
        }
        order_by_digit(is_second ? 24u : 16u);
    }
    EACH_ROW(sorted_word(source_of(row)) = tag_of(row))
    GP_BARRIER();
}
