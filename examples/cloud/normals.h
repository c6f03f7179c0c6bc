/* Gives splats their normals and sizes, from each one's k nearest points. */
#ifndef GPUPRIM_EXAMPLES_NORMALS_H
#define GPUPRIM_EXAMPLES_NORMALS_H

#include "search.h"
#include "splats.h"

/* Must match the parameters of normals.comp. */
typedef struct normals_settings {
    uint32_t k;
    float max_radius;
    float radius_scale;
} normals_settings;

typedef struct normals {
    const splats *splats;
    normals_settings settings;
    search search;
    uint32_t neighbours; /* a buffer of k indices per point */
    gpuprim_kernel *fit;
} normals;

normals normals_create(const splats *s, normals_settings settings, bool use_grid);
void normals_destroy(normals *n);

/* Finds each splat's neighbours and fits a plane to them. It does not wait for the GPU. */
void normals_update(const normals *n);

#endif
