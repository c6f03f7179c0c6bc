// How scan.comp loads a tile from `values`, and stores it to `out_values`.
//
//   load_tile    gives this invocation's items, with the identity where there are none
//   tile_share   gives this invocation's part of any tile's total, using few registers
//   store_quad   stores the items' running values, a row at a time
//   finish_tile  writes out_total, given the running value at the tile's end
#include "array/operator.glsl"
#include "lib/group/tile_scan.glsl"
#include "lib/quads.glsl"

// Loads a quad as if the array were `whole` full quads, then the quad `rest`, then endless padding.
uvec4 load_near_end(uint quad, uint whole, uvec4 rest, uvec4 padding) {
    uvec4 bits = quad == whole ? rest : padding;
    if (quad < whole) {
        bits = values_quad(quad);
    }
    return bits;
}

void load_short_tile(uint first, uint end, out uvec4 bits[ROWS]) {
    uvec4 padding = uvec4(op_store(OP_IDENTITY));
    uint whole = end / 4u;
    uvec4 rest = padding;
    for (uint k = 0u; k < 3u; k++) {
        rest[k] = k < end % 4u ? values(4u * whole + k) : padding.x;
    }
    EACH_ROW(bits[row] = load_near_end(first / 4u + gp_tile_quad(row), whole, rest, padding))
}

// Loads the items from `first`, which is a multiple of 4. Those from `end` on read as the identity.
void load_quads(uint first, uint end, out uvec4 bits[ROWS]) {
    if (end - first >= 4u * ROWS * THREADS) {
        EACH_ROW(bits[row] = values_quad(first / 4u + gp_tile_quad(row)))
    } else {
        load_short_tile(first, end, bits);
    }
}

gp_value share_of(uint first, uint end) {
    gp_value share = GP_IDENTITY;
    for (uint i = first + GP_THREAD; i < end; i += THREADS) {
        share = op_join(share, op_item(values(i), 0u, 0u));
    }
    return share;
}

#if SEGMENTED
#include "array/segments/scan_tile.glsl"
#else

void load_tile(uint tile, out op_quad rows[ROWS]) {
    uvec4 bits[ROWS];
    load_quads(tile * TILE, gp_count(), bits);
    EACH_ROW(rows[row] = op_items(bits[row], 0u, 0u))
}

gp_value tile_share(uint tile) {
    return share_of(tile * TILE, min(tile * TILE + TILE, gp_count()));
}

void store_quad(uint tile, uint row, op_quad running) {
    uint index = tile * (TILE / 4u) + gp_tile_quad(row);
    bool is_full = gp_count() - tile * TILE >= TILE;
    uvec4 bits = op_store4(running);
    GP_WRITE_QUAD(out_values, out_values_set_quad, index, bits, is_full, gp_count())
}

void finish_tile(uint tile, gp_value through) {
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        out_total(0u) = op_store(through);
    }
}

#endif
