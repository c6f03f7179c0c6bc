// A key for each query: its window (src/geometry/window.h), then PLACE_BITS bits for where in the
// structure's order it falls.

#include "neighbours/query.glsl"

void main() {
    if (gp_item() < gp_count()) {
        Query query = query_of(own_item());
#if HAS_queries
        uint slot = gpm_impl_finite(query.position) ? gpm_impl_locate(query.position) : 0u;
        int slot_bits = int(gp_highest_bit(max(gpm_point_count(), 1u) - 1u)) + 1;
        uint place = slot >> max(slot_bits - int(PLACE_BITS), 0);
#else
        uint place = 0u;
#endif
        out_keys(gp_item()) = query.number / WINDOW << PLACE_BITS | place;
    }
}
