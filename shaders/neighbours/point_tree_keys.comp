// Keys whose sort splits every subtree of one level: the subtree's number above its split key.

#include "neighbours/point_tree.glsl"

void main() {
    uint slot = gp_item();
    if (slot >= gp_count()) {
        return;
    }
    uint run = slot >> RUN_SHIFT;
    Box box = Box(uvec3(boxes_word(run, 0u), boxes_word(run, 1u), boxes_word(run, 2u)),
                  uvec3(boxes_word(run, 3u), boxes_word(run, 4u), boxes_word(run, 5u)));
    uint key = split_key(box, records_quad(slot).xyz, 32u - LEVEL);
    out_keys(slot) = LEVEL == 0u ? key : run << (32u - LEVEL) | key;
    if (slot == run << RUN_SHIFT) {
        write_box(slot >> LEAF_SHIFT, 1u << (RUN_SHIFT - uint(LEAF_SHIFT)), box);
    }
}
