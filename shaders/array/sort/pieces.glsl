// How the radix sort shares out the long segments.
//
// Piece p belongs to the segment that holds item p * TILE, and two words of `piece_ends` get
// that segment's ends if it is long. A segment's pieces take a tile of it each, in order, and the last
// takes the rest, which is less than two. So there are as many pieces as a plain sort has tiles, and
// offsets.comp scans their counts in the same way. Only differences within a segment are used, so it
// does not matter what the other pieces' state holds.

@param zeroed piece_ends

struct piece {
    uint first_key, end_key; // the same, if there is nothing to do
    uint segment_begin;
    uint first_piece, end_piece; // of the segment
};

piece find_piece(uint p) {
    uint begin = gp_zeroed(piece_ends + 2u * p);
    uint end = gp_zeroed(piece_ends + 2u * p + 1u);
    uint first_piece = gp_ceil_div(begin, TILE);
    uint end_piece = gp_ceil_div(end, TILE);
    uint first_key = begin + (p - first_piece) * TILE;
    uint size = begin == end ? 0u : p + 1u == end_piece ? end - first_key : TILE;
    return piece(first_key, first_key + size, begin, first_piece, end_piece);
}
