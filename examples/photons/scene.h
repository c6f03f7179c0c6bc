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

#define SCENE_OWN_MATERIALS UINT32_MAX

/* These two structs must match their layouts in scene.glsl. */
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

/* A mesh that is placed, and then spins about the origin while it runs round a level circle. Must
 * match instance.glsl. Turns are counter-clockwise from above, or from the axis' tip, and start at
 * +x. */
typedef struct scene_instance {
    float placement[4][4]; /* by columns; it may scale unevenly, shear and mirror */
    float centre[3];
    float radius;
    float axis[3];     /* of the spin; unit length */
    float phase;       /* the starting angle of both the lap and the spin, in turns */
    float laps, spins; /* in a cycle; whole numbers, so that each cycle joins the next */
    float wave;        /* how far it rises and falls on its way */
    uint32_t mesh;
    uint32_t material; /* of all its triangles, or SCENE_OWN_MATERIALS */
    uint32_t padding[3];
} scene_instance;

typedef struct scene {
    vec3 (*corners)[3];
    scene_surface *surfaces;
    uint32_t triangle_count;
    scene_material *materials;
    uint32_t material_count;
    vec3 to_sun;            /* unit length */
    vec3 sunlight;          /* irradiance, facing the sun; zeros with no sun */
    double origin[3], unit; /* the scene's origin and unit length, in file coordinates */
    bool in_place;          /* as scene_load was told */
    bool has_room;          /* mesh 0 is the Cornell box */
    demo_box file_box;      /* around all that came from a file; zeros with no file */

    /* A mesh is a run of triangles, perhaps of none, within [-1, 1] on each axis. */
    uint32_t *mesh_starts;
    uint32_t mesh_count;
    scene_instance *instances; /* the first is mesh 0, as it is */
    uint32_t instance_count;
    bool needs_instances; /* if not, each triangle is shown once, where it is, and stands still */
} scene;

/* A scene with one empty mesh, and an instance of it. */
scene scene_empty(void);

/* The Cornell box, and an instance of an empty mesh for what will stand in it. */
scene scene_room(void);

/* A Cornell box with a glass ball and a mirror ball. */
scene scene_built_in(void);

/* Loads any mesh that model.h reads. A mesh that emits no light is put in the empty Cornell box,
 * unless `in_place` is set. */
scene scene_load(const char *path, bool in_place);

void scene_free(scene *s);

uint32_t scene_add_material(scene *s, scene_material material);

void scene_add_triangle(scene *s, vec3 corners[3], scene_surface surface);

/* A negative radius turns the ball's faces inwards. */
void scene_add_ball(scene *s, const vec3 centre, float radius, uint32_t material);

/* Adds a knot that fits in [-1, 1] on each axis. */
void scene_add_knot(scene *s, uint32_t material);

/* The triangles added from now on are a new mesh. Returns its index. */
uint32_t scene_begin_mesh(scene *s);
uint32_t scene_mesh_end(const scene *s, uint32_t mesh);

/* An instance that only scales its mesh. */
scene_instance scene_still(uint32_t mesh, float scale);
void scene_add_instance(scene *s, scene_instance instance);

/* Applies an instance's placement to a point of its mesh. */
void scene_place(const scene_instance *it, const vec3 point, vec3 out_point);

/* How far the placed mesh can reach from its own origin, along an axis. */
float scene_instance_reach(const scene_instance *it, int axis);

/* A white surface facing this sun has a radiance of about 1. Fails if `towards` is zero. */
void scene_add_sun(scene *s, const double towards[3]);

/* Returns the bounds of mesh 0 and of the file's instances. */
demo_box scene_bounds(const scene *s);

/* How far from the origin anything ever gets, along an axis. */
float scene_reach(const scene *s, int axis);

void scene_to_file(const scene *s, const vec3 point, double out_point[3]);

/* These three are of a triangle as it is stored, before any placement. */

/* The cross product of its edges: its normal, times twice its area. */
void scene_cross(const scene *s, uint32_t triangle, vec3 out_cross);

float scene_area(const scene *s, uint32_t triangle);

/* Area times the mean of the emitted radiance's channels: the flux over pi. */
float scene_power(const scene *s, uint32_t triangle);

#endif
