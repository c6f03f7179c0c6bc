/* Compares the answers of two BVHs that hold the same items in different trees. */
#ifndef GPUPRIM_TESTS_BVH_COMPARISON_H
#define GPUPRIM_TESTS_BVH_COMPARISON_H

#include "query_fixture.h"

/* `count` queries of each type. */
typedef struct query_set {
    gpuprim_ray *rays;
    float *points;
    box *boxes;
    uint32_t count;
} query_set;

query_set subject_queries(test_env *env, const subject *s, uint32_t count);

/* Runs every query that suits the subjects, the module's too. Fails the test unless the answers are
 * right, and equal to the bit. Lists may differ in their order, and any-hit traces in their hit. */
void assert_same_answers(test_env *env, const subject *a, const subject *b, query_set queries);

/* The same for the overlaps among the items themselves. */
void assert_same_pairs(test_env *env, const subject *a, const subject *b);

#endif
