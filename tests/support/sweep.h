/* The CPU reference for neighbour queries. It sorts the points by x, and tests every one whose x
 * alone does not rule it out. */
#ifndef GPUPRIM_TESTS_SWEEP_H
#define GPUPRIM_TESTS_SWEEP_H

#include "cloud.h"

#include <stddef.h>

typedef struct sweep_entry {
    point p;
    uint32_t index;
} sweep_entry;

typedef struct sweep {
    cloud source;
    sweep_entry *entries; /* the finite points, wrapped */
    uint32_t count;
    space space;
} sweep;

/* `memory` holds an entry for each point. It and the points must outlast the sweep. */
sweep sweep_make(cloud source, sweep_entry *memory);
sweep sweep_make_in(space where, cloud source, sweep_entry *memory);

/* Between any two finite positions, in the sweep's space. */
float sweep_distance2(const sweep *s, point a, point b);

typedef struct sweep_query {
    point position;
    float radius2;
    uint32_t skip; /* an index, or 0xFFFFFFFF */
} sweep_query;

/* The squared distances of the k nearest, ascending; gives how many there are. */
uint32_t sweep_nearest(const sweep *s, sweep_query query, uint32_t k, float *out_distances2);

/* The points within the radius; with `values`, four floats a point, their sum too. */
typedef struct sweep_sphere {
    uint32_t count;
    float farthest2;
    double sum[4];
} sweep_sphere;

sweep_sphere sweep_within(const sweep *s, sweep_query query, const float *values);

/* Lists the indices of the points within the radius, in no particular order. */
void sweep_list(const sweep *s, sweep_query query, uint32_t *out_indices);

/* The labels of gpuprim_query_clusters, one for each point; gives the number of clusters. */
uint32_t sweep_clusters(const sweep *s, float radius2, uint32_t *out_labels);

/* Whether these are a right answer to the query. `distances2` may be null. */
bool sweep_is_nearest(const sweep *s, sweep_query query, uint32_t k, const uint32_t *indices,
                      const float *distances2);
bool sweep_is_within(const sweep *s, sweep_query query, uint32_t count, const uint32_t *indices,
                     const float *distances2);

/* The same for a kNN-grid search. `values` and `sum` may be null. */
bool sweep_is_sphere(const sweep *s, sweep_query query, uint32_t k, float radius2, uint32_t count,
                     const float *values, const float *sum);

#endif
