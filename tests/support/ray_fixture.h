/* What the ray tests share. Memory comes from the harness and lasts for the test. */
#ifndef GPUPRIM_TESTS_RAY_FIXTURE_H
#define GPUPRIM_TESTS_RAY_FIXTURE_H

#include "harness.h"
#include "scene_reference.h"

/* Triangles with vertices of their own: nine floats each, or zeros if `corners` is null. */
mesh test_soup(test_env *env, const float *corners, uint32_t triangle_count);
mesh test_torus(test_env *env, uint32_t rings, uint32_t sides);

/* Skips the test if there are no data files. */
mesh test_data_mesh(test_env *env, const char *file);

/* Builds the mesh as `desc` gives it, or by default if that is null, and checks the tree's size and
 * structure. The caller destroys the tree. */
gpuprim_ray_tree *test_ray_tree(test_env *env, const mesh *m, const gpuprim_ray_tree_desc *desc);

gpuprim_hit *test_trace(test_env *env, const gpuprim_ray_tree *tree, const gpuprim_ray *rays,
                        uint32_t count, bool any_hit);

/* A build from copies of the mesh's vertices and indices. */
gpuprim_bvh_build_desc test_mesh_build_desc(test_env *env, gpuprim_bvh *bvh, const mesh *m);

/* Lists a test twice: test_tracer makes a ray tree in one entry, and a BVH in the other. */
#define on_both_structures(test)                                                                   \
    {.name = #test "_in_a_ray_tree", .test_func = test}, {                                         \
        .name = #test "_in_a_bvh", .test_func = test, .initial_state = "bvh"                       \
    }

/* Either structure; the other is null. */
typedef struct tracer {
    gpuprim_ray_tree *tree;
    gpuprim_bvh *bvh;
} tracer;

tracer test_tracer(test_env *env, const mesh *m);
void tracer_destroy(test_env *env, tracer t);
gpuprim_hit *tracer_trace(test_env *env, tracer t, const gpuprim_ray *rays, uint32_t count,
                          bool any_hit);

/* Fails the test unless the brute force agrees with every hit. Returns how many rays hit. */
uint32_t test_check_hits(const mesh *m, const gpuprim_ray *rays, const gpuprim_hit *hits,
                         uint32_t count, bool any_hit);

/* The same with scene_check_hit. `instances` is optional for a scene that has none. */
uint32_t test_check_scene_hits(const scene *s, const gpuprim_ray *rays, const gpuprim_hit *hits,
                               const uint32_t *instances, uint32_t count, bool any_hit);

/* Rays from all over the mesh's box: half at random, half towards points on its triangles. */
gpuprim_ray *test_rays(test_env *env, const mesh *m, uint32_t count);

#endif
