/* The cloud on the CPU: generating one, and posing a cloud (centring, scaling and turning it). */
#ifndef GPUPRIM_EXAMPLES_POINTS_H
#define GPUPRIM_EXAMPLES_POINTS_H

#include "model.h"
#include "splats.h"

/* Generates a knot over rippled ground. Free it with demo_cloud_free. */
demo_cloud points_generate(uint32_t count);

typedef struct posed_points {
    splat *splats; /* the caller frees these; they have no normals or radii yet */
    vec3 median;
    float scale;  /* multiplies a length in the file's units to give a posed length */
    bool is_flat; /* like a scan of a street, which is best seen from above */
} posed_points;

/* Centres the bulk of the cloud, scales it to about [-1, 1], turns axis `up` (0 to 2, or -1 to
 * guess) to y, and colours it by height if it has no colours. */
posed_points points_pose(const demo_cloud *cloud, int up);

#endif
