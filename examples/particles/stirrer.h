/* An obstacle that turns and bends. A kernel moves its vertices, and its BVH is refitted. */
#ifndef GPUPRIM_EXAMPLES_STIRRER_H
#define GPUPRIM_EXAMPLES_STIRRER_H

#include "scene.h"

#include <gpuprim/gpuprim.h>

/* Radians in as many steps as the dish's radius is long, so speeds are the same at every scale. */
#define STIRRER_TURN_RATE 0.055

/* As in vertex.glsl. The fourth floats are padding. */
typedef struct stirrer_vertex {
    float position[4];
    float normal[4];
    float velocity[4]; /* how far it came in the last step */
} stirrer_vertex;

typedef struct stirrer {
    gpuprim_context *gp;
    float dish_radius;
    uint32_t vertex_count, triangle_count;
    uint32_t at_rest, vertices; /* buffers of stirrer_vertex */
    uint32_t triangles;         /* a buffer of three indices each */
    uint32_t bvh_buffer;
    gpuprim_bvh *bvh;
    gpuprim_kernel *bend;
} stirrer;

/* Of the scene's obstacle, at time 0. */
stirrer stirrer_create(gpuprim_context *gp, const scene *world);

/* A zeroed one is ignored. */
void stirrer_destroy(stirrer *s);

/* Call it for each step in turn. */
void stirrer_move(stirrer *s, uint32_t time);

#endif
