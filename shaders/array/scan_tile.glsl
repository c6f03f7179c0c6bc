// What the two scan kernels share: a tile's way from `values` to `out_values`.
//
//   load_tile    gives this invocation's items, with the identity where there are none
//   tile_share   gives its part of any tile's total, in few registers
//   store_quad   takes their running values, a row at a time
//   finish_tile  takes the running value at the tile's end
#include "array/operator.glsl"
#include "lib/group/tile_scan.glsl"
#include "lib/quads.glsl"

#if SEGMENTED
#include "array/segments/scan_tile.glsl"
#else

bool is_full(uint tile) {
    return gp_count() - tile * TILE >= TILE;
}

uint quad_of(uint tile, uint row) {
    return tile * (TILE / 4u) + gp_tile_quad(row);
}

void load_short_tile(uint tile, out uvec4 bits[ROWS]) {
    uvec4 padding = uvec4(op_store(OP_IDENTITY));
    uint whole = gp_count() / 4u;
    uvec4 rest = padding;
    for (uint k = 0u; k < 3u; k++) {
        rest[k] = k < gp_count() % 4u ? values(4u * whole + k) : padding.x;
    }
    for (uint row = 0u; row < ROWS; row++) {
        uint quad = quad_of(tile, row);
        bits[row] = quad == whole ? rest : padding;
        if (quad < whole) {
            bits[row] = values_quad(quad);
        }
    }
}

void load_tile(uint tile, out op_quad rows[ROWS]) {
    uvec4 bits[ROWS];
    if (is_full(tile)) {
        for (uint row = 0u; row < ROWS; row++) {
            bits[row] = values_quad(quad_of(tile, row));
        }
    } else {
        load_short_tile(tile, bits);
    }
    for (uint row = 0u; row < ROWS; row++) {
        rows[row] = op_items(bits[row], 0u, 0u);
    }
}

gp_value tile_share(uint tile) {
    gp_value share = GP_IDENTITY;
    for (uint i = GP_THREAD; i < min(gp_count() - tile * TILE, TILE); i += THREADS) {
        share = op_join(share, op_item(values(tile * TILE + i), 0u, 0u));
    }
    return share;
}

void store_quad(uint tile, uint row, op_quad running) {
    uint index = quad_of(tile, row);
    uvec4 bits = op_store4(running);
    GP_WRITE_QUAD(out_values, out_values_set_quad, index, bits, is_full(tile), gp_count())
}

void finish_tile(uint tile, gp_value through) {
#if HAS_out_total
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        out_total(0u) = op_store(through);
    }
#endif
}

#endif
