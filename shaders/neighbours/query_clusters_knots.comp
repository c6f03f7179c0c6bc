// Finds the knots of a grid, for query_clusters.comp. An invocation takes a block of slots, and writes the
// largest knot that holds it, among the aligned runs of 1, 2, 4 and up to THREADS blocks.
#include "geometry/group_box.glsl"
#include "modules/neighbours/points.glsl"

@structure grid
@out wide out_knots // two quads a block: the low corner and the knot's end, or 0; then the high corner
@param float query_radius

const uint BLOCK = TILE / THREADS;

bool is_knot(Box box) {
    vec3 diagonal = from_ordered(box.high) - from_ordered(~box.not_low);
    return gpm_impl_key(diagonal) <= floatBitsToUint(query_radius * query_radius);
}

Box box_at(uint slot) {
    return box_around(gpm_impl_record(slot).xyz);
}

// The box is complete only if it is a knot's. The first and last points rule out most blocks.
Box box_of_slots(uint first, uint last) {
    Box box = join(box_at(first), box_at(last));
    uint end = is_knot(box) ? last : first;
    for (uint slot = first + 1u; slot < end; slot++) {
        box = join(box, box_at(slot));
    }
    return box;
}

void main() {
    uint first = gp_item() * BLOCK;
    bool exists = first < gpm_point_count();
    uint last = min(first + BLOCK, gpm_point_count()) - 1u;
    store_box(GP_THREAD, exists ? box_of_slots(first, last) : EMPTY_BOX);
    Box knot = EMPTY_BOX;
    uint end = 0u;
    for (uint run = 1u; run <= GP_ROLLED(THREADS); run *= 2u) {
        Box box = load_box(GP_THREAD & ~(run - 1u));
        if (is_knot(box)) {
            knot = box;
            end = ((gp_item() | run - 1u) + 1u) * BLOCK;
        }
        GP_BARRIER();
        if (run < THREADS) {
            join_runs(run);
        }
    }
    if (exists) {
        out_knots_set_quad(2u * gp_item(), uvec4(floatBitsToUint(from_ordered(~knot.not_low)), end));
        out_knots_set_quad(2u * gp_item() + 1u, uvec4(floatBitsToUint(from_ordered(knot.high)), 0u));
    }
}
