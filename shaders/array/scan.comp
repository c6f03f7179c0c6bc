// Scans a tile in registers, and adds what comes before it: see lib/device/chain.glsl.
#include "array/scan_tile.glsl"
#include "lib/device/chain.glsl"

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

void main() {
    uint tile;
    if (!gp_chain_start(tile)) {
        return;
    }
    op_quad rows[ROWS];
    load_tile(tile, rows);
    gp_value sums[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        sums[row] = op_fold(rows[row]);
    }
    gp_value total = gp_scan_rows(sums);
    gp_chain_publish(tile, total);
    gp_value prefix = gp_chain_prefix(tile, total);
    for (uint row = 0u; row < ROWS; row++) {
        store_quad(tile, row, op_scan(op_join(prefix, sums[row]), rows[row], inclusive_scan != 0u));
    }
    finish_tile(tile, op_join(prefix, total));
}
