/* What the files of a BVH's build share. */
#ifndef GPUPRIM_BVH_BUILD_H
#define GPUPRIM_BVH_BUILD_H

#include "array/array.h"
#include "bvh/places.h"
#include "shaders/bvh/build.h"

/* Where 16-bit indices lie, in halves of words. They need not start or end on a word boundary. */
typedef struct gp_halves {
    uint32_t first;
    uint32_t apart;     /* from one triangle to the next */
    gp_range last_half; /* the last index, if the buffer ends mid-word so it cannot be bound */
} gp_halves;

typedef struct gp_bvh_input {
    uint32_t kind;
    bool thorough;
    bool column_major;
    gp_count count;
    gp_view source;        /* the vertices, boxes or transforms */
    gp_view indices;       /* optional: of vertices, or of meshes */
    gp_view masks;         /* optional */
    uint32_t source_count; /* what an index must be below */
    uint32_t index_size;
    uint32_t high_word; /* where a box's maximum corner starts */
    gp_halves halves;
    gp_segments segments;
} gp_bvh_input;

/* input.c: checks all of the descriptor but `bvh`, `refit` and the meshes themselves. */
gp_bvh_input gp_bvh_check_input(gp_call *call, const gpuprim_bvh_build_desc *desc);

/* What merge.comp starts from: two quads for each item or piece. */
typedef struct gp_bvh_clusters {
    gp_view quads;
    gp_count count;
} gp_bvh_clusters;

/* The binary tree that merge.comp leaves in scratch: see shaders/bvh/plan.glsl. */
typedef struct gp_bvh_forks {
    gp_count count; /* of the slots */
    gp_view forks;
    gp_view ups;
    gp_view branches; /* only in a thorough build */
    gp_bvh_order_part order;
    gp_view sections; /* only in segments: see shaders/bvh/find_sections.comp */
} gp_bvh_forks;

static inline uint32_t gp_bvh_most_pieces(uint32_t triangles) {
    return gp_saturate((uint64_t)triangles + GP_BVH_MOST_CUTS(triangles));
}

/* thorough.c: the first reads the triangles that are loaded into `tree`. Neither count.max is 0. */
gp_bvh_clusters gp_bvh_cut_triangles(gp_call *call, gp_view tree, gp_count count,
                                     gp_segments segments);
void gp_bvh_move_subtrees(gp_call *call, const gp_bvh_forks *forks);

/* segments.c: the first checks the segments on the GPU, and returns the count to build from. The
 * second sorts the clusters' `order` by sections, and returns it as shaders/bvh/order.glsl has it.
 */
gp_count gp_bvh_check_segments(gp_call *call, const gp_bvh_input *input, gp_view tree,
                               gp_bvh_built_part built, uint32_t refused);
gp_view gp_bvh_order_sections(gp_call *call, const gp_bvh_input *input, gp_bvh_clusters clusters,
                              gp_view order, gp_view out_sections);

static inline gp_bvh_sections_part gp_bvh_sections_of(gp_segments segments) {
    return (gp_bvh_sections_part){.offsets = segments.offsets,
                                  .boundaries = segments.offsets.items};
}

/* Where things lie in a BVH's buffer. */
typedef struct gp_bvh_layout {
    uint64_t rows; /* of the whole buffer */
    uint32_t mesh_table_row;
    uint32_t meshes; /* in that table */
} gp_bvh_layout;

/* meshes.c: checks the meshes of a build of instances, and chooses where their copies and the items
 * go. It sets the shape's item_shift. */
gp_bvh_layout gp_bvh_place_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc,
                                  gp_shape *shape);

/* Lists a pass to copy each mesh that the buffer may not hold yet. */
void gp_bvh_copy_meshes(gp_call *call, gpuprim_bvh *bvh, gp_view tree);

/* Call the first once a build is launched, and the second if the buffer may have lost its data. */
void gp_bvh_remember_meshes(gpuprim_bvh *bvh);
void gp_bvh_forget_meshes(gpuprim_bvh *bvh);

#endif
