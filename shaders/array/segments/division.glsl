// How a call with segments is divided into tiles of equal work. divide.glsl computes the division.
//
// Each offset is a boundary: boundary s ends segment s - 1 and starts segment s. Items and boundaries,
// merged in order, are the steps of one path, and a tile is TILE steps of it. So no tile has more than
// TILE of either, whatever the segments' lengths: Merrill and Garland, "Merge-based Parallel Sparse
// Matrix-Vector Multiplication" (2016). Word 0 of `cuts` is nonzero if the offsets are bad. Then comes,
// for each tile, the first boundary in it or after it.

@in offsets, cuts
@param count segment_count, item_count
@param uint steps_a_tile

#define cut_of(tile) cuts((tile) + 1u)

// The tile's first boundary, and one past its last.
uvec2 boundaries_of(uint tile) {
    return uvec2(cut_of(tile), cut_of(tile + 1u));
}

// With bad offsets the cuts are junk, and a kernel does nothing.
bool offsets_are_bad() {
    return cuts(0u) != 0u;
}

struct span {
    uint first_boundary, end_boundary;
    uint first_item, end_item;
};

// A tile's boundaries and items; none if the offsets are bad. The pass must count steps, TILE to a tile.
span span_of(uint tile) {
    uvec2 boundaries = boundaries_of(tile);
    uvec2 steps = uvec2(tile * TILE, min(tile * TILE + TILE, gp_count()));
    uvec4 both = offsets_are_bad() ? uvec4(0u) : uvec4(boundaries, steps - boundaries);
    return span(both.x, both.y, both.z, both.w);
}
