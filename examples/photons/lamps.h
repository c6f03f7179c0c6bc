/* The list from which kernels pick a point on the lamps: first an instance, and then a triangle of
 * its mesh. So a mesh's triangles are listed once, however many instances it has. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_LAMPS_H
#define GPUPRIM_EXAMPLES_PHOTONS_LAMPS_H

#include "scene.h"

/* An instance or a triangle that emits. Must match Light in scene.glsl. */
typedef struct light {
    float normal[3];      /* of a triangle, as it is stored */
    float power_so_far;   /* of this light and those before it in its run */
    uint32_t item;        /* the index of the instance or the triangle */
    uint32_t first, last; /* of an instance: the run of its mesh's triangles */
    float stretch;        /* of an instance: its power over that of its mesh */
} light;

typedef struct lamp_list {
    light *lights; /* a run of the instances, then a run for each mesh; for free() */
    size_t count;
    uint32_t instance_count;
    double power; /* of all the instances */
} lamp_list;

lamp_list lamps_list(const scene *s);

#endif
