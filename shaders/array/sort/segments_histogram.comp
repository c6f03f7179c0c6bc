// Counts every digit of every key of each long segment, for passes that look back, and clears their state.
// A group takes a run of neighbouring pieces.
#include "array/each_key.glsl"
#include "array/sort/digit_counts.glsl"
#include "array/sort/pieces.glsl"

@in wide quads keys
@inout digit_totals // DIGIT_COUNTS words for each long segment, which the survey has cleared

void visit_key(key_t key, uint index) {
    count_digits(key_rank(key), 0u, uint(PASSES));
}

// Counts a segment's keys from piece `first` to the one before `end`.
void count_pieces(piece first, uint end) {
    clear_digit_counts();
    GP_BARRIER();
    uint whole_tiles_end = first.segment_begin + (end - first.first_piece) * TILE;
    visit_keys(first.first_key, end == first.end_piece ? first.segment_end : whole_tiles_end);
    GP_BARRIER();
    for (uint i = GP_THREAD; i < DIGIT_COUNTS; i += THREADS) {
        atomicAdd(digit_totals(first.totals + i), digit_counts[i]);
    }
}

void main() {
    uint pieces = gp_ceil_div(gp_count(), TILE);
    uint share = gp_ceil_div(pieces, gp_group_count());
    uint end = min(gp_group() * share + share, pieces);
    for (uint p = gp_group() * share; p < end;) {
        piece first = find_piece(p);
        p = clamp(first.end_piece, p + 1u, end);
        if (first.first_key != first.end_key) {
            count_pieces(first, p);
        }
    }
    clear_tile_state();
}
