/* Rays for tests and benchmarks, and a double-precision brute force to judge their hits. */
#ifndef GPUPRIM_TESTS_RAY_REFERENCE_H
#define GPUPRIM_TESTS_RAY_REFERENCE_H

#include "gpuprim/rays.h"
#include "mesh.h"
#include "random.h"
#include "vector.h"

/* The mesh with packed vertices and 32-bit indices. */
gpuprim_ray_tree_desc ray_tree_desc_of(const mesh *m);

/* With t from 0 to +inf, and t = 1 at the target. */
gpuprim_ray ray_towards(const float origin[3], const float target[3]);

void point_on_triangle(const mesh *m, uint32_t triangle, rng *random, float out[3]);

/* Origins uniform in the mesh's box, directions uniform, t from 0 to +inf. */
void rays_in_box(const mesh *m, rng *random, gpuprim_ray *out_rays, uint32_t count);

/* Those of rays_in_box, each started `sizes` times the box's longest side further back. */
void rays_from_afar(const mesh *m, float sizes, rng *random, gpuprim_ray *out_rays, uint32_t count);

/* A pinhole camera's side * side rays, row by row, with the mesh filling the picture. */
void rays_from_camera(const mesh *m, gpuprim_ray *out_rays, uint32_t side);

/* Returns null if `hit` is right, and otherwise why not. It must lie on its triangle and on the
 * ray, within the documented slack. No other triangle may be hit sooner or, after a miss, at
 * all. */
const char *ray_check_hit(const mesh *m, const gpuprim_ray *ray, const gpuprim_hit *hit,
                          bool any_hit);

/* ---- Pieces for scene_reference.c ---- */

typedef struct exact_ray {
    vector origin, direction;
    double t_min, t_max;
    double rounding; /* the relative error that it may have from a change of space */
} exact_ray;

exact_ray exact_ray_of(const gpuprim_ray *ray);

/* How far rounding may move a point of the ray, within `reach` of its origin. */
double ray_slack(const exact_ray *ray, double reach);

/* The half of ray_check_hit that looks at no other triangle. */
const char *ray_check_point(const mesh *m, const exact_ray *ray, const gpuprim_hit *hit);

/* A range, since rounding decides a crossing within the slack of an edge or of the ray's limits. */
typedef struct crossing_range {
    uint32_t least, most;
    int32_t winding; /* of the certain ones: 1 for each that leaves through a front, else -1 */
} crossing_range;

crossing_range ray_crosses(const mesh *m, const exact_ray *ray, uint32_t triangle);

#endif
