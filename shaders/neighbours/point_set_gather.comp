// Writes records of a position and an index: from the input's points, or from earlier records in a new
// order. With out_boxes, each tile also extends the box of the tree's run (subtree) that contains it.
#include "geometry/group_box.glsl"

@in points            // the input, if there is no `order`
@in wide records      // the input, if there is an `order`
@in order             // optional: the record that each slot takes
@out wide out_records
@inout out_boxes      // optional; zeros at first. Level l has 2^l boxes, after those of level l - 1.
@option DIMENSIONS
@param uint run_level, run_shift // the runs' level, and the log2 of their size

// Slots past the count repeat the last record, since a branch would serialise the loads.
uvec4 load_record(uint slot) {
    uint i = min(slot, gp_count() - 1u);
    return HAS_order != 0 ? records_quad(order(i)) : uvec4(LOAD_POSITION(points_word, i), i);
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
    if (GP_THREAD < 6u) {
        uint run = (1u << run_level) - 1u + (slot >> run_shift);
        atomicMax(out_boxes_word(run, GP_THREAD), box_word(0u, GP_THREAD));
    }
#endif
}
