/* Closest points and sides among instances, by a double-precision brute force over their triangles
 * in the world. scene_reference.h declares those of one mesh. */
#ifndef GPUPRIM_TESTS_CLOSEST_REFERENCE_H
#define GPUPRIM_TESTS_CLOSEST_REFERENCE_H

#include "scene_reference.h"

/* What a build of instances takes, and the mask of a query. It borrows everything. */
typedef struct placed_meshes {
    const scene *meshes;
    const transform *transforms;
    uint32_t count;
    const uint32_t *mesh_indices; /* optional */
    const uint32_t *masks;        /* optional */
    uint32_t query_mask;
} placed_meshes;

bool placed_is_seen(const placed_meshes *p, uint32_t instance);

/* Like scene_check_closest. */
const char *placed_check_closest(const placed_meshes *p, const float query[3], float max_distance,
                                 const gpuprim_hit *hit, uint32_t instance, const float point[3]);

/* Whether an inside query may give that answer: in one mesh, or among instances. */
bool scene_allows_side(const scene *s, const float point[3], bool parity, bool inside);
bool placed_allows_side(const placed_meshes *p, const float point[3], bool parity, bool inside);

#endif
