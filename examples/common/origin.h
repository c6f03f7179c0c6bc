/* A survey's coordinates can be millions of metres, where floats are half a metre apart. */
#ifndef GPUPRIM_EXAMPLES_ORIGIN_H
#define GPUPRIM_EXAMPLES_ORIGIN_H

#include "point_file.h"

typedef struct demo_origin {
    double at[3];
} demo_origin;

/* What to subtract from the points before they become floats: zero, unless they would lose detail.
 * It is a multiple of `grain`, unless that is 0. */
demo_origin demo_find_origin(const point_file *file, double grain);

#endif
