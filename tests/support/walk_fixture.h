/* Queries that only the BVH's GLSL module offers. Memory comes from the harness. */
#ifndef GPUPRIM_TESTS_WALK_FIXTURE_H
#define GPUPRIM_TESTS_WALK_FIXTURE_H

#include "query_fixture.h"

/* GLSL that uses the module under the prefix "bvh". It defines `bool answer(uint first)`, which
 * writes from `answers[first]` on, and returns whether its queries were complete. It reads its
 * query's floats with `one(at)` and `three(at)`, or as `RAY`. */
typedef struct module_batch {
    const char *source;
    const void *queries;
    size_t query_size;
    uint32_t count, answer_words;
    const char *accept, *accept_closest;
} module_batch;

/* Returns the answers, which start as zeros. Fails the test unless all are complete. */
const void *run_module_batch(test_env *env, const subject *s, module_batch b);

typedef struct thick_ray {
    gpuprim_ray ray;
    float radius;
} thick_ray;

/* Each walks for every query, and fails the test unless the brute force agrees and no walk meets an
 * item twice. Word `query * items + item` of the result is 1 if that walk met that item, or 0. */
const uint32_t *check_box_walks(test_env *env, const subject *s, const box *boxes, uint32_t count);
const uint32_t *check_ray_walks(test_env *env, const subject *s, const gpuprim_ray *rays,
                                uint32_t count);
const uint32_t *check_thick_ray_walks(test_env *env, const subject *s, const thick_ray *rays,
                                      uint32_t count);
const uint32_t *check_sphere_walks(test_env *env, const subject *s, const ball *spheres,
                                   uint32_t count);

/* The sum of each ray's signed crossings, checked wherever the brute force is sure of them. */
const int32_t *check_windings(test_env *env, const subject *s, const gpuprim_ray *rays,
                              uint32_t count);

#endif
