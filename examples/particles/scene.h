/* The dish and the obstacle. Lengths are in diameters of the largest grain, so a scene grows with
 * the number of grains that it is to hold. */
#ifndef GPUPRIM_EXAMPLES_SCENE_H
#define GPUPRIM_EXAMPLES_SCENE_H

#include "model.h"

/* In dish radii. The dish is a sheet that runs from the axis to (1, 0), then up to its lip, with
 * the floor's upper side at y = 0. */
#define DISH_LIP_RADIUS 1.2f
#define DISH_LIP_HEIGHT 0.17f
#define DISH_HALF_THICKNESS 0.03f

/* The obstacle's longest side, in dish radii. */
#define OBSTACLE_SIZE 1.15f

typedef struct scene {
    float dish_radius;
    demo_mesh obstacle; /* stands in the dish */
    demo_mesh dish;     /* only for drawing; grains collide with the exact shape */
} scene;

/* Takes ownership of `obstacle`, and moves and scales it to fit. If it is null, a knot is used. */
scene scene_create(uint32_t grain_count, const demo_mesh *obstacle);
void scene_free(scene *s);

#endif
