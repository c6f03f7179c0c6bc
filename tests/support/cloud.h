/* Point clouds for tests and benchmarks. */
#ifndef GPUPRIM_TESTS_CLOUD_H
#define GPUPRIM_TESTS_CLOUD_H

#include "mesh.h"
#include "random.h"

typedef struct point {
    float at[3];
} point;

/* Coordinates past `dimensions` are 0. The points belong to the caller. */
typedef struct cloud {
    point *points;
    uint32_t count;
    uint32_t dimensions;
} cloud;

/* These fill the cloud's points. */

/* The unit cube. */
void cloud_uniform(cloud c, rng *r);

/* 64 Gaussians with centres in the unit cube, and sigmas log-uniform from 0.001 to 0.1. */
void cloud_clustered(cloud c, rng *r);

/* Uniform by area. */
void cloud_on_surface(cloud c, rng *r, const mesh *m);

/* Multiples of 1/8 in the unit cube: equal points, equal distances, and points on cell faces. */
void cloud_on_lattice(cloud c, rng *r);

/* In all directions from the origin, at distances that are log-uniform between the two. */
void cloud_around_origin(cloud c, rng *r, float nearest, float farthest);

/* Moves `count` points, chosen at random, in all directions from the origin, to distances that are
 * log-uniform between the two. */
void cloud_scatter(cloud c, rng *r, uint32_t count, float nearest, float farthest);

void cloud_transform(cloud c, float scale, float shift);

bool point_is_finite(point p);

/* Rounded as the library rounds it. */
float point_distance2(point a, point b);

/* The axes along which space repeats, as a grid's build takes them. All zeros: not periodic. */
typedef struct space {
    float low[3], high[3];
    bool periodic[3];
} space;

/* Periodic space, as spatial.h defines it. space_wrap gives the image of a point within the bounds.
 * space_delta gives the vector from one such point to the nearest image of another. */
point space_wrap(const space *s, point p);
point space_delta(const space *s, point from, point to);

#endif
