#include "neighbours.h"

#include <math.h>
#include <string.h>

test_env test_env_with_limits(test_env *env, size_t block_size, uint32_t group_count) {
    test_env own = *env;
    own.desc.limits.block_size = block_size;
    own.desc.limits.group_count = group_count;
    own.gp = test_context(env, &own.desc);
    return own;
}

cloud test_cloud(test_env *env, uint32_t count, uint32_t dimensions) {
    return (cloud){test_array(env, count, sizeof(point)), count, dimensions};
}

cloud test_uniform_cloud(test_env *env, uint32_t count, uint32_t dimensions) {
    cloud c = test_cloud(env, count, dimensions);
    cloud_uniform(c, &env->rng);
    return c;
}

static gpuprim_view placed_view(test_env *env, const void *data, size_t items, size_t item_size,
                                placement place) {
    return test_view_at(env, data, items, item_size, place.offset,
                        place.gap ? item_size + place.gap : 0);
}

/* The spare points are at the origin, where a query would find them. */
gpuprim_view test_cloud_view(test_env *env, cloud c, placement place) {
    size_t size = c.dimensions * sizeof(float);
    char *packed = test_array(env, c.count + place.spare, size);
    for (uint32_t i = 0; i < c.count; i++) {
        memcpy(packed + i * size, &c.points[i], size);
    }
    return placed_view(env, packed, c.count + place.spare, size, place);
}

static gpuprim_count placed_count(test_env *env, uint32_t count, placement place) {
    return place.spare ? test_gpu_count(env, count, count + place.spare)
                       : (gpuprim_count){.max = count};
}

structure structure_build(test_env *env, const structure_desc *desc) {
    cloud c = desc->points;
    gpuprim_grid_build_desc build = desc->cells;
    build.points = test_cloud_view(env, c, desc->place);
    build.count = placed_count(env, c.count, desc->place);
    space where;
    memcpy(where.low, build.bounds_min, sizeof where.low);
    memcpy(where.high, build.bounds_max, sizeof where.high);
    memcpy(where.periodic, build.periodic, sizeof where.periodic);
    structure s = {.reference =
                       sweep_make_in(where, c, test_array(env, c.count, sizeof(sweep_entry))),
                   .max = build.count.max};
    if (desc->kind == POINT_TREE) {
        gpuprim_point_tree_desc tree = {.dimensions = c.dimensions};
        assert_ok(env, gpuprim_point_tree_create(env->gp, &tree, &s.tree));
        assert_ok(env, gpuprim_point_tree_build(env->gp, &(gpuprim_point_tree_build_desc){
                                                             s.tree, build.points, build.count}));
    } else {
        gpuprim_grid_desc grid = {.dimensions = c.dimensions,
                                  .hashed = desc->kind == HASHED_GRID,
                                  .max_cells = desc->max_cells};
        assert_ok(env, gpuprim_grid_create(env->gp, &grid, &s.grid));
        build.grid = s.grid;
        assert_ok(env, gpuprim_grid_build(env->gp, &build));
    }
    return s;
}

void structure_destroy(test_env *env, structure *s) {
    gpuprim_grid_destroy(env->gp, s->grid);
    gpuprim_point_tree_destroy(env->gp, s->tree);
    *s = (structure){0};
}

/* A search as the descriptors take it. */
typedef struct batch {
    const search *q;
    cloud queries;
    uint32_t max;
    uint32_t step;
    bool own;
    gpuprim_view view;
    gpuprim_count count;
} batch;

static batch make_batch(test_env *env, const structure *s, const search *q) {
    batch b = {.q = q, .step = q->check_every ? q->check_every : 1, .own = !q->queries.points};
    b.queries = b.own ? s->reference.source : q->queries;
    if (!b.own) {
        b.view = test_cloud_view(env, q->queries, q->place);
        b.count = placed_count(env, q->queries.count, q->place);
    }
    b.max = b.own ? s->max : b.count.max;
    return b;
}

#define QUERY_FIELDS(s, b)                                                                         \
    .grid = (s)->grid, .queries = (b).view, .count = (b).count, .queries_are_points = (b).own,     \
    .skip_self = (b).q->skip_self, .work_budget = (b).q->work_budget

static sweep_query reference_query(const batch *b, uint32_t i, float radius) {
    const float radius2 = b->q->radii2 ? b->q->radii2[i] : radius * radius;
    return (sweep_query){b->queries.points[i], radius2, b->q->skip_self ? i : GPUPRIM_NONE};
}

static float max_radius(const search *q) {
    return q->radius == 0 ? INFINITY : q->radius;
}

/* All `room` items, of which only the first `used` may have been written. */
static const void *read_output(test_env *env, gpuprim_view view, size_t used, size_t room,
                               size_t item_size) {
    const uint32_t *words = test_read(env, view, room, item_size);
    for (size_t i = used * item_size / 4; i < room * item_size / 4; i++) {
        assert_int_equal(words[i], TEST_GUARD);
    }
    return words;
}

static void fail_query(const batch *b, const char *kind, uint32_t i) {
    const float *at = b->queries.points[i].at;
    fail_msg("%s query %u of %u at (%.9g, %.9g, %.9g) is wrong; k %u, radius %.9g", kind, i,
             b->queries.count, (double)at[0], (double)at[1], (double)at[2], b->q->k,
             (double)b->q->radius);
}

const float *expect_knn(test_env *env, const structure *s, const search *q) {
    batch b = make_batch(env, s, q);
    size_t row = q->k * sizeof(uint32_t);
    gpuprim_query_knn_desc desc = {QUERY_FIELDS(s, b),
                                   .tree = s->tree,
                                   .k = q->k,
                                   .max_radius = q->radius,
                                   .out_indices = placed_view(env, NULL, b.max, row, q->place),
                                   .out_distances2 = placed_view(env, NULL, b.max, row, q->place)};
    assert_ok(env, gpuprim_query_knn(env->gp, &desc));
    assert_int_equal(test_take_faults(env), 0);

    const uint32_t *indices = read_output(env, desc.out_indices, b.queries.count, b.max, row);
    const float *distances2 = read_output(env, desc.out_distances2, b.queries.count, b.max, row);
    for (uint32_t i = 0; i < b.queries.count; i += b.step) {
        size_t first = (size_t)i * q->k;
        if (!sweep_is_nearest(&s->reference, reference_query(&b, i, max_radius(q)), q->k,
                              indices + first, distances2 + first)) {
            fail_query(&b, "kNN", i);
        }
    }
    return distances2;
}

uint32_t expect_radius(test_env *env, const structure *s, const search *q) {
    batch b = make_batch(env, s, q);
    uint32_t total = 0;
    for (uint32_t i = 0; i < b.queries.count; i++) {
        total += sweep_within(&s->reference, reference_query(&b, i, q->radius), NULL).count;
    }
    uint32_t room = total + 3;
    gpuprim_query_radius_desc desc = {QUERY_FIELDS(s, b),
                                      .tree = s->tree,
                                      .radius = q->radius,
                                      .capacity = room,
                                      .out_offsets = placed_view(env, NULL, b.max + 1, 4, q->place),
                                      .out_indices = placed_view(env, NULL, room, 4, q->place),
                                      .out_distances2 = placed_view(env, NULL, room, 4, q->place),
                                      .out_count = test_view(env, NULL, 1, 4),
                                      .out_total = test_view(env, NULL, 1, 4)};
    if (q->radii2) {
        float *radii2 = test_array(env, b.max, sizeof *radii2);
        memcpy(radii2, q->radii2, b.queries.count * sizeof *radii2);
        desc.radii2 = placed_view(env, radii2, b.max, 4, q->place);
    }
    assert_ok(env, gpuprim_query_radius(env->gp, &desc));
    assert_int_equal(test_take_faults(env), 0);
    assert_int_equal(test_read_word(env, desc.out_count), total);
    assert_int_equal(test_read_word(env, desc.out_total), total);

    const uint32_t *offsets = read_output(env, desc.out_offsets, b.queries.count + 1, b.max + 1, 4);
    const uint32_t *indices = read_output(env, desc.out_indices, total, room, 4);
    const float *distances2 = read_output(env, desc.out_distances2, total, room, 4);
    assert_int_equal(offsets[0], 0);
    assert_int_equal(offsets[b.queries.count], total);
    for (uint32_t i = 0; i < b.queries.count; i += b.step) {
        assert_in_range(offsets[i + 1], offsets[i], total);
        if (!sweep_is_within(&s->reference, reference_query(&b, i, q->radius),
                             offsets[i + 1] - offsets[i], indices + offsets[i],
                             distances2 + offsets[i])) {
            fail_query(&b, "radius", i);
        }
    }
    return total;
}

double expect_knn_grid(test_env *env, const structure *s, const search *q) {
    batch b = make_batch(env, s, q);
    float *values = test_array(env, s->max, 4 * sizeof(float));
    for (size_t i = 0; i < 4 * (size_t)s->max; i++) {
        values[i] = (float)rng_below(&env->rng, 64);
    }
    gpuprim_query_knn_grid_desc desc = {QUERY_FIELDS(s, b),
                                        .values = placed_view(env, values, s->max, 16, q->place),
                                        .k = q->k,
                                        .max_radius = q->radius,
                                        .out_radii2 = placed_view(env, NULL, b.max, 4, q->place),
                                        .out_counts = placed_view(env, NULL, b.max, 4, q->place),
                                        .out_sums = placed_view(env, NULL, b.max, 16, q->place)};
    assert_ok(env, gpuprim_query_knn_grid(env->gp, &desc));
    assert_int_equal(test_take_faults(env), 0);

    const float *radii2 = read_output(env, desc.out_radii2, b.queries.count, b.max, 4);
    const uint32_t *counts = read_output(env, desc.out_counts, b.queries.count, b.max, 4);
    const float *sums = read_output(env, desc.out_sums, b.queries.count, b.max, 16);
    double accepted = 0;
    for (uint32_t i = 0; i < b.queries.count; i++) {
        accepted += counts[i];
        if (i % b.step == 0 &&
            !sweep_is_sphere(&s->reference, reference_query(&b, i, max_radius(q)), q->k, radii2[i],
                             counts[i], values, sums + 4 * (size_t)i)) {
            fail_query(&b, "kNN-grid", i);
        }
    }
    return accepted / fmax(b.queries.count, 1);
}

const uint32_t *expect_clusters(test_env *env, const structure *s, const search *q) {
    const uint32_t count = s->reference.source.count;
    gpuprim_query_clusters_desc desc = {.grid = s->grid,
                                        .tree = s->tree,
                                        .radius = q->radius,
                                        .work_budget = q->work_budget,
                                        .out_labels = placed_view(env, NULL, s->max, 4, q->place),
                                        .out_count = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_query_clusters(env->gp, &desc));
    assert_int_equal(test_take_faults(env), 0);

    uint32_t *expected = test_array(env, count, sizeof *expected);
    const uint32_t clusters = sweep_clusters(&s->reference, q->radius * q->radius, expected);
    assert_view_equal(env, desc.out_labels, expected, count, 4);
    assert_int_equal(test_read_word(env, desc.out_count), clusters);
    return read_output(env, desc.out_labels, count, s->max, 4);
}

static uint32_t read_count(test_env *env, gpuprim_count count) {
    return count.buffer ? test_read_word(env, (gpuprim_view){count.buffer, count.offset, 0})
                        : count.max;
}

const uint32_t *expect_sorted_points(test_env *env, const structure *s) {
    gpuprim_point_tree_info info = {0};
    if (s->grid) {
        gpuprim_grid_info grid;
        assert_ok(env, gpuprim_grid_get_info(env->gp, s->grid, &grid));
        info =
            (gpuprim_point_tree_info){grid.buffer,       grid.size,          grid.count,
                                      grid.finite_count, grid.sorted_points, grid.sorted_indices};
    } else {
        assert_ok(env, gpuprim_point_tree_get_info(env->gp, s->tree, &info));
    }
    cloud c = s->reference.source;
    assert_int_equal(info.count.max, s->max);
    assert_int_equal(read_count(env, info.count), c.count);
    assert_int_equal(read_count(env, info.finite_count), s->reference.count);

    const uint32_t *indices = test_read(env, info.sorted_indices, c.count, 4);
    const sweep_entry *records = test_read(env, info.sorted_points, c.count, sizeof *records);
    bool *seen = test_array(env, c.count, sizeof *seen);
    for (uint32_t slot = 0; slot < c.count; slot++) {
        uint32_t index = indices[slot];
        assert_true(index < c.count && !seen[index]);
        seen[index] = true;
        assert_int_equal(records[slot].index, index);
        const point kept = space_wrap(&s->reference.space, c.points[index]);
        assert_memory_equal(&records[slot].p, &kept, sizeof kept);
        assert_int_equal(point_is_finite(c.points[index]), slot < s->reference.count);
    }
    return indices;
}
