/* A progressive photon mapper. Each sample traces new photons and one path from the eye for each
 * pixel, and adds the result to a sum. Nothing is read back. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_RENDERER_H
#define GPUPRIM_EXAMPLES_PHOTONS_RENDERER_H

#include "camera.h"
#include "instances.h"
#include "scene.h"

#include <gpuprim/gpuprim.h>

typedef struct renderer_desc {
    uint32_t photons; /* emitted in a sample */
    uint32_t k;       /* photons in a density estimate */
    bool exact;       /* gather the exact k nearest, not by kNN-grid */
} renderer_desc;

/* The buffer of counts. Must match the block in common.glsl. */
typedef struct renderer_counts {
    uint32_t flying;
    uint32_t stored;
    uint32_t incomplete; /* queries that the driver cut short, over all samples */
} renderer_counts;

/* The parameters of every kernel. Must match the block in common.glsl. */
typedef struct renderer_params {
    float eye[3];
    uint32_t samples; /* in the picture so far */
    float forward[3];
    uint32_t bounce;
    float right[3]; /* to the picture's edge, one unit ahead of the eye */
    uint32_t width;
    float up[3];
    uint32_t height;
    float light_power;
    float photon_flux;
    float max_radius;
    uint32_t light_count; /* of the instances that emit */
    float to_sun[3];
    uint32_t sun_photons; /* the rest start at the lamps: the triangles that emit */
    float sunlight[3];
    float lamp_photon;   /* the power of a lamp's photon, in units of photon_flux */
    float sun_photon[4]; /* the same for the sun's photons, in each colour channel */
    float half_size[4];  /* of a box about the origin that holds the scene */
} renderer_params;

typedef struct renderer {
    uint32_t image;  /* a buffer of one vec4 per pixel: summed radiance, and samples in w */
    uint32_t counts; /* a buffer of one renderer_counts */
    uint32_t gain;   /* a buffer of one float, which scales radiance for the screen */

    /* Private. */
    gpuprim_context *gp;
    renderer_desc desc;
    renderer_params params;
    float first_radius;
    uint32_t map_capacity;
    gpuprim_ray_tree *tree; /* null if the scene needs instances */
    instances instances;
    gpuprim_grid *grid;
    gpuprim_kernel *emit, *bounce, *look, *direct, *estimate;
    gpuprim_kernel *meter; /* only under a sun */
    uint32_t tree_buffer, surfaces, materials, lights;
    uint32_t flying, outcomes, map, sorted_loads, sights;
} renderer;

/* The scene must have a lamp or a sun, and is not needed afterwards. */
renderer renderer_create(gpuprim_context *gp, const scene *s, const renderer_desc *desc);
void renderer_destroy(renderer *r);

/* Starts a new picture. Call it before the first sample. */
void renderer_restart(renderer *r, const demo_camera *camera, uint32_t width, uint32_t height);

/* For a scene that needs instances: moves them to `time`, in cycles, and starts a new picture. */
void renderer_set_time(renderer *r, float time);

void renderer_add_sample(renderer *r);

#endif
