// Divides a sort's work, and finds which kinds of segment are where: see segments.h and pieces.glsl.
#include "array/segments/divide.glsl"
#include "array/sort/segments.h"

@out quads out_digit_totals // on the tuned path: see segments_histogram.comp
@param zeroed survey, piece_words
@param uint steps_a_batch, piece_size // piece_size is a radix tile, so also the longest short segment
@param uint totals_a_segment          // 0 on the portable path

void note_segment(uint segment, uint begin, uint end) {
    if (end - begin > SORT_TINY_LENGTH && end - begin <= piece_size) {
        gp_zeroed(survey + SORT_SURVEY_BATCH((begin + segment) / steps_a_batch)) = 1u;
    }
}

// Finds the segment that holds item piece * piece_size, and records it if it is long. The segment's first
// piece also clears its digit totals.
void find_long_segment(uint piece) {
    uint after = find_boundary(piece * piece_size + 1u, 0u);
    uint begin = offsets(max(after, 1u) - 1u);
    uint end = offsets(min(after, segment_count()));
    // With bad offsets, the segment may begin after the item. Its totals could then lie out of bounds.
    if (end - begin <= piece_size || begin > piece * piece_size) {
        return;
    }
    // Both numbers rise from each long segment to the next, so no two share their totals.
    uint totals = min(after - 1u, begin / piece_size) * totals_a_segment;
    uint words = piece_words + SORT_PIECE_WORDS * piece;
    gp_zeroed(words + SORT_PIECE_BEGIN) = begin;
    gp_zeroed(words + SORT_PIECE_END) = end;
    gp_zeroed(words + SORT_PIECE_TOTALS) = totals;
    gp_zeroed(survey + SORT_SURVEY_ANY_LONG) = 1u;
    if (piece * piece_size - begin < piece_size) {
        for (uint i = 0u; i < totals_a_segment; i += 4u) {
            out_digit_totals_set_quad((totals + i) / 4u, uvec4(0u));
        }
    }
}

void main() {
    // Pieces are dealt out from the last invocation, since the first ones search for cuts in divide().
    uint threads = gp_group_count() * THREADS;
    uint piece_count = gp_ceil_div(item_count(), piece_size);
    for (uint piece = threads - 1u - gp_item(); piece < piece_count; piece += threads) {
        find_long_segment(piece);
    }
    divide();
}
