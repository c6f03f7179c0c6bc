// Scans a tile in registers, and adds what comes before it: see lib/device/chain.glsl.
#include "array/scan_tile.glsl"
#include "lib/device/chain.glsl"

uint tile_share(uint tile) {
    uint share = GP_IDENTITY;
#if PHASE == GP_CHAIN_LOOK_BACK
    // The rare route: kept narrow, so that it costs the usual one no registers.
    for (uint i = GP_THREAD; i < min(gp_count() - tile * TILE, TILE); i += THREADS) {
        share = op_combine(share, op_load(values(tile * TILE + i)));
    }
#else
    uvec4 rows[ROWS];
    load_tile(tile, rows);
    for (uint row = 0u; row < ROWS; row++) {
        share = op_combine(share, op_fold(rows[row]));
    }
#endif
    return share;
}

void main() {
    uint tile;
    if (!gp_chain_start(tile)) {
        return;
    }
    uvec4 rows[ROWS];
    load_tile(tile, rows);
    uint sums[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        sums[row] = op_fold(rows[row]);
    }
    uint total = gp_scan_rows(sums);
    gp_chain_publish(tile, total);
    uint prefix = gp_chain_prefix(tile, total);
    for (uint row = 0u; row < ROWS; row++) {
        store_quad(tile, row, op_store4(scan_quad(op_combine(prefix, sums[row]), rows[row])));
    }
#if HAS_out_total
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        out_total(0u) = op_store(op_combine(prefix, total));
    }
#endif
}
