/* What the tests of the BVH's queries share. Memory comes from the harness and lasts for the test.
 * Each check_ function runs a query, and fails the test unless the brute force agrees. */
#ifndef GPUPRIM_TESTS_QUERY_FIXTURE_H
#define GPUPRIM_TESTS_QUERY_FIXTURE_H

#include "bvh_validator.h"
#include "closest_reference.h"
#include "ray_fixture.h"
#include "scene_inputs.h"

/* A BVH, and what it holds. Start from zeros. */
typedef struct subject {
    gpuprim_bvh *bvh;
    scene scene; /* empty for boxes */
    box_set items;
    bool thorough; /* for its builds */
    /* Only for instances. A test may set `masks` before a build, and `query_mask` before a check of
     * closest points, sides or walks. */
    placed_meshes placed;
} subject;

/* Each builds the subject, or refits it, and creates its BVH if it has none. They borrow their
 * input. Instance i is of mesh i % mesh_count. */
void subject_set_mesh(test_env *env, subject *s, const mesh *m, bool refit);
void subject_set_boxes(test_env *env, subject *s, const box *boxes, uint32_t count, bool refit);
void subject_set_instances(test_env *env, subject *s, const subject *meshes, uint32_t mesh_count,
                           const transform *transforms, uint32_t count, bool refit);
void subject_destroy(test_env *env, subject *s);

/* Fails the test unless the tree of a subject of triangles or boxes is valid. */
bvh_report subject_validate(test_env *env, const subject *s);

/* A copy of `env` with another context, which always takes the fallback routes. */
test_env test_with_fallbacks(test_env *env);

/* Triangles in the unit cube, with sizes over a factor of 100. */
mesh test_random_soup(test_env *env, uint32_t count);

/* A soup from -0.5 to 0.5, wound outwards, with `squares` squares along each edge. */
mesh test_cube(test_env *env, uint32_t squares);

/* Winds a triangle of a soup the other way. */
void test_flip(const mesh *soup, uint32_t triangle);

/* Each makes queries: half near an item, at that item's scale, and half anywhere among them. */
float *subject_points(test_env *env, const subject *s, uint32_t count);
gpuprim_ray *subject_rays(test_env *env, const subject *s, uint32_t count);
box *subject_boxes(test_env *env, const subject *s, uint32_t count);

typedef struct traced {
    const gpuprim_hit *hits; /* the closest */
    const uint32_t *instances;
    const uint32_t *crossings;
    uint32_t found;
} traced;

/* Closest hits, any hits and crossings. */
traced check_rays(test_env *env, const subject *s, const gpuprim_ray *rays, uint32_t count);

/* Checks the default rule and parity, even on an open mesh. Returns the default rule's flags. */
const uint32_t *check_inside(test_env *env, const subject *s, const float *points, uint32_t count);

typedef struct closest_points {
    const gpuprim_hit *hits;
    const uint32_t *instances;
    const float *signed_distances;
} closest_points;

/* Each asks for every output, and so runs check_inside too. The second gives only the hits. */
closest_points check_closest_points(test_env *env, const subject *s, const float *points,
                                    uint32_t count, float max_distance);
const gpuprim_hit *check_closest(test_env *env, const subject *s, const float *points,
                                 uint32_t count, float max_distance);

/* Runs a closest-point query, and gives its hits unchecked. The caller takes the faults. */
const gpuprim_hit *try_closest(test_env *env, const subject *s, const float *points, uint32_t count,
                               uint32_t work_budget);

/* The same for a query that must keep to the work budget. */
const gpuprim_hit *find_closest(test_env *env, const subject *s, const float *points,
                                uint32_t count, uint32_t work_budget);

typedef struct overlaps {
    const uint32_t *offsets;
    const uint32_t *indices;
    uint32_t total;
} overlaps;

/* Counts, and then fills. Without `boxes`, the queries are the `count` items. */
overlaps check_overlaps(test_env *env, const subject *s, const box *boxes, uint32_t count);

/* Checks `count` queries of each type that suits the subject, and the overlaps among its own items
 * unless they are many. Returns the number of rays that hit. */
uint32_t check_every_query(test_env *env, const subject *s, uint32_t count);

#endif
