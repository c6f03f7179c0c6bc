// One pass of the radix sort over the long segments. A group takes a piece: see pieces.glsl.
#include "array/sort/radix_chain.glsl"
#include "array/sort/pieces.glsl"
#include "lib/device/tile_order.glsl"

@in digit_totals         // on the tuned path: see segments_histogram.comp
@param uint digit_number // which of the keys' digits the pass sorts by

piece own;

// A last piece's second tile takes the next number, so it looks back at the first.
chain own_chain() {
    return chain(own.first_piece, own.end_piece - 1u, own.segment_begin, own.segment_end);
}

#if GP_TUNED

void survey_segment() {
    EACH_DIGIT_WORD(k) {
        tile.digit_total[k] = digit_totals(own.totals + digit_number * DIGITS + own_digit(k) % DIGITS);
    }
}

#else

void publish_counts() {}

void find_shifts() {
    EACH_DIGIT_WORD(k) {
        if (OWNS_DIGITS) {
            digit_shifts[own_digit(k)] = tile.digit_target[k] - tile.digit_start[k];
        }
        tile.digit_target[k] += tile.digit_count[k];
    }
    GP_BARRIER();
}

// How many keys with the digit are in the pieces before piece p. There is no branch, so that the loads of
// several calls overlap.
uint keys_before(uint p, uint digit, uint in_all) {
    uint last = (gp_count() - 1u) / TILE;
    uint before = keys_before_tile(min(p, last), digit);
    return p <= last ? before : in_all;
}

void survey_segment() {
    digit_words before_piece;
    EACH_DIGIT_WORD(k) {
        uint digit = own_digit(k) % DIGITS;
        uint in_all = gp_zeroed(histogram + digit);
        uint before_segment = keys_before(own.first_piece, digit, in_all);
        before_piece[k] = keys_before(tile.number, digit, in_all) - before_segment;
        tile.digit_total[k] = keys_before(own.end_piece, digit, in_all) - before_segment;
    }
    tile.digit_target = first_targets();
    EACH_DIGIT_WORD(k) {
        tile.digit_target[k] += before_piece[k];
    }
}

#endif

void main() {
    if (gp_count() == 0u) {
        return;
    }
    tile.number = gp_claim_tile(sort_state + pass_index);
    own = find_piece(tile.number);
    if (own.first_key == own.end_key) {
        return;
    }
    survey_segment();
    if (GP_THREAD == 0u) {
        misordered = gp_poll(guess_failed) != 0u;
    }
    for (uint first = own.first_key; first < own.end_key; first += TILE, tile.number++) {
        open_tile(first, own.end_key);
        GP_BARRIER();
        scatter_keys();
        GP_BARRIER();
    }
}
