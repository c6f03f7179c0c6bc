/* The BVHs of a sequence, each with what its last build or refit put into the world.
 *
 * Every triangle is a wall: half of a unit square that faces along x, with whole coordinates.
 * Instances only mirror walls, swap y and z, and move by whole steps, and boxes have whole corners.
 * So all arithmetic on them is exact, and items may coincide, which tests the rules for ties. */
#ifndef GPUPRIM_TESTS_BVHS_H
#define GPUPRIM_TESTS_BVHS_H

#include "arguments.h"
#include "divisions.h"

typedef enum bvh_role {
    FIRST_MESH,
    SECOND_MESH,
    INSTANCES, /* instances of the two meshes, or of their segments */
    BOXES,
    BVH_ROLES
} bvh_role;

typedef struct wall {
    float corner[3];  /* the vertex that has the right angle */
    uint32_t axes[2]; /* 1 or 2: of the legs to the second vertex and to the third */
    float legs[2];    /* 1 or -1: along those */
    float forward;    /* 1 or -1: where its mesh's +x points */
    float front;      /* likewise, the way that it faces in its mesh */
    uint32_t instance, triangle, mask;
} wall;

typedef struct item_box {
    float low[3], high[3];
} item_box;

/* Each build allocates new contents, so a judge may safely keep a copy of this struct. */
typedef struct bvh_contents {
    uint32_t count;
    wall *walls; /* those that can be found, by instance and then by triangle */
    uint32_t wall_count;
    item_box *boxes; /* one per item; from +inf to -inf if it is never found */
    item_box bounds; /* of those, or a point if there are none */
    division segments;
} bvh_contents;

typedef struct modelled_bvh {
    bvh_role role;
    gpuprim_bvh *handle;
    bool built;
    bool only_prepared; /* a build was prepared, but not run, after the last real one */
    uint32_t max;       /* the count.max of that real one, */
    uint32_t meshes;    /* and how many meshes it stands for */
    bool outdated;      /* the GPU dropped or refused it, so the contents are an earlier build's */
    bvh_contents contents;
} modelled_bvh;

/* Returns the BVH, after building it if need be, and notes its name in the journal. */
const modelled_bvh *bvh_to_query(sequence *s, bvh_role role);

/* ---- bvh_drafts.c ---- */

/* A build in the making. The items from `live` on have input, but will not be found. */
typedef struct draft {
    gpuprim_bvh_build_desc desc;
    bvh_contents contents;
    uint32_t live;
    bool flawed;
    bool refused; /* its segments are bad */
} draft;

/* Makes the input of a build or a refit, and predicts its faults. `list` has the entries of a list
 * of meshes, any of which may be null. */
draft make_draft(sequence *s, const modelled_bvh *b, bool refit, uint32_t max,
                 const modelled_bvh *const *list, uint32_t length);

/* For an instance or a query. It may be 0. */
uint32_t some_mask(sequence *s);

#endif
