// Each point's sort key: its cell or, if it is not finite, a number past every cell. Also its
// record, wrapped, since one wide load gathers much faster than three narrow ones. The strays'
// cells are listed too, in any order.

#include "modules/neighbours/points.glsl"

#include "neighbours/grid_box.glsl"

void main() {
    uint i = gp_item();
    if (i < gp_count()) {
        uvec3 bits = LOAD_POSITION(points_word, i);
#ifdef gpm_impl_MAY_WRAP
        bits = is_finite(bits) ? floatBitsToUint(gpm_impl_wrap(uintBitsToFloat(bits))) : bits;
#endif
        vec3 position = uintBitsToFloat(bits);
        uint key = is_finite(bits) ? gpm_cell(position) : CELL_LIMIT;
        out_keys(i) = key;
        out_records_set_quad(i, uvec4(bits, i));
        if (stray_count() != 0u && is_finite(bits) && is_stray(position)) {
            out_strays(atomicAdd(gp_zeroed(LISTED_AT), 1u)) = key;
        }
    }
}
