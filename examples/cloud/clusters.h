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
    uint32_t labels; /* one uint per splat: the index of its cluster's first splat */
    uint32_t sizes;  /* one uint per label: the number of splats that have it */
    uint32_t tally;

    gpuprim_kernel *paint;
} clusters;

/* `positions` has one point per splat. Splats within `radius` of each other are joined. */
clusters clusters_create(const splats *s, gpuprim_view positions, float radius, bool use_grid);
void clusters_destroy(clusters *c);

/* Finds the clusters, counts them and colours their splats. It does not wait for the GPU. */
void clusters_update(const clusters *c);

#endif
