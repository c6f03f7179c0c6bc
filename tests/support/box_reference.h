/* Boxes, and a brute force to judge overlap queries. */
#ifndef GPUPRIM_TESTS_BOX_REFERENCE_H
#define GPUPRIM_TESTS_BOX_REFERENCE_H

#include "mesh.h"

#include <math.h>

/* As the library takes it: six floats. */
typedef struct box {
    float low[3], high[3];
} box;

#define EMPTY_BOX ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* A box that has a NaN counts as empty too. */
bool box_is_empty(const box *b);

bool boxes_touch(const box *a, const box *b);
bool box_holds(const box *b, const float point[3]);
box box_union(box a, box b);

/* NaN if the box is empty or the point is not finite. */
double box_distance(const box *b, const float point[3]);

/* Empty for a triangle that a BVH never finds. */
box box_of_triangle(const mesh *m, uint32_t triangle);

/* The items of a BVH, as an overlap query sees them. One that is never found has empty boxes. */
typedef struct box_set {
    const box *inner; /* a query that touches this must find the item */
    const box *outer; /* one that misses this must not; equals `inner` except for instances */
    uint32_t count;
} box_set;

/* Returns null if `found` lists, in any order, the items from `first` on that touch the query, and
 * otherwise what is wrong. The query has an inner and an outer box, as an item does. */
const char *box_check_overlaps(const box_set *items, uint32_t first, const box *inner,
                               const box *outer, const uint32_t *found, uint32_t found_count);

#endif
