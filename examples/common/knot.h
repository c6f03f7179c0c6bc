/* The shape that the demos show when they are given no file. */
#ifndef GPUPRIM_EXAMPLES_KNOT_H
#define GPUPRIM_EXAMPLES_KNOT_H

#include <cglm/cglm.h>

/* A point of a tube around a trefoil knot, which faces z and fits in [-1, 1]. `along` and `around`
 * have a period of 1. */
void demo_knot(float along, float around, vec3 out_position, vec3 out_normal);

#endif
