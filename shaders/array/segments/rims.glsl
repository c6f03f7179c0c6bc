// What reduce.comp leaves for join.comp. For each component and tile, OPENING totals the items before the
// first boundary, and CLOSING those after the last. In a tile with no boundary, CLOSING has them all.

@param uint most_tiles // the tiles that `rim_totals` has room for

const uint OPENING = 0u;
const uint CLOSING = 1u;

#define rim_word(tile, component, side, w)                                                         \
    rim_totals_word((2u * (component) + (side)) * most_tiles + (tile), w)
