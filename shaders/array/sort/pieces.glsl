// How the radix sort shares out the long segments.
//
// Piece p belongs to the segment that holds item p * TILE. If that segment is long, two words of
// `piece_ends` hold its begin and end. Each of a segment's pieces takes the next TILE keys, and the last
// takes the rest, which is under two tiles. So there are as many pieces as a plain sort has tiles, and
// offsets.comp can scan their counts unchanged. A piece outside long segments has no keys.

@param zeroed piece_ends

struct piece {
    uint first_key, end_key; // equal if the piece has no keys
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
