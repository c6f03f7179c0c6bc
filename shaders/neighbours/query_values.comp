// Copies the points' values into slot order, so that a walk reads neighbouring words.
#include "modules/neighbours/points.glsl"

@structure grid
@in wide values
@out wide out_values

void main() {
    uint slot = gp_item();
    if (slot < gpm_point_count()) {
        out_values_set_quad(slot, values_quad(gpm_index(slot)));
    }
}
