// What reduce.comp leaves for join.comp: for each tile and component, the total of the items before
// the tile's first boundary, and of those after its last. With no boundary, the second has them all.

const uint OPENING = 0u;
const uint CLOSING = 1u;

#define rim_word(tile, component, side, w)                                                         \
    rims_word(tile, (2u * (component) + (side)) * (1u + uint(INDEXED)) + uint(w))
