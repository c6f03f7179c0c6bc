/* The BVH's object, and what its builds and queries share. shaders/modules/bvh/layout.h has the
 * layout of its buffer. The one trait of its gp_shape is its kind of items, and its table is the
 * nodes. */
#ifndef GPUPRIM_BVH_BVH_H
#define GPUPRIM_BVH_BVH_H

#include "geometry/structure.h"
#include "shaders/modules/bvh/layout.h"

enum {
    GP_BVH_ROW_SIZE = 16
};

/* meshes.c tracks the copies of meshes in these fields, and in the object's records and receipt. */
struct gpuprim_bvh {
    gp_structure base;
    uint64_t awaited_build;
    uint64_t confirmed_build;
    uint64_t most_used_rows; /* for this and the next, see places.c */
    uint64_t most_prepared_rows;
    uint32_t listed_regions; /* how many records the current call uses */
    bool asks_for_receipt;   /* whether the current call asks for one */
};

/* The first row of the nodes, and the row after `nodes` of them. */
uint64_t gp_bvh_node_row(const gp_shape *shape);
uint64_t gp_bvh_end_row(const gp_shape *shape, uint32_t nodes);

/* The name of a kind of items for messages, such as "triangles". */
const char *gp_bvh_noun(uint32_t kind);

typedef struct gp_bvh_source {
    gp_shape shape;
    gp_view whole;
} gp_bvh_source;

/* Checks that the BVH is built over one of the `kinds`, and claims its buffer for reading. */
gp_bvh_source gp_bvh_read(gp_call *call, const gpuprim_bvh *bvh, uint32_t kinds);

#endif
