/* The points and queries of the neighbour cases. */
#ifndef GPUPRIM_BENCH_CLOUDS_H
#define GPUPRIM_BENCH_CLOUDS_H

#include "bench.h"
#include "cloud.h"

/* Queries follow the points' distribution, unless a comment says otherwise. */
typedef enum cloud_shape {
    UNIFORM, /* the unit cube, which the shapes up to VACUUM vary */
    ONE_OUTLIER,
    FACING_OUTLIER,
    MANY_OUTLIERS,
    SPRAY,     /* one point in 100 is spread over a cube of side 30 */
    TWO_SITES, /* every other point is moved by 1,000 along each axis */
    PARKED,    /* the second half of the points are at one far place */
    SHIFTED,   /* the queries lie half outside the points */
    CENTRED,   /* the queries are at the centre */
    VACUUM,    /* the points fill the lowest tenth, and the queries the rest */
    SHELL,     /* the points lie on the unit sphere, and the queries within 0.001 of its centre */
    CLUSTERED,
    SURFACE,
    LIDAR /* the file decides the number of points */
} cloud_shape;

/* Allocates and fills both clouds, whose counts the caller sets. There may be no queries. Returns
 * false, after skipping the case, if the shape needs a file that is missing. */
bool make_clouds(bench *b, const char *name, cloud_shape shape, cloud *points, cloud *queries);

#endif
