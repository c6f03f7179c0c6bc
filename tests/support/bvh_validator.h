/* Checks a BVH's buffer against its layout and its input, with none of the builder's code. */
#ifndef GPUPRIM_TESTS_BVH_VALIDATOR_H
#define GPUPRIM_TESTS_BVH_VALIDATOR_H

#include "bvh_items.h"

typedef struct bvh_report {
    const char *broken; /* the first rule that the buffer breaks, or null */
    uint32_t row;       /* the row at which that rule is broken */
    uint32_t depth;     /* the most nodes above an item */
    uint32_t pieces;    /* of the triangles that are cut */
    double cost;        /* the nodes and items that a random line through the focus examines */
    uint64_t digest;    /* a hash of the tree that ignores where in the buffer its nodes start */
    uint64_t shape;     /* the same without the boxes, so a refit keeps it */
} bvh_report;

/* `focus` is a box, or null for the bounds of the items. */
bvh_report bvh_validate(const uint32_t *words, size_t size, const bvh_model *model,
                        const double *focus);

#endif
