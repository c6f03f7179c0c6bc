/* A scene's instances on the GPU: one BVH of all its meshes, built once, and one of the instances.
 */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_INSTANCES_H
#define GPUPRIM_EXAMPLES_PHOTONS_INSTANCES_H

#include "scene.h"

#include <gpuprim/gpuprim.h>

typedef struct instances {
    gpuprim_context *gp;
    uint32_t count;
    uint32_t records, transforms; /* buffers: a scene_instance, and a mat4, per instance */
    gpuprim_bvh *meshes;
    gpuprim_bvh *bvh;
    gpuprim_kernel *pose;
} instances;

instances instances_create(gpuprim_context *gp, const scene *s);

/* Does nothing if `all` is all zeros. */
void instances_destroy(instances *all);

/* Moves the instances to `time`, in cycles, and builds their BVH. Returns the BVH's buffer. */
uint32_t instances_pose(const instances *all, float time);

#endif
