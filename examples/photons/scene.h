/* What the photon mapper renders: triangles with materials, centred on the origin and within about
 * [-1, 1] on each axis. So offsets and radii suit a file of any size, at any place. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_SCENE_H
#define GPUPRIM_EXAMPLES_PHOTONS_SCENE_H

#include "model.h"

#include <cglm/cglm.h>

#include <stdint.h>

enum {
    SCENE_DIFFUSE,
    SCENE_MIRROR,
    SCENE_GLASS
};

/* This and the next are laid out as in scene.glsl. */
typedef struct scene_material {
    float colour[3];
    uint32_t kind;
    float emission[3]; /* radiance, from the counter-clockwise side */
    float refractive_index;
} scene_material;

typedef struct scene_surface {
    float normals[3][3]; /* at the corners; zeros for a flat triangle */
    uint32_t material;
} scene_surface;

typedef struct scene {
    vec3 (*corners)[3];
    scene_surface *surfaces;
    uint32_t triangle_count;
    uint32_t triangle_room;
    scene_material *materials;
    uint32_t material_count;
    vec3 to_sun;            /* unit length */
    vec3 sunlight;          /* irradiance, facing the sun; zeros with no sun */
    double origin[3], unit; /* the scene's, in the file's coordinates */
} scene;

/* A Cornell box with a glass ball and a mirror ball. */
scene scene_built_in(void);

/* Any mesh that assimp reads. Unless it is to stay `in_place`, one that emits no light is stood in
 * the empty Cornell box. */
scene scene_load(const char *path, bool in_place);

void scene_free(scene *s);

uint32_t scene_add_material(scene *s, scene_material material);

/* A negative radius turns the ball's faces inwards. */
void scene_add_ball(scene *s, const vec3 centre, float radius, uint32_t material);

/* A white surface that faces it has a radiance of about 1. Fails if the direction is zero. */
void scene_add_sun(scene *s, const double towards[3]);

demo_box scene_bounds(const scene *s);

void scene_to_file(const scene *s, const vec3 point, double out_point[3]);

float scene_area(const scene *s, uint32_t triangle);

/* Area times the mean of the emitted radiance's channels: the flux over pi. */
float scene_power(const scene *s, uint32_t triangle);

#endif
