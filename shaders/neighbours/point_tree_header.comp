// Writes the tree's header, and zeroes the finite count and the upper boxes, which later passes add to.
#include "modules/neighbours/points.h"

@out header, out_boxes             // the pass's own count is the number of boxes
@param count item_count
@param uint table_quad, leaf_shift // header words: see modules/neighbours/points.h

void main() {
    for (uint word = 0u; word < 6u && gp_item() < gp_count(); word++) {
        out_boxes_word(gp_item(), word) = 0u;
    }
    if (gp_item() != 0u) {
        return;
    }
    header(GP_HEADER_COUNT) = item_count();
    header(GP_HEADER_FINITE_COUNT) = 0u;
    header(GP_HEADER_TABLE_QUAD) = table_quad;
    header(GP_HEADER_LEAF_SHIFT) = leaf_shift;
}
