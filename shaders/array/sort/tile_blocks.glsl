// How tiles' digit counts are kept where there is no look-back. Neighbouring tiles form *blocks*, so that
// offsets.comp has few counts to scan. A tile has a word for each digit, which counts the keys in its
// block's earlier tiles. That would be 0 for a block's first tile, so there the word counts the whole block's
// keys, until offsets.comp makes it count those of all earlier blocks.

@param uint most_blocks

uint tiles_a_block(uint tiles) {
    return gp_ceil_div(tiles, most_blocks);
}
