// Writes sort keys that cut every subtree of one level into slabs along its widest axis.
#include "neighbours/point_tree.glsl"

@in wide records
@in boxes                        // a Box for each subtree above the tiles, level by level from the root
@out out_keys
@param uint run_level, run_shift // the subtrees' level, and the log2 of their size
@param uint split_bits           // a key is the subtree's number, above a split key of this many bits

void main() {
    uint slot = gp_item();
    if (slot >= gp_count()) {
        return;
    }
    uint run = slot >> run_shift;
    Box box = LOAD_BOX(boxes_word, (1u << run_level) - 1u + run);
    uint key = split_key(box, records_quad(slot).xyz, split_bits);
    out_keys(slot) = run << split_bits | key;
}
