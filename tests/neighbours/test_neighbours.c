/* The k nearest, radius and kNN-grid queries, on every structure. */
#include "neighbours.h"

#include <math.h>

static void expect_all_queries(test_env *env, const structure *s, search q, float radius) {
    expect_knn(env, s, &q);
    if (s->grid) {
        expect_knn_grid(env, s, &q);
    }
    q.radius = radius;
    expect_radius(env, s, &q);
}

static void pads_a_short_answer(void **state) {
    test_env *env = *state;
    point points[] = {{{0, 1, 2}}, {{3, 4, 5}}};
    const uint32_t none = GPUPRIM_NONE;
    FOR_EACH_KIND(kind) {
        structure s =
            structure_build(env, &(structure_desc){.kind = kind, .points = {points, 2, 3}});
        gpuprim_query_knn_desc desc = {.grid = s.grid,
                                       .tree = s.tree,
                                       .queries = test_view(env, (float[]){1, 2, 3}, 1, 12),
                                       .count.max = 1,
                                       .k = 7,
                                       .out_indices = test_view(env, NULL, 1, 28),
                                       .out_distances2 = test_view(env, NULL, 1, 28)};
        assert_ok(env, gpuprim_query_knn(env->gp, &desc));
        assert_view_equal(env, desc.out_indices, (uint32_t[]){0, 1, none, none, none, none, none},
                          1, 28);
        assert_view_equal(env, desc.out_distances2,
                          (float[]){3, 12, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}, 1,
                          28);
        structure_destroy(env, &s);
    }
}

static void looks_past_the_home_cell(void **state) {
    test_env *env = *state;
    /* The far points keep the search from scanning everything at once. */
    cloud c = test_uniform_cloud(env, 40, 2);
    cloud_transform(c, 1, 5);
    c.dimensions = 3;
    c.points[0] = (point){{0.3f, 0.5f}};
    c.points[1] = (point){{1.01f, 0.5f}};
    FOR_EACH_KIND(kind) {
        structure_desc desc = {.kind = kind, .points = c, .cells.cell_size = 1};
        desc.cells.bounds_max[0] = desc.cells.bounds_max[1] = kind == DENSE_GRID ? 6 : 0;
        structure s = structure_build(env, &desc);
        search q = {.queries = {&(point){{0.99f, 0.5f}}, 1, 3}, .k = 1};
        assert_true(expect_knn(env, &s, &q)[0] < 0.001f);
        structure_destroy(env, &s);
    }
}

static void includes_a_point_on_the_sphere(void **state) {
    test_env *env = *state;
    point origin = {{0}};
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = {&(point){{3, 4, 0}}, 1, 3}});
        search q = {.queries = {&origin, 1, 3}, .k = 8, .radius = 5};
        assert_int_equal(expect_radius(env, &s, &q), 1);
        assert_true(expect_knn(env, &s, &q)[0] == 25);
        q.radius = nextafterf(5, 0);
        assert_int_equal(expect_radius(env, &s, &q), 0);
        assert_int_equal(expect_radius(env, &s, &(search){.radius = 0}), 1);
        assert_int_equal(expect_radius(env, &s, &(search){.radius = -0.0f}), 1);
        structure_destroy(env, &s);
    }
}

/* Each query asks again with the squared distance of its k-th nearest, and with the float below. */
static void finds_a_point_again_by_its_squared_distance(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 500,
        K = 8
    };
    FOR_EACH_KIND(kind) {
        structure_desc desc = {.kind = kind,
                               .points = test_uniform_cloud(env, COUNT, 3),
                               .place.spare = kind == HASHED_GRID ? 90 : 0};
        structure s = structure_build(env, &desc);
        const float *distances2 = expect_knn(env, &s, &(search){.k = K});
        float *radii2 = test_array(env, COUNT, sizeof *radii2);
        for (size_t i = 0; i < COUNT; i++) {
            radii2[i] =
                i % 2 ? distances2[i * K + K - 1] : nextafterf(distances2[i * K + K - 1], 0);
        }
        assert_int_equal(expect_radius(env, &s, &(search){.radii2 = radii2}),
                         COUNT * K - COUNT / 2);
        structure_destroy(env, &s);
    }
}

static void takes_any_float_as_a_squared_radius(void **state) {
    test_env *env = *state;
    const float radii2[] = {0, -0.0f, 1e-45f, -1e-45f, -1, -INFINITY, NAN, -NAN, INFINITY, 3e38f};
    cloud c = test_uniform_cloud(env, 100, 3);
    structure s = structure_build(env, &(structure_desc){.points = c});
    const search q = {.queries = {c.points, 10, 3}, .place.gap = 4, .radii2 = radii2};
    assert_int_equal(expect_radius(env, &s, &q), 3 + 2 * c.count);
    structure_destroy(env, &s);
}

static void reads_points_at_any_offset(void **state) {
    test_env *env = *state;
    point points[] = {{{1, 2, 3}}, {{4, 5, 6}}, {{7, 8, 9}}};
    FOR_EACH_KIND(kind) {
        for (size_t offset = 4; offset <= 144; offset += 140) {
            placement place = {.offset = offset};
            structure s = structure_build(
                env, &(structure_desc){.kind = kind, .points = {points, 3, 3}, .place = place});
            expect_sorted_points(env, &s);
            search q = {.queries = {&points[1], 1, 3}, .place = place, .k = 1};
            assert_true(expect_knn(env, &s, &q)[0] == 0);
            structure_destroy(env, &s);
        }
    }
}

static void takes_every_small_size(void **state) {
    test_env *env = *state;
    static const uint32_t sizes[] = {0, 1, 3, 7, 8, 9, 17, 63, 64, 65, 255, 256, 257};
    FOR_EACH_KIND(kind) {
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            cloud c = test_uniform_cloud(env, sizes[i], 3);
            structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
            expect_sorted_points(env, &s);
            expect_all_queries(env, &s, (search){.k = 8}, 0.3f);
            expect_all_queries(env, &s,
                               (search){.queries = test_uniform_cloud(env, (uint32_t)i, 3), .k = 8},
                               0.3f);
            structure_destroy(env, &s);
        }
    }
}

/* Lists with and without spare room, and several rounds: on a lattice, rounds end among ties. */
static void takes_every_range_of_k(void **state) {
    test_env *env = *state;
    static const uint32_t ks[] = {1, 6, 8, 20, 35, 68, 100, 256};
    static void (*const shapes[])(cloud, rng *) = {cloud_uniform, cloud_clustered,
                                                   cloud_on_lattice};
    for (size_t i = 0; i < 3 * sizeof ks / sizeof *ks; i++) {
        cloud c = test_cloud(env, 700, 3);
        cloud queries = test_cloud(env, 40, 3);
        shapes[i % 3](c, &env->rng);
        shapes[i % 3](queries, &env->rng);
        for (uint32_t twin = 1; twin < 90; twin++) {
            c.points[twin * 7] = c.points[0];
        }
        queries.points[0] = c.points[0];
        structure_desc desc = {.kind = (structure_kind)(i / 3 % STRUCTURE_KINDS),
                               .points = c,
                               .cells.points_per_cell = i % 2 ? 4 : 0.5f};
        structure s = structure_build(env, &desc);
        expect_knn(env, &s, &(search){.queries = queries, .k = ks[i / 3], .skip_self = true});
        expect_knn(env, &s, &(search){.queries = queries, .k = ks[i / 3], .radius = 0.3f});
        structure_destroy(env, &s);
    }
}

static void handles_flat_clouds_and_outliers(void **state) {
    test_env *env = *state;
    FOR_EACH_KIND(kind) {
        for (uint32_t spread = 0; spread <= 3; spread++) {
            cloud c = test_uniform_cloud(env, 500, spread);
            c.dimensions = 3;
            cloud_transform(c, 1, 0.25f);
            if (spread == 3) {
                c.points[77].at[1] = 1e20f;
            }
            structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
            expect_all_queries(env, &s, (search){.k = 8, .skip_self = true}, 0.1f);
            expect_all_queries(env, &s, (search){.queries = test_uniform_cloud(env, 40, 3), .k = 8},
                               0.5f);
            structure_destroy(env, &s);
        }
    }
}

static void orders_many_queries(void **state) {
    test_env *env = *state;
    uint32_t count = env->software ? 5001 : 70001;
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = test_uniform_cloud(env, 3000, 3)});
        search q = {.queries = test_uniform_cloud(env, count, 3),
                    .place.spare = kind == HASHED_GRID ? 900 : 0,
                    .k = 8,
                    .skip_self = true,
                    .check_every = 3};
        q.queries.points[9].at[2] = NAN;
        expect_all_queries(env, &s, q, 0.05f);
        structure_destroy(env, &s);
    }
}

/* With llvmpipe's small windows, the outputs span several. */
static void orders_many_points_by_window(void **state) {
    test_env *env = *state;
    FOR_EACH_KIND(kind) {
        structure_desc desc = {.kind = kind,
                               .points = test_uniform_cloud(env, 9001, 3),
                               .place.spare = kind == HASHED_GRID ? 900 : 0};
        desc.points.points[9].at[2] = NAN;
        structure s = structure_build(env, &desc);
        expect_all_queries(env, &s, (search){.k = 8, .skip_self = true, .check_every = 3}, 0.05f);
        structure_destroy(env, &s);
    }
}

static void knn_grid_stays_near_k(void **state) {
    test_env *env = *state;
    structure s =
        structure_build(env, &(structure_desc){.points = test_uniform_cloud(env, 20000, 3)});
    cloud queries = test_uniform_cloud(env, 40, 3);
    for (uint32_t k = 20; k <= 2000; k *= 10) {
        double mean = expect_knn_grid(env, &s, &(search){.queries = queries, .k = k});
        assert_true(mean >= k && mean <= 8 * k);
    }
    structure_destroy(env, &s);
}

static void keeps_the_first_results_of_a_full_output(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 300, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        uint32_t total = expect_radius(env, &s, &(search){.radius = 0.2f});
        gpuprim_query_radius_desc desc = {.grid = s.grid,
                                          .tree = s.tree,
                                          .queries = test_cloud_view(env, c, (placement){0}),
                                          .count = test_gpu_count(env, c.count, c.count),
                                          .radius = 0.2f,
                                          .capacity = total,
                                          .out_offsets = test_view(env, NULL, c.count + 1, 4),
                                          .out_indices = test_view(env, NULL, total, 4)};
        assert_ok(env, gpuprim_query_radius(env->gp, &desc));
        assert_int_equal(test_take_faults(env), 0);
        const uint32_t *indices = test_read(env, desc.out_indices, total, 4);
        uint32_t *offsets = test_read(env, desc.out_offsets, c.count + 1, 4);

        desc.capacity = total / 2;
        desc.out_indices = test_view(env, NULL, desc.capacity, 4);
        desc.out_count = (gpuprim_view){.buffer = desc.count.buffer, .offset = desc.count.offset};
        desc.out_total = test_view(env, NULL, 1, 4);
        assert_ok(env, gpuprim_query_radius(env->gp, &desc));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
        for (uint32_t i = 0; i <= c.count; i++) {
            offsets[i] = offsets[i] < desc.capacity ? offsets[i] : desc.capacity;
        }
        assert_view_equal(env, desc.out_offsets, offsets, c.count + 1, 4);
        assert_view_equal(env, desc.out_indices, indices, desc.capacity, 4);
        assert_int_equal(test_read_word(env, desc.out_count), desc.capacity);
        assert_int_equal(test_read_word(env, desc.out_total), total);
        structure_destroy(env, &s);
    }
}

static void saturates_a_total_past_32_bits(void **state) {
    test_env *env = *state;
    const uint32_t count = 66000;
    structure s =
        structure_build(env, &(structure_desc){.points = test_uniform_cloud(env, count, 3)});
    gpuprim_query_radius_desc desc = {.grid = s.grid,
                                      .queries_are_points = true,
                                      .radius = env->software ? INFINITY : 2,
                                      .out_offsets = test_view(env, NULL, count + 1, 4),
                                      .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_query_radius(env->gp, &desc));
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
    assert_int_equal(test_read_word(env, desc.out_total), UINT32_MAX);
    const uint32_t *offsets = test_read(env, desc.out_offsets, count + 1, 4);
    for (uint64_t i = 0; i <= count; i++) {
        assert_int_equal(offsets[i], i * count < UINT32_MAX ? i * count : UINT32_MAX);
    }
    structure_destroy(env, &s);
}

static void reports_a_spent_work_budget(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 600, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        gpuprim_query_knn_desc knn = {.grid = s.grid,
                                      .tree = s.tree,
                                      .queries_are_points = true,
                                      .k = 8,
                                      .work_budget = 12,
                                      .out_indices = test_view(env, NULL, c.count, 32),
                                      .out_distances2 = test_view(env, NULL, c.count, 32)};
        assert_ok(env, gpuprim_query_knn(env->gp, &knn));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_WORK_BUDGET);
        const uint32_t *indices = test_read(env, knn.out_indices, c.count, 32);
        const float *distances2 = test_read(env, knn.out_distances2, c.count, 32);
        for (uint32_t i = 0; i < 8 * c.count; i++) {
            assert_true(indices[i] < c.count || indices[i] == GPUPRIM_NONE);
            assert_true(distances2[i] ==
                        (indices[i] == GPUPRIM_NONE
                             ? INFINITY
                             : point_distance2(c.points[indices[i]], c.points[i / 8])));
        }

        gpuprim_query_radius_desc radius = {.grid = s.grid,
                                            .tree = s.tree,
                                            .queries_are_points = true,
                                            .radius = 2,
                                            .work_budget = 50,
                                            .out_offsets = test_view(env, NULL, c.count + 1, 4),
                                            .out_total = test_view(env, NULL, 1, 4)};
        assert_ok(env, gpuprim_query_radius(env->gp, &radius));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_WORK_BUDGET);
        assert_in_range(test_read_word(env, radius.out_total), c.count, 50 * c.count);

        gpuprim_query_knn_grid_desc sphere = {.grid = s.grid,
                                              .queries_are_points = true,
                                              .k = 100,
                                              .work_budget = 50,
                                              .out_counts = test_view(env, NULL, c.count, 4)};
        if (s.grid) {
            assert_ok(env, gpuprim_query_knn_grid(env->gp, &sphere));
            assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_WORK_BUDGET);
        }
        structure_destroy(env, &s);
    }
}

/* An infinite radius is counted without a walk, so only the pass that writes can run out. */
static void blanks_the_results_that_a_budget_cut_off(void **state) {
    test_env *env = *state;
    structure s = structure_build(env, &(structure_desc){.points = test_uniform_cloud(env, 90, 3)});
    assert_int_equal(expect_radius(env, &s, &(search){.radius = INFINITY}), 90 * 90);
    gpuprim_query_radius_desc desc = {.grid = s.grid,
                                      .queries_are_points = true,
                                      .radius = INFINITY,
                                      .work_budget = 30,
                                      .capacity = 90 * 90,
                                      .out_indices = test_view(env, NULL, 90 * 90, 4)};
    assert_ok(env, gpuprim_query_radius(env->gp, &desc));
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_WORK_BUDGET);
    const uint32_t *indices = test_read(env, desc.out_indices, 90 * 90, 4);
    for (uint32_t i = 0; i < 90 * 90; i++) {
        assert_true(indices[i] == GPUPRIM_NONE || (indices[i] < 90 && i % 90 < 30));
    }
    structure_destroy(env, &s);
}

static void repeats_its_answers_among_ties(void **state) {
    test_env *env = *state;
    cloud c = test_cloud(env, 5000, 3);
    cloud_on_lattice(c, &env->rng);
    FOR_EACH_KIND(kind) {
        gpuprim_view indices[2];
        for (size_t run = 0; run < 2; run++) {
            structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
            indices[run] = test_view(env, NULL, c.count, 32);
            gpuprim_query_knn_desc desc = {.grid = s.grid,
                                           .tree = s.tree,
                                           .queries_are_points = true,
                                           .k = 8,
                                           .out_indices = indices[run],
                                           .out_distances2 = test_view(env, NULL, c.count, 32)};
            assert_ok(env, gpuprim_query_knn(env->gp, &desc));
            structure_destroy(env, &s);
        }
        assert_view_equal(env, indices[1], test_read(env, indices[0], c.count, 32), c.count, 32);
    }
}

/* Which of the tied points a search keeps depends on the structure and its cells. */
static void gives_the_same_distances_among_ties(void **state) {
    test_env *env = *state;
    cloud c = test_cloud(env, 1000, 3);
    for (uint32_t i = 0; i < c.count; i++) {
        const uint32_t at[3] = {i % 10, i / 10 % 10, i / 100};
        c.points[i] = (point){{0.1f * (float)at[0], 0.1f * (float)at[1], 0.1f * (float)at[2]}};
    }
    const float *first = NULL;
    FOR_EACH_KIND(kind) {
        for (int coarse = 0; coarse < 2; coarse++) {
            structure s = structure_build(
                env, &(structure_desc){
                         .kind = kind, .points = c, .cells.points_per_cell = coarse ? 30 : 1});
            const float *distances2 = expect_knn(env, &s, &(search){.k = 4});
            first = first ? first : distances2;
            assert_memory_equal(distances2, first, c.count * sizeof(float[4]));
            structure_destroy(env, &s);
        }
    }
}

/* ---- Random structures and queries ---- */

static bool one_in(test_env *env, uint32_t n) {
    return rng_below(&env->rng, n) == 0;
}

static float log_uniform(test_env *env, float low, float high) {
    return low * powf(high / low, rng_unit(&env->rng));
}

typedef struct frame {
    uint32_t dimensions;
    float scale, shift;
} frame;

static cloud random_cloud(test_env *env, uint32_t most, frame f) {
    static void (*const shapes[])(cloud, rng *) = {cloud_uniform, cloud_clustered,
                                                   cloud_on_lattice};
    static const float strays[] = {NAN, -NAN, INFINITY, -INFINITY, 1e20f, -3e38f, 3e38f, -1e6f};
    cloud c = test_cloud(env, rng_below(&env->rng, one_in(env, 4) ? 20 : most), f.dimensions);
    shapes[rng_below(&env->rng, 3)](c, &env->rng);
    cloud_transform(c, f.scale, f.shift);
    for (uint32_t left = one_in(env, 3) ? 1 + c.count / 50 : 0; c.count > 0 && left > 0; left--) {
        point *p = &c.points[rng_below(&env->rng, c.count)];
        p->at[rng_below(&env->rng, f.dimensions)] = strays[rng_below(&env->rng, 8)];
    }
    return c;
}

/* Each mix of packed and strided views is another kernel to compile, so `strided` is not random. */
static placement random_placement(test_env *env, bool strided) {
    return (placement){.offset = (strided ? 4 : 16) * (size_t)rng_below(&env->rng, 80),
                       .gap = strided ? 4 + 8 * (size_t)rng_below(&env->rng, 3) : 0,
                       .spare = one_in(env, 2) ? 1 + rng_below(&env->rng, 3000) : 0};
}

static void choose_cells(test_env *env, structure_desc *desc, frame f) {
    float across = log_uniform(env, 0.7f, f.dimensions == 3 ? 24 : 60);
    if (one_in(env, 3)) {
        desc->cells.points_per_cell = one_in(env, 2) ? 0 : log_uniform(env, 0.2f, 40);
    } else {
        desc->cells.cell_size = f.scale / (one_in(env, 3) ? 8 : across);
    }
    if (desc->kind == DENSE_GRID && one_in(env, 2)) {
        for (uint32_t axis = 0; axis < f.dimensions; axis++) {
            desc->cells.bounds_min[axis] = f.shift + (one_in(env, 2) ? 0 : 0.3f * f.scale);
            desc->cells.bounds_max[axis] = f.shift + (one_in(env, 2) ? f.scale : 0.6f * f.scale);
        }
    } else if (one_in(env, 2)) {
        desc->max_cells = (uint32_t)log_uniform(env, 1, 5000);
    }
}

static void agrees_with_the_reference_on_random_input(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 60 * env->effort; round++) {
        frame f = {.dimensions = round / 3 % 3 + 1, .scale = 1};
        if (one_in(env, 2)) {
            f.scale = log_uniform(env, 1e-6f, 1e6f);
            f.shift = f.scale * log_uniform(env, 0.1f, 1e5f) * (one_in(env, 2) ? 1.0f : -1.0f);
        }
        bool strided = f.dimensions == 2;
        structure_desc desc = {.kind = (structure_kind)(round % STRUCTURE_KINDS),
                               .points = random_cloud(env, 2500, f),
                               .place = random_placement(env, strided)};
        choose_cells(env, &desc, f);
        structure s = structure_build(env, &desc);
        expect_sorted_points(env, &s);

        f.shift -= one_in(env, 3) ? f.scale : 0;
        search q = {.queries = random_cloud(env, 200, f),
                    .place = random_placement(env, strided),
                    .k = strided ? 5 + rng_below(&env->rng, 3) : 8,
                    .radius = one_in(env, 2) ? 0 : f.scale * log_uniform(env, 0.01f, 2),
                    .skip_self = one_in(env, 2)};
        if (env->effort > 1 && one_in(env, 2)) {
            q.k = 49 + rng_below(&env->rng, env->loop_limit ? 30 : GPUPRIM_MAX_K - 48);
        }
        if (f.dimensions == 3 ? one_in(env, 2) : f.dimensions == 1) {
            q.queries = (cloud){0};
        }
        float radius = one_in(env, 4) ? 0.125f : log_uniform(env, 0.001f, 0.3f);
        bool crowded = !q.queries.points && f.dimensions < 3;
        expect_all_queries(env, &s, q, f.scale * (crowded ? radius / 20 : radius));
        structure_destroy(env, &s);
        test_release(env);
    }
}

static void only_a_budget_of_the_hosts_cuts_a_query(void **state) {
    test_env *env = *state;
    assert_int_equal(GPUPRIM_DEFAULT_WORK_BUDGET, UINT32_MAX);
    if (env->loop_limit) {
        skip_because("this Mesa cuts long loops short");
    }
    test_env roomy = test_env_with_limits(env, 0, 0);
    const uint32_t count = 4500000;
    const cloud points = test_uniform_cloud(&roomy, count, 3);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            &roomy, &(structure_desc){.kind = kind, .points = points, .max_cells = 4096});
        const gpuprim_query_radius_desc desc = {
            s.grid,     s.tree,      test_view(env, (float[]){0, 0, 0}, 1, 12),
            {.max = 1}, .radius = 2, .out_total = test_view(env, NULL, 1, 4)};
        assert_ok(env, gpuprim_query_radius(roomy.gp, &desc));
        assert_int_equal(test_read_word(env, desc.out_total), count);
        structure_destroy(&roomy, &s);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pads_a_short_answer),
        cmocka_unit_test(looks_past_the_home_cell),
        cmocka_unit_test(includes_a_point_on_the_sphere),
        cmocka_unit_test(finds_a_point_again_by_its_squared_distance),
        cmocka_unit_test(takes_any_float_as_a_squared_radius),
        cmocka_unit_test(reads_points_at_any_offset),
        cmocka_unit_test(takes_every_small_size),
        cmocka_unit_test(takes_every_range_of_k),
        cmocka_unit_test(handles_flat_clouds_and_outliers),
        cmocka_unit_test(orders_many_queries),
        cmocka_unit_test(orders_many_points_by_window),
        cmocka_unit_test(knn_grid_stays_near_k),
        cmocka_unit_test(keeps_the_first_results_of_a_full_output),
        cmocka_unit_test(saturates_a_total_past_32_bits),
        cmocka_unit_test(reports_a_spent_work_budget),
        cmocka_unit_test(blanks_the_results_that_a_budget_cut_off),
        cmocka_unit_test(repeats_its_answers_among_ties),
        cmocka_unit_test(gives_the_same_distances_among_ties),
        cmocka_unit_test(agrees_with_the_reference_on_random_input),
        cmocka_unit_test(only_a_budget_of_the_hosts_cuts_a_query),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
