// Each point's sort key: its cell or, if it is not finite, a number past every cell. Also its
// record, since one wide load gathers much faster than three narrow ones.

#include "modules/neighbours/points.glsl"

#include "modules/neighbours/grid_cursor.glsl"
#include "spatial/points.glsl"

void main() {
    uint i = gp_item();
    if (i < gp_count()) {
        uvec3 bits = LOAD_POSITION(points_word, i);
        out_keys(i) = is_finite(bits) ? gpm_cell(uintBitsToFloat(bits)) : CELL_LIMIT;
        out_records_set_quad(i, uvec4(bits, i));
    }
}
