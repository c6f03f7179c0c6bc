/* What the files of a BVH's build share. */
#ifndef GPUPRIM_BVH_BUILD_H
#define GPUPRIM_BVH_BUILD_H

#include "bvh/bvh.h"

/* Where 16-bit indices lie, in halves of words. They need not start or end on a word boundary. */
typedef struct gp_halves {
    uint32_t first;
    uint32_t apart;     /* from one triangle to the next */
    gp_range last_half; /* the last index, if the buffer ends mid-word so it cannot be bound */
} gp_halves;

typedef struct gp_bvh_input {
    uint32_t kind;
    gp_count count;
    gp_view source;        /* the vertices, boxes or transforms */
    gp_view indices;       /* optional: of vertices, or of meshes */
    uint32_t source_count; /* what an index must be below */
    uint32_t index_size;
    gp_halves halves;
} gp_bvh_input;

/* input.c: checks all of the descriptor but `bvh`, `refit` and the meshes themselves. */
gp_bvh_input gp_bvh_check_input(gp_call *call, const gpuprim_bvh_build_desc *desc);

/* meshes.c: checks the meshes of a build of instances, and chooses where their copies go. Returns
 * the row after the last copy. */
uint64_t gp_bvh_place_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_shape *shape);

/* Lists a pass to copy each mesh that the buffer may not hold yet. */
void gp_bvh_copy_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_view tree);

/* Call the first once a build is launched, and the second if the buffer may have lost its data. */
void gp_bvh_remember_meshes(gpuprim_bvh *bvh);
void gp_bvh_forget_meshes(gpuprim_bvh *bvh);

static inline uint64_t gp_bvh_mesh_table_row(const gp_shape *shape) {
    return gp_bvh_end_row(shape, shape->room);
}

#endif
