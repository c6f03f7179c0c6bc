// Records of position and index: from the input's points, or from earlier records in a new order.
// With out_boxes, each tile also joins its box to those of its runs at some levels.

#include "geometry/group_box.glsl"

// A slot past the count repeats the last, so that no branch keeps the loads apart.
uvec4 load_record(uint slot) {
    uint i = min(slot, gp_count() - 1u);
#if HAS_order
    return records_quad(order(i));
#else
    return uvec4(LOAD_POSITION(points_word, i), i);
#endif
}

Box store_record(uint slot, uvec4 record) {
    if (slot < gp_count()) {
        out_records_set_quad(slot, record);
    }
    return box_around(record.xyz);
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    // A tile is two slots a thread.
    uint slot = gp_group() * TILE + GP_THREAD;
    uvec4 first = load_record(slot);
    uvec4 second = load_record(slot + THREADS);
    Box box = join(store_record(slot, first), store_record(slot + THREADS, second));
#if HAS_out_boxes
    join_boxes(box, THREADS);
    uint level = FIRST_LEVEL + GP_THREAD / 6u;
    if (level < END_LEVEL) {
        uint at = (1u << level) - 1u + (slot >> (TOP_SHIFT - level));
        atomicMax(out_boxes_word(at, GP_THREAD % 6u), box_word(0u, GP_THREAD % 6u));
    }
#endif
}
