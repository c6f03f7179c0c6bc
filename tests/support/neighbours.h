/* For the neighbour tests: a structure built over a cloud, and queries checked against the CPU. */
#ifndef GPUPRIM_TESTS_NEIGHBOURS_H
#define GPUPRIM_TESTS_NEIGHBOURS_H

#include "gpuprim/spatial.h"
#include "harness.h"
#include "structure_kind.h"
#include "sweep.h"

#define FOR_EACH_KIND(kind) for (structure_kind kind = DENSE_GRID; kind < STRUCTURE_KINDS; kind++)

/* Where a test puts its views, and whether its counts are on the GPU. Zeros: packed, on the CPU. */
typedef struct placement {
    size_t offset;
    size_t gap;     /* bytes between items */
    uint32_t spare; /* if not 0, the count is on the GPU, and its max is this much more */
} placement;

typedef struct structure_desc {
    structure_kind kind;
    cloud points;
    placement place;
    uint32_t max_cells;
    gpuprim_grid_build_desc cells; /* its bounds, cell_size, points_per_cell and periodic */
} structure_desc;

typedef struct structure {
    gpuprim_grid *grid;
    gpuprim_point_tree *tree;
    sweep reference;
    uint32_t max;
} structure;

/* A copy of `env` with a context of its own. A block size of 0 means the device's. */
test_env test_env_with_limits(test_env *env, size_t block_size, uint32_t group_count);

/* Zeroed points that last for the test. */
cloud test_cloud(test_env *env, uint32_t count, uint32_t dimensions);
cloud test_uniform_cloud(test_env *env, uint32_t count, uint32_t dimensions);

/* The cloud's coordinates, with room for place.spare more points. */
gpuprim_view test_cloud_view(test_env *env, cloud c, placement place);

structure structure_build(test_env *env, const structure_desc *desc);
void structure_destroy(test_env *env, structure *s);

typedef struct search {
    cloud queries; /* if it has no points, the structure's own points are the queries */
    placement place;
    uint32_t k;
    float radius;        /* as the descriptor takes it */
    const float *radii2; /* for a radius query: optional, one for each query */
    bool skip_self;
    uint32_t work_budget;
    uint32_t check_every; /* compare only every so many queries; by default all */
} search;

/* Each runs the query, and fails the test on a wrong answer, a fault, or a write past the count.
 * They return the squared distances, the total and the mean count respectively. */
const float *expect_knn(test_env *env, const structure *s, const search *q);
uint32_t expect_radius(test_env *env, const structure *s, const search *q);
double expect_knn_grid(test_env *env, const structure *s, const search *q);

/* Does the same for clusters, with the search's radius, budget and place. Returns the labels. */
const uint32_t *expect_clusters(test_env *env, const structure *s, const search *q);

/* Fails the test unless the slots hold each point once, with its own bits, the finite ones first.
 * Gives the index in each slot. */
const uint32_t *expect_sorted_points(test_env *env, const structure *s);

#endif
