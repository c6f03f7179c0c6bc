// One pass of the radix sort over the long segments. A group takes a piece: see pieces.glsl.
#include "array/sort/radix_pass.glsl"
#include "array/sort/pieces.glsl"

uint next_target; // of this invocation's digit

void publish_counts(uint tile, uint digit_count) {}

void find_shifts(uint tile, uint digit_count, uint digit_start) {
    if (GP_THREAD < DIGITS) {
        digit_shifts[GP_THREAD] = next_target - digit_start;
    }
    next_target += digit_count;
    GP_BARRIER();
}

void main() {
    piece own = find_piece(gp_group());
    if (own.first_key == own.end_key) {
        return;
    }
    if (GP_THREAD < DIGITS) {
        next_target = own.segment_begin + tile_state(own.own_state) - tile_state(own.segment_state);
    }
    if (GP_THREAD == 0u) {
        misordered = gp_poll(guess_failed) != 0u;
    }
    for (first_key = own.first_key; first_key < own.end_key; first_key += TILE) {
        tile_size = min(own.end_key - first_key, TILE);
        load_keys();
        clear_counters();
        GP_BARRIER();
        scatter_keys(0u);
        GP_BARRIER();
    }
}
