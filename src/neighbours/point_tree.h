/* What a point tree's build shares with the tree that a grid's heavy queries get. */
#ifndef GPUPRIM_NEIGHBOURS_POINT_TREE_H
#define GPUPRIM_NEIGHBOURS_POINT_TREE_H

#include "neighbours/point_set.h"

enum {
    GP_LEAF_SHIFT = 4,
    GP_TREE_BOX_SIZE = 24
};

/* How many boxes the table of a tree of that many points has room for. */
static inline uint64_t gp_tree_table_boxes(uint32_t points) {
    return UINT64_C(2) * gp_ceil_div(points, 1u << GP_LEAF_SHIFT);
}

/* How many levels the tree has above its tiles. */
uint32_t gp_tree_upper_levels(const gp_call *call, uint32_t points);

/* Makes the tree from records that are in tiles already. `boxes` has one for each upper subtree,
 * which is empty or right. If `split_count` is 0, the tiles' points keep their order. */
void gp_tree_finish(gp_call *call, const gp_point_build *build, gp_view records, gp_view boxes,
                    gp_count split_count);

#endif
