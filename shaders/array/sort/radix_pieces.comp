// One pass of the radix sort over the long segments. A group takes a piece: see pieces.glsl.
#include "array/sort/radix_pass.glsl"
#include "array/sort/pieces.glsl"

@in tile_state // each piece's digit counts, as scanned by offsets.comp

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

void find_first_targets(piece own) {
    digit_words before_piece, in_segment;
    EACH_DIGIT_WORD(k) {
        uint digit = own_digit(k) % DIGITS;
        uint in_all = gp_zeroed(histogram + digit);
        uint before_segment = keys_before(own.first_piece, digit, in_all);
        before_piece[k] = keys_before(gp_group(), digit, in_all) - before_segment;
        in_segment[k] = keys_before(own.end_piece, digit, in_all) - before_segment;
    }
    digit_words below = scan_digits(in_segment);
    EACH_DIGIT_WORD(k) {
        tile.digit_target[k] = own.segment_begin + below[k] + before_piece[k];
    }
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    piece own = find_piece(gp_group());
    if (own.first_key == own.end_key) {
        return;
    }
    find_first_targets(own);
    if (GP_THREAD == 0u) {
        misordered = gp_poll(guess_failed) != 0u;
    }
    for (uint first = own.first_key; first < own.end_key; first += TILE) {
        open_tile(first, own.end_key);
        GP_BARRIER();
        scatter_keys();
        GP_BARRIER();
    }
}
