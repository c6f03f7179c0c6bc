/* Queries that only the BVH's GLSL module offers. Memory comes from the harness. */
#ifndef GPUPRIM_TESTS_WALK_FIXTURE_H
#define GPUPRIM_TESTS_WALK_FIXTURE_H

#include "query_fixture.h"

/* Each walks for every query, and fails the test unless the brute force agrees and no walk meets an
 * item twice. Word `query * items + item` of the result is 1 if that walk met that item, or 0. */
const uint32_t *check_box_walks(test_env *env, const subject *s, const box *boxes, uint32_t count);
const uint32_t *check_ray_walks(test_env *env, const subject *s, const gpuprim_ray *rays,
                                uint32_t count);

/* The sum of each ray's signed crossings, checked wherever the brute force is sure of them. */
const int32_t *check_windings(test_env *env, const subject *s, const gpuprim_ray *rays,
                              uint32_t count);

#endif
