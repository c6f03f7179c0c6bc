/* The BVHs of a sequence, each with what its last build or refit put into the world.
 *
 * Every triangle is a wall: half of a unit square that faces along x, with whole coordinates.
 * Instances only mirror walls and move them by whole steps, and boxes have whole corners. So all
 * arithmetic on them is exact, and items may coincide, which tests the rules for ties. */
#ifndef GPUPRIM_TESTS_BVHS_H
#define GPUPRIM_TESTS_BVHS_H

#include "arguments.h"

typedef enum bvh_role {
    FIRST_MESH,
    SECOND_MESH,
    INSTANCES, /* instances of the two meshes */
    BOXES,
    BVH_ROLES
} bvh_role;

typedef struct wall {
    float corner[3]; /* the vertex that has the right angle */
    float legs[2];   /* 1 or -1: along y to the second vertex, and along z to the third */
    uint32_t instance, triangle;
} wall;

typedef struct item_box {
    float low[3], high[3];
} item_box;

/* Each build allocates new contents, so a judge may safely keep a copy of this struct. */
typedef struct bvh_contents {
    uint32_t max, count;
    wall *walls; /* those that can be found, by instance and then by triangle */
    uint32_t wall_count;
    item_box *boxes; /* one per item; from +inf to -inf if it is never found */
    item_box bounds; /* of those, or a point if there are none */
} bvh_contents;

typedef struct modelled_bvh {
    bvh_role role;
    gpuprim_bvh *handle;
    bool built;
    bool only_prepared; /* a build was prepared, but not run, after the last real one */
    bvh_contents contents;
} modelled_bvh;

/* Returns the BVH, after building it if need be, and notes its name in the journal. */
const modelled_bvh *bvh_to_query(sequence *s, bvh_role role);

#endif
