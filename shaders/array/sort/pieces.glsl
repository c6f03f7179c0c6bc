// How the radix sort shares out the segments that are longer than its tile.
//
// Piece p belongs to the segment that holds item p * TILE, and two zeroed words from `pieces` on
// get that segment's ends if it is long. A segment's pieces take a tile of it each, in order, and the
// last takes the rest, which is less than two. So there are as many pieces as a plain sort has tiles.
//
// The pieces' words of `tile_state` are ordered by segment, then digit, then piece. So one scan of
// all their counts orders the keys, and what the words of no segment hold cancels out.
#include "array/sort/radix.h"

struct piece {
    uint first_key, end_key;
    uint segment_begin;
    uint segment_state; // the segment's first word
    uint own_state;     // this piece's word for the invocation's digit
};

// Empty if there is nothing to do.
piece find_piece(uint p) {
    uint begin = gp_zeroed(pieces + 2u * p);
    uint end = gp_zeroed(pieces + 2u * p + 1u);
    end = gp_zeroed(bad_offsets) != 0u ? begin : end;
    uint first = gp_ceil_div(begin, TILE);
    uint count = gp_ceil_div(end, TILE) - first;
    uint first_key = begin + (p - first) * TILE;
    uint end_key = begin == end ? first_key : p + 1u == first + count ? end : first_key + TILE;
    return piece(first_key, end_key, begin, first * DIGITS,
                 first * DIGITS + GP_THREAD * count + (p - first));
}
