// What reduce.comp leaves for join.comp: for each component and tile, the total of the items before
// the tile's first boundary, and of those after its last. With no boundary, the second has them all.

@param uint most_tiles

const uint OPENING = 0u;
const uint CLOSING = 1u;

#define rim_word(tile, component, side, w)                                                         \
    rim_totals_word((2u * (component) + (side)) * most_tiles + (tile), w)
