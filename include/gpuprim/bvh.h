/* The BVH: a tree of boxes over triangles, boxes or instances, built on the GPU from your buffers,
 * in every frame if need be. gpuprim_trace, in rays.h, traces rays through it. The rules at the top
 * of core.h hold here too. */
#ifndef GPUPRIM_BVH_H
#define GPUPRIM_BVH_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Building ---- */

typedef struct gpuprim_bvh gpuprim_bvh;

typedef struct gpuprim_bvh_desc {
    const char *name; /* optional: shown in errors and by GL debuggers */
} gpuprim_bvh_desc;

/* The BVH takes GPU memory at its first build. On failure *out_bvh is null. */
GPUPRIM_API gpuprim_status gpuprim_bvh_create(gpuprim_context *gp, const gpuprim_bvh_desc *desc,
                                              gpuprim_bvh **out_bvh);

/* Null is ignored. A BVH that holds instances of this one is unaffected, since it has its own copy.
 * Blocks only on NVIDIA, and only for a BVH of more than 128 MiB. */
GPUPRIM_API void gpuprim_bvh_destroy(gpuprim_context *gp, gpuprim_bvh *bvh);

/* The BVH's items are triangles, boxes or instances. Set `vertices` for triangles, `boxes` for
 * boxes, or `meshes` and `transforms` for instances. If none is set, count.max must be 0.
 *
 * A box may be infinite. A transform may mirror, shear, scale unevenly, or flatten its mesh to a
 * plane. These items are never found, though they still count in the numbering of the items:
 * - a triangle with a coordinate that is NaN or above 1e37 in magnitude;
 * - a box that has a NaN, or whose minimum corner is above its maximum corner;
 * - an instance whose transform is not finite, or flattens its mesh to a line or a point.
 * If a refit makes such an item valid, it is found again. */
typedef struct gpuprim_bvh_build_desc {
    gpuprim_bvh *bvh;
    gpuprim_view vertices; /* three floats per vertex */
    uint32_t vertex_count; /* required with `indices`; otherwise 3 * count.max by default */
    /* Optional: each item of this view is the three indices of one triangle. Its offset and stride
     * are multiples of `index_size`. Without it, each three consecutive vertices are a triangle. */
    gpuprim_view indices;
    size_t index_size;  /* bytes, 2 or 4; required with `indices` */
    gpuprim_view boxes; /* six floats per box: the minimum corner, then the maximum */
    /* Other BVHs, each built over triangles. One that is built in segments stands for that many
     * meshes, in order. A null entry stands for one empty mesh. */
    const gpuprim_bvh *const *meshes;
    uint32_t mesh_count; /* of the entries */
    /* Twelve floats per instance: the three rows of its mesh-to-world matrix. */
    gpuprim_view transforms;
    /* One uint per instance, the number of its mesh; optional if there is only one mesh. */
    gpuprim_view mesh_indices;
    gpuprim_count count; /* of triangles, boxes or instances */
    bool refit;          /* the same items have moved: keep the tree's shape */
    bool thorough;       /* build for longer, and query faster: for what stands still */
    /* Optional, with triangles and a CPU count of segments: each segment is a mesh. Triangles keep
     * their index in the whole. A refit keeps the build's segments, and may leave this out. */
    gpuprim_segments segments;
    /* Optional: one uint per instance, all ones by default. A query sees only the instances that
     * share a bit with its own mask, so a 0 here hides an instance from all. A refit may change
     * them. */
    gpuprim_view masks;
    bool column_major; /* a transform is a mat4 as GL stores it; its last row is ignored */
    bool padded_boxes; /* a box is two vec4, whose w is ignored */
} gpuprim_bvh_build_desc;

/* Replaces the BVH's contents with a copy of the input. Meshes are copied too, so an instance shows
 * its mesh as it was at this call. The BVH's buffer keeps its GL name, unless it must grow or this
 * is the first build after a GPUPRIM_FAULT_MEMORY_LOST. A buffer that grows takes headroom.
 * Blocks only on NVIDIA, and only to grow a BVH that already has more than 128 MiB.
 * Errors: GPUPRIM_ERROR_LIMIT if the BVH, with its meshes, would not fit a storage block.
 * GPUPRIM_ERROR_STATE if a mesh is not built over triangles, or if a refit follows no build of the
 * same kind of items. GPUPRIM_ERROR_VALUE if a refit's count of items or segments differs from the
 * build's, or if a field is set that is for another kind of items.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE for a vertex or mesh index out of range; that item is never
 * found. The same fault if the segments' offsets decrease or exceed the count; the BVH then keeps
 * its old contents, and needs a new build before a refit. GPUPRIM_FAULT_COUNT_CHANGED if a refit's
 * count differs from the build's and either is a GPU count; only the items below both counts are
 * then found. The same fault if a refit's offsets differ from the build's, or if the GPU dropped
 * a build that changed the BVH's size; a BVH of instances is then empty until its next build. */
GPUPRIM_API gpuprim_status gpuprim_bvh_build(gpuprim_context *gp,
                                             const gpuprim_bvh_build_desc *desc);

typedef struct gpuprim_bvh_info {
    uint32_t buffer;     /* bind the whole of it for GPUPRIM_MODULE_BVH; do not map it */
    size_t size;         /* of the buffer, in bytes */
    gpuprim_count count; /* of the items, on the GPU; all zeros if the build's count.max was 0 */
    /* Six floats: a box a little larger than all the items that can be found. If there are no such
     * items, its minimum corner is +inf and its maximum corner -inf. */
    gpuprim_view bounds;
} gpuprim_bvh_info;

/* The info is valid until the next build or refit.
 * Errors: GPUPRIM_ERROR_STATE if the BVH has not been built. */
GPUPRIM_API gpuprim_status gpuprim_bvh_get_info(gpuprim_context *gp, const gpuprim_bvh *bvh,
                                                gpuprim_bvh_info *out_info);

/* ---- Queries ----
 *
 * Queries may be in any order. Equal input gives equal output, in the same order, on the tuned and
 * the portable path. `work_budget` is the most nodes and items that one query may examine. By
 * default there is no limit; a node or an item counts once, and a triangle that a thorough build
 * has cut once for each piece. Only without a limit do many invocations share a long query.
 *
 * A query sees only the instances whose masks share a bit with its `mask`. A `mask` of 0, like a
 * descriptor without one, stands for all bits. It has no effect on a BVH of triangles.
 *
 * Errors: GPUPRIM_ERROR_STATE if the BVH is not built, or is built over the wrong kind of items.
 * Faults: GPUPRIM_FAULT_WORK_BUDGET if a query runs out of budget; it gives what it has found. */

typedef struct gpuprim_query_closest_desc {
    const gpuprim_bvh *bvh; /* of triangles or instances */
    gpuprim_view queries;   /* three floats per query */
    gpuprim_count count;
    float max_distance; /* a point at exactly this distance is found; default 1e19 */
    uint32_t work_budget;
    gpuprim_view out_hits;   /* optional: one gpuprim_hit per query, with the distance as t */
    gpuprim_view out_points; /* optional: three floats per query; +inf for a miss */
    /* Optional: one float per query. It is negative where gpuprim_query_inside gives 1, and
     * infinite for a miss. */
    gpuprim_view out_signed_distances;
    bool parity; /* how those signs are found: see gpuprim_query_inside_desc */
    uint32_t mask;
    /* Optional: one uint per query, the instance of its triangle. It is GPUPRIM_NONE for a miss,
     * and otherwise 0 in a BVH of triangles. */
    gpuprim_view out_instances;
} gpuprim_query_closest_desc;

/* For each query, finds the nearest point on the triangles. Points and distances are in the world,
 * however an instance is scaled or sheared. Among equally near triangles, the lowest instance wins,
 * and then the lowest triangle. A triangle with no area is treated as its three edges. A query
 * misses if it is not finite, or if no triangle is within max_distance. At least one output is
 * needed. */
GPUPRIM_API gpuprim_status gpuprim_query_closest(gpuprim_context *gp,
                                                 const gpuprim_query_closest_desc *desc);

typedef struct gpuprim_query_inside_desc {
    const gpuprim_bvh *bvh; /* of triangles or instances */
    gpuprim_view queries;   /* three floats per query */
    gpuprim_count count;
    gpuprim_view out_flags; /* one uint per query: 1 inside, 0 outside */
    /* Cast only one ray, along +x: the query is inside if it crosses an odd number of triangles.
     * That is faster, and is right for a closed surface that does not pass through itself. */
    bool parity;
    uint32_t mask;
} gpuprim_query_inside_desc;

/* Finds whether each query is inside the surface. The surface may have holes, doubled faces, faces
 * wound either way, and parts that overlap: docs/bvh.md says what is inside in each case. With
 * instances, a query is inside if it is inside any one of them. Each is judged on its own, by rays
 * along its mesh's axes, and a flat one has no inside. A query on the surface may get either
 * answer. A query is outside if a coordinate is NaN or above 1e18 in magnitude. */
GPUPRIM_API gpuprim_status gpuprim_query_inside(gpuprim_context *gp,
                                                const gpuprim_query_inside_desc *desc);

typedef struct gpuprim_query_overlap_desc {
    const gpuprim_bvh *bvh;
    /* Six floats per query, as in a build. A box may be infinite. A box touches nothing if it has a
     * NaN, or if its minimum corner is above its maximum corner. */
    gpuprim_view boxes;
    gpuprim_count count;
    /* Instead of `boxes` and `count`, for a broad phase: query i is item i, and finds the later
     * items that it touches. The outputs must have room for the build's count.max queries. */
    bool queries_are_items;
    uint32_t work_budget;
    uint32_t capacity; /* this and the outputs are as in gpuprim_query_radius_desc */
    gpuprim_view out_offsets;
    gpuprim_view out_indices;
    gpuprim_view out_count;
    gpuprim_view out_total;
    /* Boxes that are at most this far apart along each axis still touch. A gap is the difference of
     * two sides, rounded to a float, so it is the same from either box. */
    float margin;
} gpuprim_query_overlap_desc;

/* For each query, lists the items whose boxes touch its box, in an order that depends only on the
 * input. A triangle's box is exact. An instance's box is a little larger than the box around its
 * mesh's transformed box, and touches nothing if its mask is 0. At least one output is needed.
 * Errors: GPUPRIM_ERROR_VALUE if `margin` is negative or NaN.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL, as in a radius query. */
GPUPRIM_API gpuprim_status gpuprim_query_overlap(gpuprim_context *gp,
                                                 const gpuprim_query_overlap_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
