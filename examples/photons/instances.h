/* An animated scene on the GPU: a BVH for each mesh, built once, and one of the instances. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_INSTANCES_H
#define GPUPRIM_EXAMPLES_PHOTONS_INSTANCES_H

#include "scene.h"

#include <gpuprim/gpuprim.h>

typedef struct instances {
    gpuprim_context *gp;
    uint32_t count, mesh_count;
    uint32_t records, transforms; /* buffers: a scene_instance each, and twelve floats each */
    gpuprim_bvh *meshes[SCENE_MAX_MESHES];
    gpuprim_bvh *bvh;
    gpuprim_kernel *pose;
} instances;

instances instances_create(gpuprim_context *gp, const scene *s);

/* A zeroed one is ignored. */
void instances_destroy(instances *all);

/* Moves them to where they are at `time`, in cycles, and builds their BVH. Returns its buffer. */
uint32_t instances_pose(const instances *all, float time);

#endif
