/* Tracing rays, through a BVH or through a ray tree: a kd-tree over triangles that the CPU builds.
 * The rules at the top of core.h hold here too. */
#ifndef GPUPRIM_RAYS_H
#define GPUPRIM_RAYS_H

#include "bvh.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpuprim_ray_tree gpuprim_ray_tree;

/* A triangle list in host memory, which the tree copies. A triangle with no area, or with a
 * coordinate that is NaN or beyond 1e18 in size, keeps its index and is never hit. */
typedef struct gpuprim_ray_tree_desc {
    const void *vertices; /* three floats at the start of each; needs no alignment */
    size_t vertex_stride; /* bytes; 0 means packed */
    uint32_t vertex_count;
    const void *indices;     /* optional: three a triangle; without them, vertices go in threes */
    size_t index_size;       /* bytes, 2 or 4; required with `indices` */
    uint32_t triangle_count; /* 0 makes an empty tree, and then needs no vertices */
    uint32_t max_bytes_per_triangle; /* trades speed for GPU memory: at least 64; default 700. The
                                        tree takes no more than this, plus 256 bytes, and also
                                        shrinks to fit the device's block size. */
    const char *name;                /* optional: shown by GL debuggers */
    uint32_t thread_count; /* the most threads that build, the caller's among them; 0 means 1, and
                              more than 64 means 64. Every count gives the same tree. */
} gpuprim_ray_tree_desc;

/* Builds in O(n log n) time, and uploads. Any threads that it starts have ended when it returns,
 * and one that cannot be started is no error. On failure *out_tree is null.
 * Errors: GPUPRIM_ERROR_RANGE if a triangle needs a vertex past vertex_count; GPUPRIM_ERROR_LIMIT
 * if the device's block size is less than 64 bytes a triangle. */
GPUPRIM_API gpuprim_status gpuprim_ray_tree_create(gpuprim_context *gp,
                                                   const gpuprim_ray_tree_desc *desc,
                                                   gpuprim_ray_tree **out_tree);

/* Blocks, on NVIDIA, for a tree of more than 128 MiB. Null is ignored. */
GPUPRIM_API void gpuprim_ray_tree_destroy(gpuprim_context *gp, gpuprim_ray_tree *tree);

typedef struct gpuprim_ray_tree_info {
    uint32_t buffer; /* to bind, whole, for GPUPRIM_MODULE_RAY_TREE; lasts as long as the tree, and
                        cannot be mapped */
    size_t size;     /* its bytes */
    uint32_t triangle_count;
    float bounds_min[3]; /* of the triangles that can be hit; zeros if there are none */
    float bounds_max[3];
} gpuprim_ray_tree_info;

GPUPRIM_API gpuprim_status gpuprim_ray_tree_get_info(gpuprim_context *gp,
                                                     const gpuprim_ray_tree *tree,
                                                     gpuprim_ray_tree_info *out_info);

/* The points origin + t * direction for t in [t_min, t_max]. The direction may have any length.
 * Both limits are literal, and may be negative or infinite. A ray misses if its direction is zero
 * or not finite, its origin is NaN or beyond 1e18, a limit is NaN, or t_min > t_max. */
typedef struct gpuprim_ray {
    float origin[3];
    float t_min;
    float direction[3];
    float t_max;
} gpuprim_ray;

/* `t` and the weights name one point, to within a millionth of the sum of the triangle's distance
 * and size, however thin or edge-on it is. */
typedef struct gpuprim_hit {
    float t;           /* +inf for a miss */
    uint32_t triangle; /* its index in its mesh; GPUPRIM_NONE for a miss */
    float weights[2];  /* of its second and third vertex; zeros for a miss */
} gpuprim_hit;

typedef struct gpuprim_trace_desc {
    const gpuprim_ray_tree *tree; /* or `bvh` */
    gpuprim_view rays;            /* a gpuprim_ray an item */
    gpuprim_count count;
    bool any_hit;               /* stop at the first hit found, which need not be the closest */
    gpuprim_view out_hits;      /* optional: a gpuprim_hit a ray */
    gpuprim_view out_flags;     /* optional: a uint a ray, 1 for a hit and 0 for a miss */
    const gpuprim_bvh *bvh;     /* in place of `tree`: of triangles or of instances */
    gpuprim_view out_instances; /* optional, with `bvh`: a uint a ray, the instance that it hit; 0
                                   if the BVH has none, and GPUPRIM_NONE for a miss */
    gpuprim_view out_crossings; /* optional, with `bvh`: a uint a ray, how many triangles it passes
                                   through. The ray then stops at no hit. */
} gpuprim_trace_desc;

/* Finds each ray's closest hit, on either side of a triangle. No ray slips through an edge or a
 * vertex that triangles share, and in a BVH it crosses exactly one of them there. Among equally
 * near hits the lowest instance wins, and then the lowest triangle. At least one output is needed.
 * Errors: GPUPRIM_ERROR_STATE if the BVH is not built, or is built over boxes. */
GPUPRIM_API gpuprim_status gpuprim_trace(gpuprim_context *gp, const gpuprim_trace_desc *desc);

/* GPUPRIM_MODULE_RAY_TREE gives a shader these, with its prefix in place of P:
 *
 *   struct P_hit { float t; uint triangle; vec2 weights; bool found; bool complete; };
 *   P_hit P_closest_hit(vec3 origin, vec3 direction, float t_min, float t_max)
 *   P_hit P_any_hit(vec3 origin, vec3 direction, float t_min, float t_max)
 *   mat3  P_corners(uint triangle)   a vertex a column
 *   vec3  P_normal(uint triangle)    unit length, towards the counter-clockwise side
 *
 * `complete` is false only if the driver cut a loop short, or the buffer is no ray tree. The host
 * defines the hook that gpuprim_glsl_desc.accept names, anywhere in the shader. It may be asked
 * about hits in any order, and about one hit more than once:
 *
 *   bool NAME(uint triangle, vec2 weights, float t) */

#ifdef __cplusplus
}
#endif

#endif
