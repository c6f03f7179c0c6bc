// One invocation writes the tree's header, with a finite count of 0 for the tiles to add to.

void main() {
    header(12u) = gp_count_at(COUNT_MAX, COUNT_SLOT);
    header(13u) = 0u;
    header(14u) = TABLE_QUAD;
    header(15u) = 2u;
    header(16u) = uint(LEAF_SHIFT);
}
