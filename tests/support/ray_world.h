/* Instances flattened into the world's triangles, and a double-precision brute force over them for
 * rays that have a mask, cull back faces or have a hook. It inverts no transform. */
#ifndef GPUPRIM_TESTS_RAY_WORLD_H
#define GPUPRIM_TESTS_RAY_WORLD_H

#include "ray_fixture.h"

typedef struct world {
    gpuprim_bvh *mesh_bvh, *bvh;
    gpuprim_bvh_build_desc build; /* of `bvh` */
    uint32_t *masks;
    uint32_t instance_count;
    mesh flattened; /* each instance's triangles in turn */
    struct world_triangle *triangles;
} world;

/* Overlapping instances of the mesh, sheared and unevenly scaled. Every other one is mirrored. The
 * masks take turns among 1, 2, 4, 0x80000001 and 0. The caller destroys the world. */
world test_world(test_env *env, const mesh *m, uint32_t instance_count);
void world_destroy(test_env *env, const world *w);

typedef struct world_query {
    uint32_t mask;
    bool culls;
    bool any_hit;
    /* If set, a hook rejects the hits where triangle + instance + the ray's index is a multiple. */
    uint32_t rejects_every;
} world_query;

/* What a test's kernel stores for a ray. */
typedef struct world_answer {
    gpuprim_hit hit;
    uint32_t instance;
    uint32_t front;     /* 0 or 1; GPUPRIM_NONE if it is not known */
    uint32_t crossings; /* GPUPRIM_NONE if they were not counted */
    uint32_t stores;    /* for the test's own use */
} world_answer;

/* Fails the test unless the answer is right for ray number `index`. Returns whether it is a hit. */
bool world_check(const world *w, const world_query *query, const gpuprim_ray *rays, uint32_t index,
                 const world_answer *answer);

#endif
