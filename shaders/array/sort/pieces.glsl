// How the radix sort shares out the long segments.
//
// Piece p belongs to the segment that holds item p * TILE. If that segment is long, the piece's words of
// `piece_words` describe it: see segments.h. Each of a segment's pieces takes the next TILE keys, and the
// last takes the rest, which is under two tiles. So there are as many pieces as a plain sort has tiles, and
// they can keep their counts as tiles do. A piece outside long segments has no keys.
#include "array/sort/segments.h"

@param zeroed piece_words

struct piece {
    uint first_key, end_key; // equal if the piece has no keys
    uint segment_begin, segment_end;
    uint first_piece, end_piece; // of the segment
    uint totals;                 // the segment's first word of digit totals
};

piece find_piece(uint p) {
    uint words = piece_words + SORT_PIECE_WORDS * p;
    uint begin = gp_zeroed(words + SORT_PIECE_BEGIN);
    uint end = gp_zeroed(words + SORT_PIECE_END);
    uint totals = gp_zeroed(words + SORT_PIECE_TOTALS);
    uint first_piece = gp_ceil_div(begin, TILE);
    uint end_piece = gp_ceil_div(end, TILE);
    uint first_key = begin + (p - first_piece) * TILE;
    uint size = begin == end ? 0u : p + 1u == end_piece ? end - first_key : TILE;
    return piece(first_key, first_key + size, begin, end, first_piece, end_piece, totals);
}
