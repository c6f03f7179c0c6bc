/* Checks a ray tree as the GPU sees it, with none of the builder's code. */
#ifndef GPUPRIM_TESTS_RAY_VALIDATOR_H
#define GPUPRIM_TESTS_RAY_VALIDATOR_H

#include "gpuprim/rays.h"
#include "mesh.h"

#include <stddef.h>

/* The first rule that the tree's buffer breaks, or null. The leaves must tile the root's cell and
 * list every triangle that enters them, and each rope must lead to the smallest node that covers
 * the far side of its face. */
const char *ray_tree_validate(const uint32_t *words, size_t size, const mesh *m);

/* Means over the rays. */
typedef struct ray_work {
    double nodes;
    double leaves;
    double tests;
} ray_work;

/* What it takes to walk a valid tree from t = 0 to each ray's closest hit. */
ray_work ray_tree_work(const uint32_t *words, const gpuprim_ray *rays, uint32_t count);

#endif
