// A prefix scan. A group scans a tile in registers, and lib/device/chain.glsl supplies the tile's prefix.

@in quads values
@out quads out_values
@out out_total                 // one total, or one for each segment
@option ROW_COUNT, ADDS_FLOATS // quads for each invocation, and whether this is a sum of floats
@param bool inclusive_scan

#if ADDS_FLOATS
#define GP_SCAN_IN_TURN
#endif
#include "array/scan_tile.glsl"
#include "lib/device/chain.glsl"

#if ADDS_FLOATS
#include "array/scan_floats.glsl"
#else
gp_value tile_total(uint tile) {
#if PHASE == GP_CHAIN_LOOK_BACK || SEGMENTED
    return gp_group_reduce(tile_share(tile));
#else
    op_quad rows[ROWS];
    load_tile(tile, rows);
    gp_value share = GP_IDENTITY;
    for (uint row = 0u; row < ROWS; row++) {
        share = op_join(share, op_fold(rows[row]));
    }
    return gp_group_reduce(share);
#endif
}

void write_sums(uint tile, op_quad rows[ROWS]) {
    gp_value sums[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        sums[row] = op_fold(rows[row]);
    }
    gp_value total = gp_scan_rows(sums);
    gp_chain_publish(tile, total);
    gp_value prefix = gp_chain_prefix(tile, total);
    for (uint row = 0u; row < ROWS; row++) {
        store_quad(tile, row, op_scan(op_join(prefix, sums[row]), rows[row], inclusive_scan));
    }
    finish_tile(tile, op_join(prefix, total));
}
#endif

void main() {
    uint tile;
    if (gp_chain_start(tile)) {
        op_quad rows[ROWS];
        load_tile(tile, rows);
        write_sums(tile, rows);
    }
}
