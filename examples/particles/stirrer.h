/* An obstacle that turns and bends. A kernel moves its vertices, and its BVH is refitted. */
#ifndef GPUPRIM_EXAMPLES_STIRRER_H
#define GPUPRIM_EXAMPLES_STIRRER_H

#include "scene.h"

#include <gpuprim/gpuprim.h>

/* The angle of one step is this many radians divided by the dish's radius. That keeps the surface's
 * speed the same at every scale. */
#define STIRRER_TURN_RATE 0.055

/* Must match Vertex in vertex.glsl. The fourth float of each field is padding. */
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
    uint32_t triangles;         /* a buffer of three indices per triangle */
    uint32_t bvh_buffer;
    gpuprim_bvh *bvh;
    gpuprim_kernel *bend;
} stirrer;

/* Makes a stirrer from the scene's obstacle, posed at time 0. */
stirrer stirrer_create(gpuprim_context *gp, const scene *world);

/* Does nothing if the stirrer is all zeros. */
void stirrer_destroy(stirrer *s);

/* Poses the stirrer at step `time`. Skip no step: velocities come from the previous pose. */
void stirrer_move(stirrer *s, uint32_t time);

#endif
