/* The size of a BVH's buffer, and the places of the regions that share it. */
#ifndef GPUPRIM_BVH_PLACES_H
#define GPUPRIM_BVH_PLACES_H

#include "bvh/bvh.h"

/* The most bytes that a BVH may have. */
uint64_t gp_bvh_size_limit(gp_call *call);

/* The rows that the buffer should have to hold `used`. If it must grow, it takes headroom. */
uint64_t gp_bvh_rows_for(gp_call *call, const gpuprim_bvh *bvh, uint64_t used);

/* Both numbers are multiples of GP_BVH_NODE_ROWS. */
typedef struct gp_bvh_place {
    uint64_t row;
    uint64_t room;
} gp_bvh_place;

/* What a region holds: see meshes.c. */
typedef struct gp_bvh_contents {
    uint64_t build; /* the serial of a mesh's shape; 0 for none */
    uint64_t entry_row;
} gp_bvh_contents;

/* A BVH of instances has a record for each region of its buffer. */
typedef struct gp_bvh_region {
    gp_bvh_place place; /* this and `contents` are as listed by the last build */
    gp_bvh_contents contents;
    uint64_t copied_by;  /* the first build that listed the region's copy, */
    uint64_t entered_by; /* and its entries in the table */

    uint64_t rows; /* this and the rest are what the current call needs */
    bool pinned;   /* at `next_place`, which the caller has set */
    gp_bvh_place next_place;
    gp_bvh_contents next_contents;
    gp_view source;
    uint32_t entries;
} gp_bvh_region;

/* Sets each region's `next_place`, and returns the rows that the buffer should have. Only the first
 * region may be pinned. */
uint64_t gp_bvh_place_regions(gp_call *call, gpuprim_bvh *bvh, gp_bvh_region *regions,
                              uint32_t count);

#endif
