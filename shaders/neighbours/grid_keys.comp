// Writes each point's sort key, which is its cell. It also packs the point, wrapped if the grid is
// periodic, into a record, since one wide load gathers much faster than three narrow ones. The strays'
// cells are listed too, in any order.
#include "modules/neighbours/points.glsl"
#include "neighbours/grid_box.glsl"

@structure grid             // its header is written already
@in points
@out out_keys, out_strays
@out wide out_records
@option DIMENSIONS, GP_WRAPS
@param uint table_limit     // a number past every cell: the key of a point that is not finite
@param zeroed strays_listed // counts the entries of out_strays

void main() {
    uint i = gp_item();
    if (i < gp_count()) {
        uvec3 bits = LOAD_POSITION(points_word, i);
#if GP_WRAPS
        bits = is_finite(bits) ? floatBitsToUint(gpm_impl_wrap(uintBitsToFloat(bits))) : bits;
#endif
        vec3 position = uintBitsToFloat(bits);
        uint key = is_finite(bits) ? gpm_cell(position) : table_limit;
        out_keys(i) = key;
        out_records_set_quad(i, uvec4(bits, i));
        if (stray_count() != 0u && is_finite(bits) && is_stray(position)) {
            out_strays(atomicAdd(gp_zeroed(strays_listed), 1u)) = key;
        }
    }
}
