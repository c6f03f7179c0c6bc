/* What a BVH of triangles or of instances holds, and a double-precision brute force over it. Its
 * one shortcut is a box around each run of consecutive triangles. */
#ifndef GPUPRIM_TESTS_SCENE_REFERENCE_H
#define GPUPRIM_TESTS_SCENE_REFERENCE_H

#include "box_reference.h"
#include "ray_reference.h"

enum {
    SCENE_RUN = 32 /* triangles */
};

/* As the library takes it: three rows, from a mesh to the world. */
typedef struct transform {
    float rows[3][4];
} transform;

typedef struct scene {
    mesh mesh; /* borrowed; empty in a scene of instances */
    box *runs;
    struct scene_instance *instances;
    uint32_t instance_count;
    box bounds;
} scene;

scene scene_of_mesh(const mesh *m);

/* The scene borrows `meshes`. Without `mesh_indices`, every instance is of the first mesh. */
scene scene_of_instances(const scene *meshes, const transform *transforms,
                         const uint32_t *mesh_indices, uint32_t count);

void scene_free(scene *s);

/* The box around the mesh's turned box, grown by `margin` times its greatest coordinate. Empty for
 * an instance that is never found. */
box scene_instance_box(const scene *s, uint32_t instance, double margin);

/* Gives a random point on a triangle or an instance. The item must be one that can be found. */
void scene_point_on(const scene *s, uint32_t item, rng *random, float out[3]);

crossing_range scene_crossings(const scene *s, const gpuprim_ray *ray);

/* As ray_check_hit, but a ray within rounding of an edge may miss: a BVH has no slack. */
const char *scene_check_hit(const scene *s, const gpuprim_ray *ray, const gpuprim_hit *hit,
                            uint32_t instance, bool any_hit);

typedef enum scene_side {
    SCENE_OUTSIDE,
    SCENE_INSIDE,
    SCENE_UNSURE
} scene_side;

/* By the rule of docs/bvh.md, for any surface. */
scene_side scene_side_by_six_rays(const scene *s, const float point[3]);

/* By the parity of one ray's crossings. Any direction will do for a closed surface. */
scene_side scene_side_of(const scene *s, const float point[3], const float direction[3]);

/* Returns null if `hit` is the nearest point of a mesh's scene within `max_distance`, and otherwise
 * why not. `point` is optional. */
const char *scene_check_closest(const scene *s, const float query[3], float max_distance,
                                const gpuprim_hit *hit, const float point[3]);

/* The half of scene_check_closest that looks at no other triangle. */
const char *scene_check_nearest_on_triangle(const scene *s, const float position[3],
                                            const gpuprim_hit *hit, const float point[3]);

#endif
