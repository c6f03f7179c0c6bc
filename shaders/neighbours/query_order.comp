// Writes a key that orders each query, from the structure's slot that the query falls nearest to.
#include "geometry/order_keys.glsl"
#include "neighbours/query.glsl"

void main() {
    if (gp_item() < gp_count()) {
        Query query = query_of(gp_item());
        uint slot =
            HAS_queries != 0 && gpm_impl_finite(query.position) ? gpm_impl_locate(query.position) : 0u;
        int slot_bits = int(gp_highest_bit(max(gpm_point_count(), 1u) - 1u)) + 1;
        write_order_key(gp_item(), query.number, slot >> max(slot_bits - int(place_bits), 0));
    }
}
