// Writes each point's sort key, which is its cell. It also packs the point, wrapped if the grid is
// periodic, into a record, since one wide load gathers much faster than three narrow ones.
#include "modules/neighbours/points.glsl"
#include "modules/neighbours/grid_cells.glsl"
#include "geometry/box.glsl"

@structure grid         // its header is written already
@in points
@out out_keys
@out wide out_records
@option DIMENSIONS, GP_WRAPS
@param uint table_limit // a number past every cell: the key of a point that is not finite

void main() {
    uint i = gp_item();
    if (i < gp_count()) {
        uvec3 bits = LOAD_POSITION(points_word, i);
#if GP_WRAPS
        bits = is_finite(bits) ? floatBitsToUint(gpm_impl_wrap(uintBitsToFloat(bits))) : bits;
#endif
        out_keys(i) = is_finite(bits) ? gpm_cell(uintBitsToFloat(bits)) : table_limit;
        out_records_set_quad(i, uvec4(bits, i));
    }
}
