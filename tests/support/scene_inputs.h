/* Generated input for the BVH's tests and benchmarks. */
#ifndef GPUPRIM_TESTS_SCENE_INPUTS_H
#define GPUPRIM_TESTS_SCENE_INPUTS_H

#include "scene_reference.h"

/* Ribbons that grow from a ball of radius 0.3. Each is 25 quads, 0.04 long and 0.001 wide, and
 * turns by about 0.3 radians a quad. Free it with mesh_free. */
mesh mesh_hair(uint32_t ribbons, rng *random);

typedef struct ball {
    float centre[3];
    float radius;
} ball;

/* Small, detailed objects in a vast scene. */
typedef struct dusty_scene {
    float side;             /* of a cube around the origin, which specks of dust fill */
    uint32_t specks_a_side; /* each speck is one triangle, a tenth as wide as their spacing */
    const ball *balls;
    uint32_t ball_count;
    uint32_t rings; /* a ball has 4 * rings * (rings - 1) triangles */
} dusty_scene;

/* The dust comes first, and then each ball's triangles in random order. Free it with mesh_free. */
mesh mesh_balls_in_dust(const dusty_scene *s, rng *random);

/* Twists the mesh about the y axis, by a radian from its bottom to its top. */
void mesh_twist(mesh *m);

/* Scales each axis, then turns at random, then moves. */
transform random_transform(rng *random, const float scales[3], const float place[3]);

/* Uniform in the box: three floats each. */
void points_in_box(const box *b, rng *random, float *out_points, uint32_t count);

/* In the unit cube, with sides log-uniform over a factor of 10. Each touches about 8 others. */
void random_cubes(rng *random, box *out_cubes, uint32_t count);

#endif
