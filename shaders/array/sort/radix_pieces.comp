// One pass of the radix sort over the long segments. A group takes a piece: see pieces.glsl.
#include "array/sort/radix_pass.glsl"
#include "array/sort/pieces.glsl"

@in tile_state // each piece's digit counts, as scanned by offsets.comp

void publish_counts() {}

void find_shifts() {
    if (GP_THREAD < DIGITS) {
        digit_shifts[GP_THREAD] = tile.digit_target - tile.digit_start;
    }
    tile.digit_target += tile.digit_count;
    GP_BARRIER();
}

// How many keys with this invocation's digit are in the pieces before piece p. There is no branch, so that
// the loads of several calls overlap.
uint keys_before(uint p, uint in_all) {
    uint last = (gp_count() - 1u) / TILE;
    uint before = keys_before_tile(min(p, last), GP_THREAD % DIGITS);
    return p <= last ? before : in_all;
}

uint first_target(piece own) {
    uint in_all = gp_zeroed(histogram + GP_THREAD % DIGITS);
    uint before_segment = keys_before(own.first_piece, in_all);
    uint before_piece = keys_before(gp_group(), in_all) - before_segment;
    uint in_segment = keys_before(own.end_piece, in_all) - before_segment;
    uint total;
    return own.segment_begin + gp_group_scan(in_segment, total) + before_piece;
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    piece own = find_piece(gp_group());
    if (own.first_key == own.end_key) {
        return;
    }
    tile.digit_target = first_target(own);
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
