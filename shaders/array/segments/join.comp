// Finishes the segments that reach into earlier tiles, by a scan of the tiles' rims. A work group
// takes one component.
#define GP_LONG_SCAN
#include "array/results.glsl"
#include "array/segments/division.glsl"
#include "array/segments/rims.glsl"
#include "lib/group/long_scan.glsl"

gp_value read_rim(uint tile, uint side, bool starts) {
    return op_value(rim_word(tile, gp_group(), side, 0), rim_word(tile, gp_group(), side, INDEXED),
                    uint(starts));
}

gp_value read_total(uint tile) {
    uvec2 boundaries = boundaries_of(tile);
    return read_rim(tile, CLOSING, boundaries.x < boundaries.y);
}

void write_prefix(uint tile, gp_prefix prefix) {
    uvec2 boundaries = boundaries_of(tile);
    gp_value total = gp_after(prefix, read_rim(tile, OPENING, false));
    if (boundaries.x < boundaries.y && boundaries.x > 0u) {
        write_result(boundaries.x - 1u, gp_group(), total);
    }
}

void main() {
    uint tiles = gp_ceil_div(gp_count_at(step_max, step_latch), steps_a_tile);
    gp_long_scan(offsets_are_bad() ? 0u : tiles);
}
