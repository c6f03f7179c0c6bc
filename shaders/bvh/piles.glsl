// Finds the nodes that are piles: see modules/bvh/layout.h.
#include "bvh/exact_bounds.glsl"

// A link to the triangles that stand for a subtree: those of a leaf, or the lowest of a pile. For any other
// node it is below GP_BVH_LEAF.
uint stand_in(uint link) {
    return link < GP_BVH_LEAF ? gp_receive(exact_word(link, 6)) : link;
}

// The word `pile` of the node at that row, or 0 if it is no pile. Its children must be fitted. The caller
// checks for an overhang.
uint pile_at(uint row) {
    uint first = stand_in(tree_word(row, 0u));
    if (first < GP_BVH_LEAF) {
        return 0u;
    }
    mat3 corners = CORNERS_AT(ROW_OF(GP_BVH_INDEX_OF(first)));
    uint lowest = GP_BVH_NONE;
    for (uint child = 0u; child < gp_opaque(4u); child++) { // most stop in the first, so it stays rolled
        for (uint next = stand_in(tree_word(row, child)); next != GP_BVH_NONE;) {
            uint at = ROW_OF(GP_BVH_INDEX_OF(next));
            if (next < GP_BVH_LEAF || tree_word(at + 1u, 3u) == GP_BVH_NONE || CORNERS_AT(at) != corners) {
                return 0u;
            }
            lowest = min(lowest, GP_BVH_INDEX_OF(next));
            next = tree_word(at, 3u);
        }
    }
    bool no_area = corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0];
    return GP_BVH_LEAF | (no_area ? GP_BVH_NO_AREA : 0u) | lowest;
}
