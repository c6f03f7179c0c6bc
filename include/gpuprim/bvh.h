/* The BVH: a tree of boxes over triangles, boxes or instances, built on the GPU from the host's
 * buffers, every frame if need be. gpuprim_trace, in rays.h, traces rays through it. The rules at
 * the top of core.h hold here too. */
#ifndef GPUPRIM_BVH_H
#define GPUPRIM_BVH_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Building ---- */

typedef struct gpuprim_bvh gpuprim_bvh;

typedef struct gpuprim_bvh_desc {
    const char *name; /* optional: shown in errors and by GL debuggers */
} gpuprim_bvh_desc;

/* It takes no GPU memory until it is built. On failure *out_bvh is null. */
GPUPRIM_API gpuprim_status gpuprim_bvh_create(gpuprim_context *gp, const gpuprim_bvh_desc *desc,
                                              gpuprim_bvh **out_bvh);

/* Blocks, on NVIDIA, for a BVH of more than 128 MiB. Null is ignored. A BVH that has instances of
 * this one keeps its own copy. */
GPUPRIM_API void gpuprim_bvh_destroy(gpuprim_context *gp, gpuprim_bvh *bvh);

/* Give one of: vertices, boxes, or meshes with transforms. With none, count.max must be 0.
 *
 * These items keep their index, and are never found: a triangle with a coordinate that is NaN or
 * beyond 1e37; a box that has a NaN, or whose least corner is above its greatest; and an instance
 * whose transform is not finite, or flattens its mesh to a line or a point. A refit that mends such
 * an item brings it back. A box may be infinite, and a transform may flatten one direction. */
typedef struct gpuprim_bvh_build_desc {
    gpuprim_bvh *bvh;
    gpuprim_view vertices; /* three floats each */
    uint32_t vertex_count; /* required with `indices`; otherwise 3 * count.max by default */
    gpuprim_view indices;  /* optional: an item is a triangle's three. Without them, vertices go in
                              threes. Offset and stride are multiples of `index_size`. */
    size_t index_size;     /* bytes, 2 or 4; required with `indices` */
    gpuprim_view boxes;    /* six floats each: the least corner, then the greatest */
    const gpuprim_bvh *const *meshes; /* other BVHs, each built over triangles */
    uint32_t mesh_count;
    gpuprim_view transforms; /* twelve floats an instance: three rows, from its mesh to the world */
    gpuprim_view mesh_indices; /* a uint an instance; optional with one mesh */
    gpuprim_count count;       /* of triangles, boxes or instances */
    bool refit;                /* the same items have moved: keep the tree's shape */
} gpuprim_bvh_build_desc;

/* Replaces the contents with a copy of the input, meshes included: instances show a mesh as it was
 * when they were last built or refitted. A mesh is copied again only if it was built since then, or
 * the GPU has yet to finish its last copy. The buffer keeps its name unless it must grow, or
 * follows a GPUPRIM_FAULT_MEMORY_LOST. On NVIDIA, growth from more than 128 MiB blocks.
 * Errors: GPUPRIM_ERROR_LIMIT if it would not fit a block. GPUPRIM_ERROR_STATE if a mesh is not
 * built over triangles, or for a refit of a BVH that is not built over the same kind of items.
 * GPUPRIM_ERROR_VALUE for a refit with another count.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE for a vertex or mesh index out of range; that item is never
 * found. GPUPRIM_FAULT_COUNT_CHANGED for a refit with another count, if either is on the GPU; only
 * the items below both counts are then found. */
GPUPRIM_API gpuprim_status gpuprim_bvh_build(gpuprim_context *gp,
                                             const gpuprim_bvh_build_desc *desc);

typedef struct gpuprim_bvh_info {
    uint32_t buffer;     /* to bind, whole, for GPUPRIM_MODULE_BVH; it cannot be mapped */
    size_t size;         /* its bytes */
    gpuprim_count count; /* of the items, on the GPU; all zeros if the build's count.max was 0 */
    gpuprim_view bounds; /* six floats: a box a little larger than all the items that can be found.
                            With none, its least corner is +inf and its greatest -inf. */
} gpuprim_bvh_info;

/* Valid until the next build or refit.
 * Errors: GPUPRIM_ERROR_STATE if the BVH has not been built. */
GPUPRIM_API gpuprim_status gpuprim_bvh_get_info(gpuprim_context *gp, const gpuprim_bvh *bvh,
                                                gpuprim_bvh_info *out_info);

/* ---- Queries ----
 *
 * Queries may be in any order. Their `work_budget` is the most nodes and items that one may
 * examine. By default there is no limit: a query examines each once at most.
 *
 * Errors: GPUPRIM_ERROR_STATE if the BVH is not built, or not over the kind of items needed.
 * Faults: GPUPRIM_FAULT_WORK_BUDGET; such a query gives what it had found by then. */

typedef struct gpuprim_query_closest_desc {
    const gpuprim_bvh *bvh; /* of triangles */
    gpuprim_view queries;   /* three floats each */
    gpuprim_count count;
    float max_distance; /* included; by default, 1e19 */
    uint32_t work_budget;
    gpuprim_view out_hits;             /* optional: a gpuprim_hit a query, with the distance as t */
    gpuprim_view out_points;           /* optional: three floats a query; +inf for a miss */
    gpuprim_view out_signed_distances; /* optional: a float a query, negative where
                                          gpuprim_query_inside gives 1; infinite for a miss */
    bool parity;                       /* for those signs, as in gpuprim_query_inside */
} gpuprim_query_closest_desc;

/* The nearest point of the triangles to each query. Among equally near triangles the lowest wins.
 * A triangle with no area counts as its edges. A query that is not finite, or has no triangle in
 * reach, misses. At least one output is needed. */
GPUPRIM_API gpuprim_status gpuprim_query_closest(gpuprim_context *gp,
                                                 const gpuprim_query_closest_desc *desc);

typedef struct gpuprim_query_inside_desc {
    const gpuprim_bvh *bvh; /* of triangles */
    gpuprim_view queries;   /* three floats each */
    gpuprim_count count;
    gpuprim_view out_flags; /* a uint a query: 1 inside, 0 outside */
    bool parity; /* inside means that one ray, along +x, crosses an odd number of triangles. That is
                    faster, and right for a closed surface that does not pass through itself. */
} gpuprim_query_inside_desc;

/* Whether each query is inside the surface. Closed parts may be wound anyhow. Parts that are wound
 * alike make their union, and one that is wound the other way makes a hollow. Holes and doubled
 * faces do no harm, and an open sheet has no inside. A query on the surface may get either answer.
 * One that is NaN, or has a coordinate beyond 1e18, is outside. */
GPUPRIM_API gpuprim_status gpuprim_query_inside(gpuprim_context *gp,
                                                const gpuprim_query_inside_desc *desc);

typedef struct gpuprim_query_overlap_desc {
    const gpuprim_bvh *bvh;
    gpuprim_view boxes; /* six floats each, which may be infinite. One that has a NaN, or is
                           inverted, touches nothing. */
    gpuprim_count count;
    bool queries_are_items; /* in place of those two, a broad phase: item i gets the items j > i
                               that it touches. The outputs must hold the build's count.max. */
    uint32_t work_budget;
    uint32_t capacity; /* this and the outputs are as in a gpuprim_query_radius_desc */
    gpuprim_view out_offsets;
    gpuprim_view out_indices;
    gpuprim_view out_count;
    gpuprim_view out_total;
} gpuprim_query_overlap_desc;

/* The items whose boxes touch each query's box, in an order that depends only on the input. The
 * box of a triangle is exact; that of an instance is a little larger than its mesh's box, turned.
 * At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL, as in a radius query. */
GPUPRIM_API gpuprim_status gpuprim_query_overlap(gpuprim_context *gp,
                                                 const gpuprim_query_overlap_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
