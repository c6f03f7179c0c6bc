/* Gives each cluster of splats a colour of its own. */
#ifndef GPUPRIM_EXAMPLES_CLUSTERS_H
#define GPUPRIM_EXAMPLES_CLUSTERS_H

#include "search.h"
#include "splats.h"

/* What the buffer `tally` holds. */
typedef struct cluster_tally {
    uint32_t count;
    uint32_t largest; /* in splats */
} cluster_tally;

typedef struct clusters {
    const splats *splats;
    gpuprim_view positions;
    float radius;
    search search;

    /* Buffers. */
    uint32_t labels; /* a uint a splat: the first splat of its cluster */
    uint32_t sizes;  /* a uint a label */
    uint32_t tally;

    gpuprim_kernel *paint;
} clusters;

/* `positions` has one for each splat, in the units of `radius`. Those that near are joined. */
clusters clusters_create(const splats *s, gpuprim_view positions, float radius, bool use_grid);
void clusters_destroy(clusters *c);

/* Builds, joins, counts and paints, with no wait for the GPU. */
void clusters_update(const clusters *c);

#endif
