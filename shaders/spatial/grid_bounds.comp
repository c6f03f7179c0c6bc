// The box of the finite points, into the six zeroed control words at BOX_AT.

#include "spatial/group_box.glsl"

void main() {
    Box box = EMPTY_BOX;
    for (uint i = gp_item(); i < gp_count(); i += gp_group_count() * THREADS) {
        box = join(box, box_around(LOAD_POSITION(points_word, i)));
    }
    join_boxes(box, THREADS);
    if (GP_THREAD < 6u) {
        atomicMax(gp_zeroed(BOX_AT + GP_THREAD), box_word(0u, GP_THREAD));
    }
}
