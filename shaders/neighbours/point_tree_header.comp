// One invocation writes the tree's header, with a finite count of 0 for the tiles to add to.

#include "modules/neighbours/points.h"

void main() {
    header(GP_HEADER_COUNT) = gp_count_at(COUNT_MAX, COUNT_LATCH);
    header(GP_HEADER_FINITE_COUNT) = 0u;
    header(GP_HEADER_TABLE_QUAD) = TABLE_QUAD;
    header(GP_HEADER_LEAF_SHIFT) = uint(LEAF_SHIFT);
}
