// What the two scan kernels share: a tile's way from `values` to `out_values`.
#include "array/operator.glsl"
#include "lib/group/tile_scan.glsl"
#include "lib/quads.glsl"

// Past the count, it gives the identity.
void load_short_tile(uint tile, out uvec4 rows[ROWS]) {
    uvec4 padding = uvec4(op_store(GP_IDENTITY));
    uint whole = gp_count() / 4u;
    uvec4 rest = padding;
    for (uint k = 0u; k < 3u; k++) {
        rest[k] = k < gp_count() % 4u ? values(4u * whole + k) : padding.x;
    }
    for (uint row = 0u; row < ROWS; row++) {
        uint quad = gp_tile_quad(tile, row);
        rows[row] = quad == whole ? rest : padding;
        if (quad < whole) {
            rows[row] = values_quad(quad);
        }
    }
}

void load_tile(uint tile, out uvec4 rows[ROWS]) {
    if (gp_tile_is_full(tile)) {
        for (uint row = 0u; row < ROWS; row++) {
            rows[row] = values_quad(gp_tile_quad(tile, row));
        }
    } else {
        load_short_tile(tile, rows);
    }
    for (uint row = 0u; row < ROWS; row++) {
        rows[row] = op_load4(rows[row]);
    }
}

uvec4 scan_quad(uint before, uvec4 quad) {
    uvec4 through;
    through.x = op_combine(before, quad.x);
    through.y = op_combine(through.x, quad.y);
    through.z = op_combine(through.y, quad.z);
    through.w = op_combine(through.z, quad.w);
    return inclusive_scan != 0u ? through : uvec4(before, through.xyz);
}

void store_quad(uint tile, uint row, uvec4 quad) {
    uint index = gp_tile_quad(tile, row);
    GP_WRITE_QUAD(out_values, out_values_set_quad, index, quad, gp_tile_is_full(tile), gp_count())
}
