// Divides a sort's work, and finds which kinds of segment are where: see segments.h and pieces.glsl.
#include "array/segments/divide.glsl"
#include "array/sort/segments.h"

@param zeroed survey, piece_ends
@param uint steps_a_batch, piece_size // piece_size is a radix tile, so also the longest short segment

void note_segment(uint segment, uint begin, uint end) {
    if (end - begin > SORT_TINY_LENGTH && end - begin <= piece_size) {
        gp_zeroed(survey + SORT_SURVEY_BATCH((begin + segment) / steps_a_batch)) = 1u;
    }
}

// Finds the segment that holds item piece * piece_size, and records its ends if it is long.
void find_long_segment(uint piece) {
    uint after = find_boundary(piece * piece_size + 1u, 0u);
    uint begin = offsets(max(after, 1u) - 1u);
    uint end = offsets(min(after, segment_count()));
    if (end - begin > piece_size) {
        gp_zeroed(piece_ends + 2u * piece) = begin;
        gp_zeroed(piece_ends + 2u * piece + 1u) = end;
        gp_zeroed(survey + SORT_SURVEY_ANY_LONG) = 1u;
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
