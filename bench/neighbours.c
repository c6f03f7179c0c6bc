/* Builds of the grid and the point tree, and their queries. */
#include "clouds.h"
#include "families.h"
#include "gpuprim/spatial.h"
#include "sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MILLION = 1 << 20,
    CHECKED_K = 8 /* a build is verified through a query */
};

typedef enum operation {
    BUILD,
    KNN,
    RADIUS,
    KNN_GRID,
    CLUSTERS
} operation;

typedef struct neighbour_case {
    const char *name; /* with "tree_" in it, the case is the point tree's */
    operation operation;
    cloud_shape shape;
    uint32_t k; /* for a radius query, about the mean number of results; 0 asks only for offsets */
    uint32_t count;   /* default: MILLION */
    uint32_t queries; /* how many, in a buffer of their own; by default they are the points */
    uint32_t checked; /* default: CHECKED_QUERIES; fewer if the CPU tests every point for each */
    float radius;     /* default: one that holds k uniform points */
    float cell_size;  /* default: as docs/neighbours.md advises */
    bool hashed;
    bool periodic; /* all axes wrap, at the unit cube */
    bool strided;  /* positions are a field of 32-byte vertices, at an offset of 4 */
} neighbour_case;

#define CASE(its_name, its_operation, ...)                                                         \
    { .name = its_name, .operation = its_operation, __VA_ARGS__ }

static const neighbour_case cases[] = {
    CASE("grid_build/uniform", BUILD, .shape = UNIFORM),
    CASE("grid_build/uniform/hashed", BUILD, .hashed = true),
    CASE("grid_build/uniform/periodic", BUILD, .periodic = true),
    CASE("grid_build/uniform/strided", BUILD, .strided = true),
    CASE("grid_build/uniform/1300001", BUILD, .count = 1300001),
    CASE("grid_build/uniform/8388608", BUILD, .count = 8 * MILLION),
    CASE("grid_build/clustered", BUILD, .shape = CLUSTERED),
    CASE("grid_build/outliers/300", BUILD, .shape = MANY_OUTLIERS),
    CASE("grid_knn/uniform/k1", KNN, .k = 1, .queries = MILLION),
    CASE("grid_knn/uniform/k8", KNN, .k = 8),
    CASE("grid_knn/uniform/k16", KNN, .k = 16),
    CASE("grid_knn/uniform/k32", KNN, .k = 32),
    CASE("grid_knn/uniform/k64", KNN, .k = 64),
    CASE("grid_knn/uniform/k128", KNN, .k = 128),
    CASE("grid_knn/uniform/k256", KNN, .k = 256),
    CASE("grid_knn/uniform/k8/queries", KNN, .k = 8, .queries = MILLION),
    CASE("grid_knn/uniform/k8/hashed", KNN, .k = 8, .hashed = true),
    CASE("grid_knn/uniform/k8/periodic", KNN, .k = 8, .periodic = true),
    CASE("grid_knn/uniform/k8/strided", KNN, .k = 8, .queries = MILLION, .strided = true),
    CASE("grid_knn/uniform/k8/shifted", KNN, .shape = SHIFTED, .k = 8, .queries = MILLION),
    CASE("grid_knn/uniform/k7/1300001", KNN, .k = 7, .count = 1300001),
    CASE("grid_knn/uniform/k16/8388608", KNN, .k = 16, .count = 8 * MILLION),
    CASE("grid_knn/outlier/k8", KNN, .shape = ONE_OUTLIER, .k = 8),
    CASE("grid_knn/outlier/facing/k8", KNN, .shape = FACING_OUTLIER, .k = 8),
    CASE("grid_knn/outliers/300/k8", KNN, .shape = MANY_OUTLIERS, .k = 8),
    CASE("grid_knn/clustered/k8/131072", KNN, .shape = CLUSTERED, .k = 8, .count = MILLION / 8),
    CASE("grid_knn/lidar/k16", KNN, .shape = LIDAR, .k = 16),
    CASE("grid_knn/two_sites/k8", KNN, .shape = TWO_SITES, .k = 8),
    CASE("grid_knn/two_sites/k8/hashed", KNN, .shape = TWO_SITES, .k = 8, .hashed = true),
    CASE("grid_knn/two_sites/k8/queries", KNN, .shape = TWO_SITES, .k = 8, .queries = MILLION),
    CASE("grid_knn/parked/k8", KNN, .shape = PARKED, .k = 8),
    CASE("grid_knn/vacuum/k8", KNN, .shape = VACUUM, .k = 8, .count = 1 << 16, .queries = 4096,
         .checked = 256, .periodic = true),
    CASE("grid_radius/uniform/32", RADIUS, .k = 32),
    CASE("grid_radius/uniform/32/periodic", RADIUS, .k = 32, .periodic = true),
    CASE("grid_radius/one", RADIUS, .shape = CENTRED, .k = 560000, .queries = 1, .radius = 0.5f,
         .cell_size = 0.01f),
    CASE("grid_radius/spray", RADIUS, .shape = SPRAY, .radius = 0.01f),
    CASE("grid_radius/spray/none", RADIUS, .radius = 0.01f),
    CASE("grid_radius/two_sites", RADIUS, .shape = TWO_SITES, .radius = 0.01f),
    CASE("grid_knn_grid/uniform/k64", KNN_GRID, .k = 64),
    CASE("grid_knn_grid/outlier/k64", KNN_GRID, .shape = ONE_OUTLIER, .k = 64),
    CASE("tree_build/clustered", BUILD, .shape = CLUSTERED),
    CASE("tree_build/clustered/1300001", BUILD, .shape = CLUSTERED, .count = 1300001),
    CASE("tree_build/lidar", BUILD, .shape = LIDAR),
    CASE("tree_knn/clustered/k8", KNN, .shape = CLUSTERED, .k = 8),
    CASE("tree_knn/clustered/k16", KNN, .shape = CLUSTERED, .k = 16),
    CASE("tree_knn/clustered/k64", KNN, .shape = CLUSTERED, .k = 64),
    CASE("tree_knn/clustered/k8/queries", KNN, .shape = CLUSTERED, .k = 8, .queries = MILLION),
    CASE("tree_knn/clustered/k7/1300001", KNN, .shape = CLUSTERED, .k = 7, .count = 1300001),
    CASE("tree_knn/surface/k8", KNN, .shape = SURFACE, .k = 8),
    CASE("tree_knn/lidar/k16", KNN, .shape = LIDAR, .k = 16),
    CASE("tree_knn/shell/k8", KNN, .shape = SHELL, .k = 8, .queries = 1024, .checked = 32),
    CASE("tree_radius/uniform/32", RADIUS, .k = 32),
    CASE("tree_radius/one", RADIUS, .shape = CENTRED, .k = 560000, .queries = 1, .radius = 0.5f),
    CASE("tree_radius/100", RADIUS, .k = 4400, .queries = 100, .radius = 0.1f),
    CASE("clusters/uniform", CLUSTERS, .radius = 0.008f),
    CASE("clusters/lidar", CLUSTERS, .shape = LIDAR, .radius = 0.25f),
    CASE("clusters/two_sites/131072", CLUSTERS, .shape = TWO_SITES, .radius = 0.016f,
         .count = MILLION / 8),
    CASE("tree_clusters/uniform", CLUSTERS, .radius = 0.008f),
    CASE("tree_clusters/lidar", CLUSTERS, .shape = LIDAR, .radius = 0.25f),
    CASE("portable/grid_build/uniform", BUILD, .shape = UNIFORM),
    CASE("portable/grid_knn/uniform/k8", KNN, .k = 8),
    CASE("portable/grid_knn/uniform/k64", KNN, .k = 64),
    CASE("portable/tree_build/clustered", BUILD, .shape = CLUSTERED),
    CASE("portable/tree_knn/clustered/k8", KNN, .shape = CLUSTERED, .k = 8),
};

/* One case's data. It has either a grid or a point tree, never both. */
typedef struct scene {
    bench *b;
    gpuprim_context *gp;
    const neighbour_case *c;
    cloud points;
    cloud queries;
    sweep reference;
    gpuprim_grid_build_desc grid_build;
    gpuprim_point_tree_build_desc tree_build;
    gpuprim_view query_view; /* absent if the queries are the points */
    gpuprim_count query_count;
} scene;

static uint32_t point_count(const neighbour_case *c) {
    return c->count ? c->count : MILLION;
}

static bool make_input(scene *s) {
    const neighbour_case *c = s->c;
    s->points.count = point_count(c);
    s->queries.count = c->queries;
    if (!make_clouds(s->b, c->name, c->shape, &s->points, &s->queries)) {
        return false;
    }
    s->queries = c->queries ? s->queries : s->points;
    const space where = {.high = {1, 1, 1}, .periodic = {c->periodic, c->periodic, c->periodic}};
    s->reference =
        sweep_make_in(where, s->points, bench_array(s->b, s->points.count, sizeof(sweep_entry)));
    return true;
}

static gpuprim_view upload(const scene *s, cloud c) {
    gpuprim_view view = {.offset = s->c->strided ? 4 : 0, .stride = s->c->strided ? 32 : 12};
    char *bytes = bench_array(s->b, c.count, view.stride);
    for (size_t i = 0; i < c.count; i++) {
        memcpy(bytes + view.offset + i * view.stride, &c.points[i], sizeof(point));
    }
    view.buffer = bench_buffer(s->b, bytes, c.count * view.stride);
    return view;
}

static float radius_for(const scene *s) {
    const float unit_ball = 4.18879f;
    return s->c->radius != 0 ? s->c->radius
                             : cbrtf((float)s->c->k / (float)s->points.count / unit_ball);
}

static void choose_cells(scene *s) {
    if (s->c->cell_size != 0) {
        s->grid_build.cell_size = s->c->cell_size;
    } else if (s->c->operation == RADIUS || s->c->operation == CLUSTERS) {
        s->grid_build.cell_size = radius_for(s);
    } else if (s->c->shape == LIDAR) {
        s->grid_build.points_per_cell = 2;
    } else if (s->c->operation == KNN) {
        s->grid_build.points_per_cell = fminf(0.4f * (float)s->c->k + 1, 16);
    }
    for (uint32_t axis = 0; axis < 3 && s->c->periodic; axis++) {
        s->grid_build.bounds_max[axis] = 1;
        s->grid_build.periodic[axis] = true;
    }
}

static void create_structure(scene *s) {
    gpuprim_view points = upload(s, s->points);
    gpuprim_count count = {.max = s->points.count};
    s->grid_build = (gpuprim_grid_build_desc){.points = points, .count = count};
    s->tree_build = (gpuprim_point_tree_build_desc){.points = points, .count = count};
    choose_cells(s);
    if (strstr(s->c->name, "tree_")) {
        bench_check(s->gp, gpuprim_point_tree_create(s->gp, &(gpuprim_point_tree_desc){0},
                                                     &s->tree_build.tree));
    } else {
        bench_check(s->gp, gpuprim_grid_create(s->gp, &(gpuprim_grid_desc){.hashed = s->c->hashed},
                                               &s->grid_build.grid));
    }
    if (s->c->queries) {
        s->query_view = upload(s, s->queries);
        s->query_count.max = s->queries.count;
    }
}

static gpuprim_status run_build(gpuprim_context *gp, void *user) {
    const scene *s = user;
    return s->grid_build.grid ? gpuprim_grid_build(gp, &s->grid_build)
                              : gpuprim_point_tree_build(gp, &s->tree_build);
}

static gpuprim_status run_knn(gpuprim_context *gp, void *desc) {
    return gpuprim_query_knn(gp, desc);
}

static gpuprim_status run_radius(gpuprim_context *gp, void *desc) {
    return gpuprim_query_radius(gp, desc);
}

static gpuprim_status run_knn_grid(gpuprim_context *gp, void *desc) {
    return gpuprim_query_knn_grid(gp, desc);
}

static gpuprim_status run_clusters(gpuprim_context *gp, void *desc) {
    return gpuprim_query_clusters(gp, desc);
}

#define QUERY_FIELDS(s)                                                                            \
    .grid = (s)->grid_build.grid, .queries = (s)->query_view, .count = (s)->query_count,           \
    .queries_are_points = !(s)->c->queries

static uint32_t checked_step(const scene *s) {
    const uint32_t checked = s->c->checked ? s->c->checked : CHECKED_QUERIES;
    return s->queries.count > checked ? s->queries.count / checked : 1;
}

#define FOR_EACH_CHECKED(s, i, right)                                                              \
    for (uint32_t i = 0; i < (s)->queries.count && (right); i += checked_step(s))

static sweep_query query_at(const scene *s, uint32_t i, float radius) {
    return (sweep_query){s->queries.points[i], radius * radius, GPUPRIM_NONE};
}

/* What a judge needs. */
typedef struct answer {
    const scene *s;
    const void *desc;
    const float *values;    /* that a kNN-grid search sums */
    const uint32_t *labels; /* the right clusters */
    uint32_t cluster_count;
} answer;

/* The judge's second input varies the queries if they have a buffer, and otherwise the points. */
static void measure(scene *s, gpuprim_status (*run)(gpuprim_context *, void *), void *user,
                    bench_judge judge) {
    const gpuprim_view varied = s->c->queries ? s->query_view : s->grid_build.points;
    const bool rebuilds = !s->c->queries && run != run_build;
    const bench_input input = {varied.buffer, varied.stride, GPUPRIM_F32,
                               rebuilds ? run_build : NULL, s};
    bench_measure(s->b, s->c->name,
                  &(bench_job){.run = run, .user = user, .input = input, .judge = judge});
}

static gpuprim_query_knn_desc knn_desc(const scene *s, uint32_t k) {
    size_t size = (size_t)s->queries.count * k * sizeof(uint32_t);
    return (gpuprim_query_knn_desc){QUERY_FIELDS(s), .tree = s->tree_build.tree, .k = k,
                                    .out_indices.buffer = bench_buffer(s->b, NULL, size)};
}

static bool are_nearest(bench *b, const void *user) {
    const scene *s = ((const answer *)user)->s;
    const gpuprim_query_knn_desc *desc = ((const answer *)user)->desc;
    const size_t row_size = desc->k * sizeof(uint32_t);
    const uint32_t *row =
        bench_download_rows(b, desc->out_indices.buffer, row_size, row_size * checked_step(s),
                            (s->queries.count - 1) / checked_step(s) + 1);
    bool right = true;
    FOR_EACH_CHECKED(s, i, right) {
        right = sweep_is_nearest(&s->reference, query_at(s, i, INFINITY), desc->k, row, NULL);
        row += desc->k;
    }
    return right;
}

static void measure_knn(scene *s) {
    gpuprim_query_knn_desc desc = knn_desc(s, s->c->k);
    measure(s, run_knn, &desc, (bench_judge){are_nearest, &(answer){s, .desc = &desc}});
}

static bool is_built(bench *b, const void *user) {
    const scene *s = user;
    gpuprim_query_knn_desc desc = knn_desc(s, CHECKED_K);
    bench_check(s->gp, run_knn(s->gp, &desc));
    return are_nearest(b, &(answer){s, .desc = &desc});
}

static void measure_build(scene *s) {
    measure(s, run_build, s, (bench_judge){is_built, s});
}

static bool are_within(bench *b, const void *user) {
    const scene *s = ((const answer *)user)->s;
    const gpuprim_query_radius_desc *desc = ((const answer *)user)->desc;
    const uint32_t *offsets = bench_download(b, desc->out_offsets.buffer,
                                             ((size_t)s->queries.count + 1) * sizeof *offsets);
    const uint32_t *indices =
        bench_download(b, desc->out_indices.buffer, desc->capacity * sizeof *indices);
    bool right = true;
    FOR_EACH_CHECKED(s, i, right) {
        right = offsets[i] <= offsets[i + 1] && offsets[i + 1] <= desc->capacity &&
                sweep_is_within(&s->reference, query_at(s, i, desc->radius),
                                offsets[i + 1] - offsets[i], indices + offsets[i], NULL);
    }
    return right;
}

static bool are_counted(bench *b, const void *user) {
    const scene *s = ((const answer *)user)->s;
    const gpuprim_query_radius_desc *desc = ((const answer *)user)->desc;
    const uint32_t *offsets = bench_download(b, desc->out_offsets.buffer,
                                             ((size_t)s->queries.count + 1) * sizeof *offsets);
    bool right = offsets[0] == 0;
    FOR_EACH_CHECKED(s, i, right) {
        right = offsets[i + 1] - offsets[i] ==
                sweep_within(&s->reference, query_at(s, i, desc->radius), NULL).count;
    }
    return right;
}

static void measure_radius(scene *s) {
    const bool lists = s->c->k != 0;
    size_t offsets_size = ((size_t)s->queries.count + 1) * sizeof(uint32_t);
    gpuprim_query_radius_desc desc = {QUERY_FIELDS(s), .tree = s->tree_build.tree,
                                      .radius = radius_for(s),
                                      .out_offsets.buffer = bench_buffer(s->b, NULL, offsets_size)};
    if (lists) {
        desc.capacity = s->queries.count * (s->c->k + 2);
        desc.out_indices.buffer = bench_buffer(s->b, NULL, desc.capacity * sizeof(uint32_t));
    }
    measure(s, run_radius, &desc,
            (bench_judge){lists ? are_within : are_counted, &(answer){s, .desc = &desc}});
}

static bool are_spheres(bench *b, const void *user) {
    const answer *a = user;
    const scene *s = a->s;
    const gpuprim_query_knn_grid_desc *desc = a->desc;
    size_t words = s->points.count * sizeof(uint32_t);
    const float *radii2 = bench_download(b, desc->out_radii2.buffer, words);
    const uint32_t *counts = bench_download(b, desc->out_counts.buffer, words);
    const float *sums = bench_download(b, desc->out_sums.buffer, 4 * words);
    bool right = true;
    FOR_EACH_CHECKED(s, i, right) {
        right = sweep_is_sphere(&s->reference, query_at(s, i, INFINITY), desc->k, radii2[i],
                                counts[i], a->values, sums + 4 * (size_t)i);
    }
    return right;
}

static void measure_knn_grid(scene *s) {
    size_t words = s->points.count * sizeof(uint32_t);
    float *values = bench_array(s->b, s->points.count, 4 * sizeof(float));
    rng r = {.state = 2};
    for (size_t i = 0; i < 4 * (size_t)s->points.count; i++) {
        values[i] = rng_unit(&r);
    }
    gpuprim_query_knn_grid_desc desc = {QUERY_FIELDS(s),
                                        .values.buffer = bench_buffer(s->b, values, 4 * words),
                                        .k = s->c->k,
                                        .out_radii2.buffer = bench_buffer(s->b, NULL, words),
                                        .out_counts.buffer = bench_buffer(s->b, NULL, words),
                                        .out_sums.buffer = bench_buffer(s->b, NULL, 4 * words)};
    const answer a = {s, &desc, .values = values};
    measure(s, run_knn_grid, &desc, (bench_judge){are_spheres, &a});
}

static bool are_clusters(bench *b, const void *user) {
    const answer *a = user;
    const gpuprim_query_clusters_desc *desc = a->desc;
    size_t size = a->s->points.count * sizeof(uint32_t);
    return memcmp(bench_download(b, desc->out_labels.buffer, size), a->labels, size) == 0 &&
           memcmp(bench_download(b, desc->out_count.buffer, 4), &a->cluster_count, 4) == 0;
}

static void measure_clusters(scene *s) {
    size_t size = s->points.count * sizeof(uint32_t);
    gpuprim_query_clusters_desc desc = {.grid = s->grid_build.grid,
                                        .tree = s->tree_build.tree,
                                        .radius = s->c->radius,
                                        .out_labels.buffer = bench_buffer(s->b, NULL, size),
                                        .out_count.buffer = bench_buffer(s->b, NULL, 4)};
    uint32_t *labels = bench_array(s->b, s->points.count, sizeof *labels);
    const answer a = {s, &desc, .labels = labels,
                      .cluster_count =
                          sweep_clusters(&s->reference, desc.radius * desc.radius, labels)};
    measure(s, run_clusters, &desc, (bench_judge){are_clusters, &a});
}

static void (*const measures[])(scene *s) = {[BUILD] = measure_build,
                                             [KNN] = measure_knn,
                                             [RADIUS] = measure_radius,
                                             [KNN_GRID] = measure_knn_grid,
                                             [CLUSTERS] = measure_clusters};

/* The size of the case's largest buffer: the results, or the structure at 32 bytes per point. */
static size_t largest_block(const neighbour_case *c) {
    const size_t results = (size_t)(c->queries ? c->queries : point_count(c)) * c->k * 4;
    const size_t structure = (size_t)point_count(c) * 32;
    return results > structure ? results : structure;
}

void bench_neighbours(bench *b) {
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scene s = {.b = b, .c = &cases[i]};
        if (!bench_wants(b, s.c->name) || !bench_fits(b, s.c->name, largest_block(s.c)) ||
            !make_input(&s)) {
            continue;
        }
        s.gp = bench_context(b, s.c->name);
        create_structure(&s);
        bench_check(s.gp, run_build(s.gp, &s));
        measures[s.c->operation](&s);
        gpuprim_grid_destroy(s.gp, s.grid_build.grid);
        gpuprim_point_tree_destroy(s.gp, s.tree_build.tree);
    }
}
