/* The meshes and the rays that the ray tree's cases and the BVH's share. */
#ifndef GPUPRIM_BENCH_SCENES_H
#define GPUPRIM_BENCH_SCENES_H

#include "bench.h"
#include "scene_reference.h"

enum {
    MESH_COUNT = 1000
};

typedef enum mesh_kind {
    BUNNY,
    HAIR,
    HALL,
    DETAIL, /* a unit ball among a million specks that fill a cube of side 100,000 */
    PIPES,  /* 300 thin pipes of 64 full-length triangles, in all directions */
    MESHES, /* MESH_COUNT rings of 1,000 triangles, all about the origin */
    TORUS_10K,
    TORUS_100K,
    TORUS_1M,
    TORUS_10M,
    ZEROED_TAIL /* TORUS_1M, with its second half of triangles all zeros */
} mesh_kind;

typedef enum ray_kind {
    RANDOM,
    PRIMARY,
    SHADOW,
    SHORT,     /* parallel, and too short to repay being ordered */
    FROM_BALL, /* random, from inside the ball of DETAIL */
    DISTANT    /* at random points of the mesh's box, from 100,000 times its size away */
} ray_kind;

/* Returns true if the case is selected and its mesh is available. The caller frees the mesh. */
bool bench_wants_mesh(bench *b, const char *name, mesh_kind kind, mesh *out);

/* The unit cube at the centre of the ball of DETAIL. */
box bench_box_in_ball(void);

/* The mesh, standing on a triangle 10,000 times its size. Lasts until the case is reported. */
mesh bench_with_ground(bench *b, const mesh *m);

typedef struct trace_job {
    const char *name;
    gpuprim_trace_desc desc; /* only the ray tree or BVH is filled in */
    const scene *scene;      /* the geometry in that structure */
    const mesh *target;      /* what the rays are made for */
    ray_kind kind;
    size_t offset; /* of the rays and the hits in their buffers */
} trace_job;

/* Times 2^22 rays, or 2^16 FROM_BALL or DISTANT, checks a sample, and reports. */
void bench_trace(bench *b, const trace_job *job);

/* The same for a BVH of triangles, with a host's kernel. That calls the module for each ray or, if
 * `hooked`, lets the module trace them all with a hook. */
void bench_trace_by_module(bench *b, const trace_job *job, bool hooked);

/* The judge of a build: whether this many random rays hit what they should. */
typedef struct trace_sample {
    trace_job job;
    uint32_t count;
} trace_sample;

bool bench_traces_right(bench *b, const void *sample);

#endif
