/* Thins a cloud to one splat for each occupied voxel, at the mean of its points. */
#ifndef GPUPRIM_EXAMPLES_VOXELS_H
#define GPUPRIM_EXAMPLES_VOXELS_H

#include "model.h"
#include "splats.h"

/* How a voxel's three coordinates pack into a 64-bit key. Must match voxel_keys.comp. */
typedef struct voxel_layout {
    int32_t first[3]; /* the least coordinates in the cloud */
    float size;
    int32_t last[3];
    uint32_t key_bits;
    uint32_t shifts[3];
} voxel_layout;

/* A point's voxel is floorf(position / size). Fails if the voxels do not fit a 64-bit key. */
voxel_layout voxel_layout_of(const demo_cloud *cloud, float size);

typedef struct voxels {
    const splats *splats;
    voxel_layout layout;

    /* Buffers. */
    uint32_t points, sorted; /* one sample per point: in the file's order, and by voxel */
    uint32_t keys, sorted_keys, order;
    uint32_t offsets; /* where each voxel's samples start in `sorted` */
    uint32_t means;   /* one sample per voxel */
    uint32_t count;   /* one uint */

    gpuprim_kernel *find_keys, *divide;
} voxels;

/* `posed` has a splat for each point. This makes `s` take its count from the GPU's voxel count. */
voxels voxels_create(splats *s, const demo_cloud *cloud, const splat *posed, voxel_layout layout);
void voxels_destroy(voxels *v);

/* Writes the splats' positions, colours and count, with no wait for the GPU. */
void voxels_update(const voxels *v);

/* Returns the voxels' mean positions, one per splat, in the file's coordinates. */
gpuprim_view voxels_positions(const voxels *v);

#endif
