/* The transforms of a file's nodes. They use doubles, so that far nodes keep their detail. */
#ifndef GPUPRIM_EXAMPLES_TRANSFORM_H
#define GPUPRIM_EXAMPLES_TRANSFORM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct demo_transform {
    double rows[3][4];
} demo_transform;

#define DEMO_IDENTITY ((demo_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

typedef struct demo_extent {
    double min[3], max[3];
} demo_extent;

#define DEMO_NO_EXTENT                                                                             \
    ((demo_extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

struct demo_box;

/* Returns one coordinate of a transformed point. */
static inline double demo_transform_axis(const demo_transform *t, int axis, const float point[3]) {
    const double *row = t->rows[axis];
    return row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
}

/* The matrix of cofactors transforms normals, apart from their length and sign. Unlike the inverse,
 * it always exists. */
demo_transform demo_cofactors(const demo_transform *t);

bool demo_is_mirror(const demo_transform *t);

/* Grows `extent` to hold `count` packed points, once they are transformed. `box` holds the points
 * as they are. They are read only if that box reaches outside `extent`. */
void demo_extend(demo_extent *extent, const demo_transform *t, const float *points, uint32_t count,
                 const struct demo_box *box);

/* Returns the length of the longest side, or 0 if the extent is empty. */
double demo_extent_size(const demo_extent *extent);

#endif
