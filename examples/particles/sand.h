/* The simulation: spheres that do not spin, with Cundall and Strack's contacts ("A discrete
 * numerical model for granular assemblies", 1979). The unit of time is one step, and a grain's mass
 * is 1. Nothing here waits for the GPU, and the CPU never knows how many grains there are. */
#ifndef GPUPRIM_EXAMPLES_SAND_H
#define GPUPRIM_EXAMPLES_SAND_H

#include "scene.h"
#include "stirrer.h"

#include <gpuprim/gpuprim.h>

enum {
    SAND_MIN_CAPACITY = 500,
    SAND_MAX_STEPS = 200 /* in a frame */
};

/* In dish radii: the spout's height, and the container. Grains outside it are removed. */
#define SAND_SPOUT_HEIGHT 1.75f
#define SAND_CONTAINER_RADIUS 1.7f
#define SAND_CONTAINER_BOTTOM (-0.5f)
#define SAND_CONTAINER_TOP 2.0f

/* These two structs must match those in grain.glsl. */
typedef struct grain {
    float position[3];
    uint32_t history;
    float velocity[3];
    uint32_t serial;
    uint32_t near_triangle;
    uint32_t contact_count;
    float near_weights[2];
} grain;

typedef struct sand_counters {
    uint32_t alive; /* with the next field, a command for glDrawElementsIndirect */
    uint32_t rest_of_draw_command[4];
    uint32_t emitted, retired; /* since the start */
    uint32_t newborn;          /* in this frame */
} sand_counters;

typedef enum sand_kernel {
    SAND_FORCES,
    SAND_MOVE,
    SAND_RETIRE,
    SAND_NOZZLES,
    SAND_EMIT,
    SAND_TALLY,
    SAND_KERNELS
} sand_kernel;

typedef struct sand {
    gpuprim_context *gp;
    uint32_t capacity, nozzle_count;
    float dish_radius;
    uint32_t time; /* steps so far */

    /* Buffers. Of each pair, the first is current. */
    uint32_t grains[2], contacts[2];
    uint32_t counters, flags, nozzle_counts, newborn_nozzles, newborn_ranks;

    gpuprim_grid *grid;
    gpuprim_ray_tree *obstacle; /* null if the obstacle moves; `stirrer` is then used */
    stirrer stirrer;
    gpuprim_kernel *kernels[SAND_KERNELS];
} sand;

sand sand_create(gpuprim_context *gp, const scene *world, uint32_t capacity, bool stirred);
void sand_destroy(sand *s);

gpuprim_count sand_alive(const sand *s);

/* Bins the grains, reorders them by cell, and moves them and any stirrer. */
void sand_step(sand *s);

/* Runs `steps` steps, then removes grains that have left the container. While `pouring`, the spout
 * emits the grains that are due, and the oldest make room once `capacity` have been poured. */
void sand_advance(sand *s, uint32_t steps, bool pouring);

/* Returns the steps per frame at which the sand seems to fall at its natural speed. */
uint32_t sand_default_steps(const sand *s);

/* How long the spout takes to pour `capacity` grains. */
uint32_t sand_steps_to_fill(const sand *s);

#endif
