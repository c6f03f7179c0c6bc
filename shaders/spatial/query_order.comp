// A key of KEY_BITS bits for each query: where in the structure's order it falls.

#include "spatial/query.glsl"

void main() {
    if (gp_item() < gp_count()) {
        vec3 position = begin_query().position;
        uint slot = gpm_impl_finite(position) ? gpm_impl_locate(position) : 0u;
        int slot_bits = findMSB(max(gpm_point_count(), 1u) - 1u) + 1;
        out_keys(gp_item()) = slot >> max(slot_bits - int(KEY_BITS), 0);
    }
}
