/* Tracing rays through a BVH (see bvh.h) or through a ray tree, which is a stackless kd-tree over
 * triangles that the CPU builds. The rules at the top of core.h hold here too. To trace from your
 * own shader, see docs/modules.md. */
#ifndef GPUPRIM_RAYS_H
#define GPUPRIM_RAYS_H

#include "bvh.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpuprim_ray_tree gpuprim_ray_tree;

/* A triangle list in CPU memory, which the tree copies. A triangle is never hit if it has no area,
 * or has a coordinate that is NaN or above 1e18 in magnitude. It still counts in the numbering of
 * the triangles. */
typedef struct gpuprim_ray_tree_desc {
    const void *vertices; /* each vertex starts with three floats; needs no alignment */
    size_t vertex_stride; /* bytes; 0 means packed */
    uint32_t vertex_count;
    /* Optional: three per triangle. By default, each three consecutive vertices are a triangle. */
    const void *indices;
    size_t index_size;       /* bytes, 2 or 4; required with `indices` */
    uint32_t triangle_count; /* 0 makes an empty tree, and then needs no vertices */
    /* Caps the tree's GPU memory, at some cost in speed: at least 64, of which the triangle itself
     * takes 48; default 700. The tree takes at most this per triangle, plus 256 bytes. It is made
     * smaller still if it would not fit a storage block. */
    uint32_t max_bytes_per_triangle;
    const char *name; /* optional: shown by GL debuggers */
    /* The most threads that build the tree, counting the caller's. 0 means 1, and more than 64
     * means 64. Every count gives the same tree, byte for byte. */
    uint32_t thread_count;
} gpuprim_ray_tree_desc;

/* Builds the tree in O(n log n) time, and uploads it. It cannot be changed afterwards. Threads that
 * the call starts never call GL or your callbacks, and end before it returns. If a thread cannot be
 * started, the others do its work. On failure *out_tree is null.
 * Errors: GPUPRIM_ERROR_RANGE if a triangle needs a vertex past vertex_count. GPUPRIM_ERROR_LIMIT
 * if the tree would not fit a storage block even at 64 bytes per triangle. */
GPUPRIM_API gpuprim_status gpuprim_ray_tree_create(gpuprim_context *gp,
                                                   const gpuprim_ray_tree_desc *desc,
                                                   gpuprim_ray_tree **out_tree);

/* Null is ignored. Blocks only on NVIDIA, and only for a tree of more than 128 MiB. */
GPUPRIM_API void gpuprim_ray_tree_destroy(gpuprim_context *gp, gpuprim_ray_tree *tree);

typedef struct gpuprim_ray_tree_info {
    /* Bind all of it for GPUPRIM_MODULE_RAY_TREE, and do not map it. Valid as long as the tree. */
    uint32_t buffer;
    size_t size; /* of the buffer, in bytes */
    uint32_t triangle_count;
    float bounds_min[3]; /* of the triangles that can be hit; zeros if there are none */
    float bounds_max[3];
} gpuprim_ray_tree_info;

GPUPRIM_API gpuprim_status gpuprim_ray_tree_get_info(gpuprim_context *gp,
                                                     const gpuprim_ray_tree *tree,
                                                     gpuprim_ray_tree_info *out_info);

/* The points origin + t * direction, for t in [t_min, t_max]. The direction may have any length.
 * The limits may be negative or infinite, and have no defaults: for no limit, set t_max to +inf.
 * A ray always misses if its direction is zero or not finite, if its origin has a coordinate that
 * is NaN or above 1e18 in magnitude, if a limit is NaN, or if t_min > t_max.
 * In GLSL: struct { vec3 origin; float t_min; vec3 direction; float t_max; } */
typedef struct gpuprim_ray {
    float origin[3];
    float t_min;
    float direction[3];
    float t_max;
} gpuprim_ray;

/* For weights x and y, and a triangle with the vertices a, b and c, the point hit is
 * (1 - x - y) * a + x * b + y * c. This point and the one that `t` gives differ by at most
 * 1e-6 * (the triangle's distance + its size), however thin or edge-on the triangle is.
 * In GLSL: struct { float t; uint triangle; vec2 weights; } */
typedef struct gpuprim_hit {
    float t;           /* +inf for a miss */
    uint32_t triangle; /* its index in its mesh; GPUPRIM_NONE for a miss */
    float weights[2];  /* of its second and third vertex; zeros for a miss */
} gpuprim_hit;

typedef struct gpuprim_trace_desc {
    const gpuprim_ray_tree *tree; /* set either this or `bvh` */
    gpuprim_view rays;            /* one gpuprim_ray per item */
    gpuprim_count count;
    bool any_hit;           /* stop at the first hit found, which need not be the closest */
    gpuprim_view out_hits;  /* optional: one gpuprim_hit per ray */
    gpuprim_view out_flags; /* optional: one uint per ray, 1 for a hit and 0 for a miss */
    const gpuprim_bvh *bvh; /* instead of `tree`: a BVH of triangles or of instances */
    /* Optional, with `bvh`: one uint per ray, the instance that it hit, or GPUPRIM_NONE for a miss.
     * In a BVH of triangles, every hit has instance 0. */
    gpuprim_view out_instances;
    /* Optional, with `bvh`: one uint per ray, the number of triangles that it passes through. To
     * count them, every ray is followed to its end, even with any_hit. */
    gpuprim_view out_crossings;
    /* The rays meet only instances whose masks share a bit with this; 0 means all bits. It has no
     * effect on a BVH of triangles or a ray tree. */
    uint32_t mask;
    /* With `bvh`: neither hit nor count a triangle that winds clockwise as the ray sees it. That is
     * decided in the mesh's own space, so a mirrored instance keeps its outside. */
    bool cull_back_faces;
} gpuprim_trace_desc;

/* Finds each ray's closest hit. By default triangles are hit from both sides. A ray that is
 * parallel to a triangle misses it. No ray slips through an edge or a vertex that triangles share;
 * in a BVH, it crosses exactly one of those triangles. Among equally near hits, the lowest instance
 * index wins, and then the lowest triangle index. At least one output is needed.
 * Errors: GPUPRIM_ERROR_STATE if the BVH is not built, or is built over boxes. GPUPRIM_ERROR_VALUE
 * if `tree` comes with a field that needs `bvh`. */
GPUPRIM_API gpuprim_status gpuprim_trace(gpuprim_context *gp, const gpuprim_trace_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
