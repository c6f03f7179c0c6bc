// Keys whose sort cuts every subtree of one level into slabs: the subtree's number above its split key.

#include "neighbours/point_tree.glsl"

void main() {
    uint slot = gp_item();
    if (slot >= gp_count()) {
        return;
    }
    uint run = slot >> RUN_SHIFT;
    uint key = split_key(upper_box(LEVEL, run), records_quad(slot).xyz, SPLIT_BITS);
    out_keys(slot) = run << SPLIT_BITS | key;
}
