// Records of position and index, in the given order or, without one, in the input's. With
// out_boxes, each tile also joins its box to that of its run of 2^RUN_SHIFT slots.

#include "spatial/group_box.glsl"

void main() {
    Box box = EMPTY_BOX;
    uint first = gp_group() * TILE;
    for (uint i = GP_THREAD; i < TILE && first + i < gp_count(); i += THREADS) {
#if HAS_order
        uint index = order(first + i);
#else
        uint index = first + i;
#endif
        uvec3 bits = LOAD_POSITION(points_word, index);
        out_records_set_quad(first + i, uvec4(bits, index));
        box = join(box, box_around(bits));
    }
#if HAS_out_boxes
    join_boxes(box, THREADS);
    if (GP_THREAD < 6u) {
        atomicMax(out_boxes_word(first >> RUN_SHIFT, GP_THREAD), box_word(0u, GP_THREAD));
    }
#endif
}
