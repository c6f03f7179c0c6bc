// Scans a tile on its own, which gives the total of each segment that lies wholly in it. What comes
// before its first boundary and after its last is left in `rims`, for join.comp.
#include "array/segments/tile.glsl"
#include "array/segments/rims.glsl"

void write_rims(uint tile, uint component) {
    bool has_boundary = own.first_boundary < own.end_boundary;
    uint opening_end = has_boundary ? offsets(own.first_boundary) : own.first_item;
    gp_value opening = running_at(component, opening_end - own.base - 1u);
    gp_value closing = running_at(component, STRIP - 1u);
    for (uint w = 0u; w <= uint(INDEXED); w++) {
        rim_word(tile, component, OPENING, w) = gp_word(opening, w);
        rim_word(tile, component, CLOSING, w) = gp_word(closing, w);
    }
}

void main() {
    op_quad rows[ROWS];
    load_tile(gp_group(), rows);
    gp_value sums[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        sums[row] = op_fold(rows[row]);
    }
    gp_scan_rows(sums);
    for (uint row = 0u; row < ROWS; row++) {
        keep_running(row, op_scan(sums[row], rows[row], true));
    }
    GP_BARRIER();
    if (GP_THREAD < uint(COMPONENTS)) {
        write_rims(gp_group(), GP_THREAD);
    }
    write_totals(own.first_boundary + 1u, 1u);
}
