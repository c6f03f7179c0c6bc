/* The grid's cells, as the host sees them, and their export to fixed slots. */
#include "neighbours.h"

#include <math.h>

enum {
    STRAY_KINDS = 5
};

typedef struct cells {
    gpuprim_grid_info info;
    gpuprim_grid_layout layout;
    const uint32_t *starts;
    const uint32_t *indices;
} cells;

static uint32_t dense_cell_of(const gpuprim_grid_layout *layout, point p) {
    uint32_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        float offset = p.at[axis] - layout->origin[axis];
        float place = floorf(offset * layout->cells_per_unit);
        cell = cell * ((uint32_t)layout->last_cell[axis] + 1) +
               (uint32_t)fminf(fmaxf(place, 0), (float)layout->last_cell[axis]);
    }
    return cell;
}

/* Checks all that the header promises of a grid's contents. */
static cells expect_cells(test_env *env, const structure *s, structure_kind kind) {
    cells c = {.indices = expect_sorted_points(env, s)};
    assert_ok(env, gpuprim_grid_get_info(env->gp, s->grid, &c.info));
    c.layout = *(gpuprim_grid_layout *)test_read(env, c.info.layout, 1, sizeof c.layout);
    uint32_t count = c.layout.cell_count;
    assert_in_range(count, 1, c.info.cell_count.max);
    assert_int_equal(
        test_read_word(env, (gpuprim_view){c.info.buffer, c.info.cell_count.offset, 0}), count);
    c.starts = test_read(env, c.info.cell_starts, count + 1, 4);
    assert_int_equal(c.starts[0], 0);
    assert_int_equal(c.starts[count], s->reference.count);
    for (uint32_t cell = 0; cell < count; cell++) {
        assert_in_range(c.starts[cell + 1], c.starts[cell], s->reference.count);
        for (uint32_t slot = c.starts[cell]; slot < c.starts[cell + 1]; slot++) {
            assert_true(slot == c.starts[cell] || c.indices[slot - 1] < c.indices[slot]);
            point p = s->reference.source.points[c.indices[slot]];
            assert_true(kind == HASHED_GRID || dense_cell_of(&c.layout, p) == cell);
        }
    }
    return c;
}

static void rounds_down_and_keeps_the_upper_face(void **state) {
    test_env *env = *state;
    point points[] = {{{1}}, {{0.99999994f}}, {{-0.3f}}, {{0}}, {{-1}}};
    structure s = structure_build(
        env, &(structure_desc){.points = {points, 5, 1},
                               .cells = {.bounds_min = {-1}, .bounds_max = {1}, .cell_size = 1}});
    cells c = expect_cells(env, &s, DENSE_GRID);
    assert_int_equal(c.layout.cell_count, 2);
    assert_view_equal(env, c.info.cell_starts, (uint32_t[]){0, 2, 5}, 3, 4);
    assert_view_equal(env, c.info.sorted_indices, (uint32_t[]){2, 4, 0, 1, 3}, 5, 4);
    structure_destroy(env, &s);
}

static void finds_points_outside_the_bounds(void **state) {
    test_env *env = *state;
    point points[] = {{{0.5f}}, {{-5}}, {{1e20f}}, {{NAN}}};
    structure s =
        structure_build(env, &(structure_desc){.points = {points, 4, 1},
                                               .cells = {.bounds_max = {1}, .cell_size = 0.1f}});
    cells c = expect_cells(env, &s, DENSE_GRID);
    assert_int_equal(c.layout.cell_count, 10);
    assert_view_equal(env, c.info.sorted_indices, (uint32_t[]){1, 0, 2, 3}, 4, 4);
    search q = {.queries = {&(point){{-4.9f}}, 1, 1}, .radius = 0.2f};
    assert_int_equal(expect_radius(env, &s, &q), 1);
    structure_destroy(env, &s);
}

static void numbers_cells_with_x_fastest(void **state) {
    test_env *env = *state;
    point points[] = {{{0.5f, 0.5f, 1.5f}}, {{0.5f, 1.5f, 0.5f}}, {{1.5f, 0.5f, 0.5f}}};
    structure s =
        structure_build(env, &(structure_desc){.points = {points, 3, 3},
                                               .cells = {.bounds_max = {4, 3, 2}, .cell_size = 1}});
    cells c = expect_cells(env, &s, DENSE_GRID);
    assert_int_equal(c.layout.cell_count, 24);
    assert_int_equal(c.indices[c.starts[1]], 2);
    assert_int_equal(c.indices[c.starts[4]], 1);
    assert_int_equal(c.indices[c.starts[12]], 0);
    structure_destroy(env, &s);
}

static void survives_a_small_hash_table(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 400, 3);
    cloud_transform(c, 6, -3);
    cloud_transform((cloud){c.points, 173, 3}, 0.1f, 0.5f);
    static const uint32_t sizes[] = {1, 2, 32, 100};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        structure s = structure_build(env, &(structure_desc){.kind = HASHED_GRID,
                                                             .points = c,
                                                             .max_cells = sizes[i],
                                                             .cells.cell_size = 1});
        assert_int_equal(expect_cells(env, &s, HASHED_GRID).layout.cell_count,
                         sizes[i] == 100 ? 64 : sizes[i]);
        assert_true(expect_radius(env, &s, &(search){.radius = 0.99f}) > 170 * 170);
        expect_knn(env, &s, &(search){.k = 8});
        structure_destroy(env, &s);
    }
}

static void derives_bounds_and_cell_size(void **state) {
    test_env *env = *state;
    for (uint32_t dimensions = 1; dimensions <= 3; dimensions++) {
        cloud c = test_uniform_cloud(env, 9000, dimensions);
        cloud_transform(c, 10, -30);
        c.points[5].at[0] = INFINITY;
        c.points[6].at[dimensions - 1] = NAN;
        structure s = structure_build(
            env, &(structure_desc){.points = c, .place.spare = 9000, .cells.points_per_cell = 3});
        gpuprim_grid_layout layout = expect_cells(env, &s, DENSE_GRID).layout;
        assert_in_range(layout.cell_count, 2400, 3000);
        for (uint32_t axis = 0; axis < dimensions; axis++) {
            assert_float_equal(layout.origin[axis], -30, 0.02);
            assert_float_equal((float)(layout.last_cell[axis] + 1) * layout.cell_size, 10, 0.8);
        }
        structure_destroy(env, &s);
    }
}

static void widens_cells_only_if_they_would_not_fit(void **state) {
    test_env *env = *state;
    structure_desc desc = {.points = test_uniform_cloud(env, 300, 3), .cells.cell_size = 0.01f};
    for (desc.max_cells = 1000; desc.max_cells <= 1000000; desc.max_cells *= 1000) {
        structure s = structure_build(env, &desc);
        float size = expect_cells(env, &s, DENSE_GRID).layout.cell_size;
        assert_true(desc.max_cells == 1000 ? size > 0.09f && size <= 0.1f : size == 0.01f);
        expect_radius(env, &s, &(search){.radius = 0.02f});
        structure_destroy(env, &s);
    }
}

/* A walk over the cells between these two clumps would pass any budget. */
static void scans_the_points_rather_than_empty_space(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 12, 3);
    cloud_transform((cloud){c.points, 6, 3}, 1, 5000);
    structure s = structure_build(
        env, &(structure_desc){.kind = HASHED_GRID, .points = c, .cells.cell_size = 0.01f});
    expect_knn(env, &s, &(search){.k = 8, .work_budget = 100});
    expect_radius(env, &s, &(search){.radius = 1e4f, .work_budget = 100});
    structure_destroy(env, &s);
}

static uint32_t load_at(const cells *c, point p) {
    uint32_t cell = dense_cell_of(&c->layout, p);
    return c->starts[cell + 1] - c->starts[cell];
}

static bool is_covered(const gpuprim_grid_layout *layout, point p) {
    bool covered = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float place = (p.at[axis] - layout->origin[axis]) * layout->cells_per_unit;
        covered &= place >= 0 && place <= (float)layout->last_cell[axis] + 1.01f;
    }
    return covered;
}

static bool is_in_unit_cube(point p) {
    return fminf(p.at[0], fminf(p.at[1], p.at[2])) >= 0 &&
           fmaxf(p.at[0], fmaxf(p.at[1], p.at[2])) <= 1;
}

/* Of the points in the unit cube, 90% must lie within the cells, and 95% in uncrowded ones. */
static void expect_unit_cube_served(const cells *built, structure_kind kind, cloud c) {
    uint32_t inside = 0, uncovered = 0, crowded = 0;
    for (const point *p = c.points; p < c.points + c.count; p++) {
        if (is_in_unit_cube(*p)) {
            inside++;
            uncovered += !is_covered(&built->layout, *p);
            crowded += kind == DENSE_GRID && load_at(built, *p) > 30;
        }
    }
    assert_in_range(uncovered, 0, inside / 10);
    assert_in_range(crowded, 0, inside / 20);
}

/* The cells must be about as small as they would be for the unit cube alone. */
static void expect_unstretched(test_env *env, structure_kind kind, cloud c) {
    structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
    cells built = expect_cells(env, &s, kind);
    assert_true(powf(built.layout.cell_size, (float)c.dimensions) * (float)c.count < 2 * 4);
    expect_unit_cube_served(&built, kind, c);
    expect_knn(env, &s, &(search){.queries = test_uniform_cloud(env, 100, c.dimensions), .k = 8});
    structure_destroy(env, &s);
}

/* No query, from an outlier or not, may need more than a tenth of the points. */
static void expect_little_work(test_env *env, structure_kind kind, cloud c) {
    structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
    expect_knn(env, &s, &(search){.k = 8, .work_budget = c.count / 10, .check_every = 97});
    structure_destroy(env, &s);
}

static void one_outlier_does_not_stretch_the_cells(void **state) {
    test_env *env = *state;
    static const point outliers[] = {
        {{1000, 1000, 1000}},  {{3, 3, 3}},           {{0.5f, 0.5f, 1.8f}}, {{1000, 0.5f, 0.5f}},
        {{0.5f, -1e5f, 0.5f}}, {{0.5f, 1e6f, -1e6f}}, {{-3e38f, 0, 1e20f}}};
    for (uint32_t i = 0; i < sizeof outliers / sizeof *outliers; i++) {
        cloud c = test_uniform_cloud(env, 60000, 3);
        c.points[rng_below(&env->rng, c.count)] = outliers[i];
        expect_unstretched(env, i % 2 ? HASHED_GRID : DENSE_GRID, c);
        expect_little_work(env, i % 2 ? HASHED_GRID : DENSE_GRID, c);
        test_release(env);
    }
}

/* A uniform cloud, with its last points moved into another cube. */
static cloud cloud_with_strays(test_env *env, uint32_t dimensions, uint32_t kind) {
    static const struct {
        uint32_t percent;
        float side, corner;
    } strays[STRAY_KINDS] = {{1, 100, -50},
                             {30, 1e4f, -5e3f}, /* spray */
                             {15, 1e3f, 1},     /* a splash to one side */
                             {35, 1, 1000},     /* a second site */
                             {70, 0, -1000}};   /* unused points, parked */
    cloud c = test_uniform_cloud(env, 12000, dimensions);
    uint32_t moved = c.count / 100 * strays[kind].percent;
    cloud_transform((cloud){c.points + c.count - moved, moved, dimensions}, strays[kind].side,
                    strays[kind].corner);
    return c;
}

static void strays_do_not_stretch_the_cells(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 3 * STRAY_KINDS * env->effort; round++) {
        cloud c = cloud_with_strays(env, round % 3 + 1, round % STRAY_KINDS);
        expect_unstretched(env, round % 2 ? HASHED_GRID : DENSE_GRID, c);
        test_release(env);
    }
}

static void strays_do_not_change_a_given_cell_size(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 3 * STRAY_KINDS * env->effort; round++) {
        cloud c = cloud_with_strays(env, round % 3 + 1, round % STRAY_KINDS);
        /* The unit cube takes half of the cells. */
        const float size = powf((float)c.count, -1.0f / (float)c.dimensions);
        const structure_desc desc = {.points = c, .cells.cell_size = size};
        structure s = structure_build(env, &desc);
        cells built = expect_cells(env, &s, DENSE_GRID);
        assert_true(built.layout.cell_size == size);
        assert_in_range(built.layout.cell_count, 2 * c.count * 7 / 8, 2 * c.count);
        expect_unit_cube_served(&built, DENSE_GRID, c);
        search q = {.queries = test_uniform_cloud(env, 100, c.dimensions), .radius = size};
        q.queries.points[0] = c.points[c.count - 1];
        expect_radius(env, &s, &q);

        structure again = structure_build(env, &desc);
        const cells rebuilt = expect_cells(env, &again, DENSE_GRID);
        assert_memory_equal(&rebuilt.layout, &built.layout, sizeof built.layout);
        structure_destroy(env, &again);
        structure_destroy(env, &s);
        test_release(env);
    }
}

/* Cells of the given size could cover two thirds of the solid, and a speck of the surface. */
static void widens_cells_rather_than_cut_the_bulk(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 4 * env->effort; round++) {
        const bool is_surface = round % 2;
        cloud c = test_uniform_cloud(env, 12000, 3);
        for (uint32_t i = 0; i < c.count && is_surface; i++) {
            c.points[i].at[i % 3] = (float)(i % 2);
        }
        cloud_scatter(c, &env->rng, round % 4 < 2 ? 0 : 600, 10, 1e4f);
        const float size = is_surface ? 0.001f : 0.03f;
        structure s = structure_build(env, &(structure_desc){.points = c, .cells.cell_size = size});
        cells built = expect_cells(env, &s, DENSE_GRID);
        assert_true(built.layout.cell_size > 0.033f && built.layout.cell_size < 0.045f);
        expect_unit_cube_served(&built, DENSE_GRID, c);
        structure_destroy(env, &s);
        test_release(env);
    }
}

/* The sample then finds too few points to tell outliers from the rest. */
static void covers_a_few_points_among_many_unused(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 2; round++) {
        cloud c = test_uniform_cloud(env, 5000, 3);
        cloud_transform((cloud){c.points + 50, c.count - 50, 3}, 0, round ? NAN : 0.5f);
        structure s =
            structure_build(env, &(structure_desc){.points = c, .cells.cell_size = 0.001f});
        const cells built = expect_cells(env, &s, DENSE_GRID);
        for (uint32_t i = 0; i < 50; i++) {
            assert_true(is_covered(&built.layout, c.points[i]));
        }
        structure_destroy(env, &s);
    }
}

static void keeps_outliers_that_the_given_cells_can_cover(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 3000, 3);
    c.points[9] = (point){{-5, 0.5f, 0.5f}};
    structure s = structure_build(env, &(structure_desc){.points = c, .cells.cell_size = 0.2f});
    gpuprim_grid_layout layout = expect_cells(env, &s, DENSE_GRID).layout;
    assert_true(layout.origin[0] == -5 && layout.cell_size == 0.2f);
    structure_destroy(env, &s);
}

/* A large k is found in several rounds, which rely on meeting tied points in the same order. */
static void answers_every_query_among_outliers(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 15 * env->effort; round++) {
        cloud c = test_uniform_cloud(env, 2500, round % 4 ? 3 : 2);
        if (round % 3 == 0) {
            cloud_on_lattice(c, &env->rng);
        }
        float farthest = powf(10, 1 + 7 * rng_unit(&env->rng));
        cloud_scatter(c, &env->rng, rng_below(&env->rng, 150), 1.5f, farthest);
        search q = {.queries = test_cloud(env, 60, c.dimensions), .k = round % 5 ? 8 : 68};
        cloud_scatter(q.queries, &env->rng, 200, 1, farthest);
        structure_desc desc = {.kind = round / 4 % 2 ? HASHED_GRID : DENSE_GRID,
                               .points = c,
                               .max_cells = round % 7 ? 0 : 300};
        if (desc.kind == DENSE_GRID && round % 2) {
            desc.cells.cell_size = 0.02f;
        }
        structure s = structure_build(env, &desc);
        expect_cells(env, &s, desc.kind);
        expect_knn(env, &s, &q);
        expect_knn_grid(env, &s, &q);
        q.radius = powf(farthest, rng_unit(&env->rng));
        expect_knn(env, &s, &q);
        expect_radius(env, &s, &q);
        structure_destroy(env, &s);
        test_release(env);
    }
}

static void answers_any_share_of_far_queries(void **state) {
    test_env *env = *state;
    static const uint32_t far_counts[] = {1, 8, 30, 120, 512};
    for (uint32_t round = 0; round < 6 * env->effort; round++) {
        cloud c = test_uniform_cloud(env, 20000, round % 3 == 2 ? 2 : 3);
        if (round % 3 == 1) {
            cloud_on_lattice(c, &env->rng);
        }
        cloud_scatter(c, &env->rng, round % 4 ? 100 : 0, 10, 1e4f);
        structure s = structure_build(
            env, &(structure_desc){.kind = round % 2 ? HASHED_GRID : DENSE_GRID, .points = c});
        for (size_t i = 0; i < sizeof far_counts / sizeof *far_counts; i++) {
            search q = {.queries = test_uniform_cloud(env, 512, c.dimensions),
                        .k = (round + i) % 3 ? 8 : 68};
            cloud_scatter((cloud){q.queries.points, far_counts[i], c.dimensions}, &env->rng,
                          4 * far_counts[i], 3, 3000);
            expect_knn(env, &s, &q);
        }
        structure_destroy(env, &s);
        test_release(env);
    }
}

static void bins_a_million_points(void **state) {
    test_env *env = *state;
    test_env large = test_env_with_limits(env, 0, 65535);
    cloud c = test_uniform_cloud(env, 1001000, 3);
    structure s = structure_build(&large, &(structure_desc){.points = c});
    cells built = expect_cells(&large, &s, DENSE_GRID);
    assert_true(built.info.size <= (20 + 2 * 4) * (size_t)c.count + 2048);
    expect_knn(&large, &s, &(search){.queries = test_uniform_cloud(env, 100, 3), .k = 8});
    structure_destroy(&large, &s);
}

/* So few groups an axis that every pass has to fold its dispatch. */
static void folds_large_dispatches(void **state) {
    test_env *env = *state;
    test_env folded = test_env_with_limits(env, 0, 16);
    cloud c = test_uniform_cloud(env, 18000, 3);
    for (uint32_t spare = 0; spare <= 50000; spare += 50000) {
        structure s =
            structure_build(&folded, &(structure_desc){.points = c, .place.spare = spare});
        expect_cells(&folded, &s, DENSE_GRID);
        expect_knn(&folded, &s, &(search){.k = 8, .check_every = 17});
        structure_destroy(&folded, &s);
    }
}

static void takes_memory_linear_in_points_and_cells(void **state) {
    test_env *env = *state;
    for (uint32_t count = 1000; count <= 100000; count *= 100) {
        for (uint32_t most = 1000; most <= 2000000; most *= 2000) {
            gpuprim_grid *grid;
            assert_ok(env,
                      gpuprim_grid_create(env->gp, &(gpuprim_grid_desc){.max_cells = most}, &grid));
            gpuprim_grid_build_desc desc = {.grid = grid,
                                            .points = test_view(env, NULL, count, 12),
                                            .count.max = count,
                                            .cell_size = 1e-9f};
            gpuprim_grid_info info;
            gpuprim_info context;
            assert_ok(env, gpuprim_scratch_release(env->gp));
            assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
            assert_ok(env, gpuprim_grid_build(env->gp, &desc));
            assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
            assert_ok(env, gpuprim_grid_get_info(env->gp, grid, &info));
            assert_ok(env, gpuprim_get_info(env->gp, &context));
            assert_true(info.size <= 20 * (size_t)count + 4 * (size_t)most + 2048);
            assert_true(context.scratch_size <= 40 * (size_t)count + (4u << 20));
            gpuprim_grid_destroy(env->gp, grid);
        }
    }
}

static void expect_export(test_env *env, const structure *s, const cells *c, uint32_t slots) {
    uint32_t room = c->info.cell_count.max;
    gpuprim_grid_export_desc desc = {.grid = s->grid,
                                     .slots_per_cell = slots,
                                     .out_loads = test_view_at(env, NULL, room, 4, 4, 8),
                                     .out_indices = test_view(env, NULL, room, 4 * slots),
                                     .out_overflow = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_grid_export(env->gp, &desc));
    const uint32_t *loads = test_read(env, desc.out_loads, room, 4);
    const uint32_t *indices = test_read(env, desc.out_indices, room, 4 * slots);
    uint32_t overflow = 0;
    for (uint32_t cell = 0; cell < c->layout.cell_count; cell++) {
        uint32_t size = c->starts[cell + 1] - c->starts[cell];
        assert_int_equal(loads[cell], size < slots ? size : slots);
        overflow += size - loads[cell];
        for (uint32_t i = 0; i < slots; i++) {
            assert_int_equal(indices[cell * slots + i],
                             i < size ? c->indices[c->starts[cell] + i] : GPUPRIM_NONE);
        }
    }
    for (uint32_t cell = c->layout.cell_count; cell < room; cell++) {
        assert_int_equal(loads[cell], TEST_GUARD);
    }
    assert_int_equal(test_read_word(env, desc.out_overflow), overflow);
    assert_int_equal(test_take_faults(env), overflow ? GPUPRIM_FAULT_OUTPUT_FULL : 0);
    assert_true((overflow > 0) == (slots == 3));

    desc.out_loads = desc.out_indices = (gpuprim_view){0};
    assert_ok(env, gpuprim_grid_export(env->gp, &desc));
    assert_int_equal(test_read_word(env, desc.out_overflow), overflow);
    test_take_faults(env);
}

static void exports_fixed_slots(void **state) {
    test_env *env = *state;
    for (structure_kind kind = DENSE_GRID; kind <= HASHED_GRID; kind++) {
        structure s = structure_build(
            env, &(structure_desc){
                     .kind = kind, .points = test_uniform_cloud(env, 3000, 3), .place.spare = 500});
        cells c = expect_cells(env, &s, kind);
        expect_export(env, &s, &c, 3);
        expect_export(env, &s, &c, 50);
        structure_destroy(env, &s);
    }
}

static void names_what_makes_it_too_large(void **state) {
    test_env env = test_env_with_limits(*state, 1 << 20, 0);
    const struct {
        gpuprim_grid_desc grid;
        float cell_size;
        uint32_t points;
        const char *cause;
    } cases[] = {{{.max_cells = UINT32_MAX}, 0, 10, "max_cells of \"grid\" is 4294967295"},
                 {{.hashed = true, .max_cells = 1 << 18}, 0, 10, "max_cells"},
                 {{0}, 1.0f / 128, 10, "bounds and cell_size make 2097152 cells"},
                 {{.max_cells = 10}, 0, 60000, "count.max 60000"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const float side = cases[i].cell_size != 0 ? 1 : 0;
        gpuprim_grid_build_desc build = {.points = test_view(&env, NULL, cases[i].points, 12),
                                         .count.max = cases[i].points,
                                         .bounds_max = {side, side, side},
                                         .cell_size = cases[i].cell_size};
        assert_ok(&env, gpuprim_grid_create(env.gp, &cases[i].grid, &build.grid));
        assert_error(&env, GPUPRIM_ERROR_LIMIT, cases[i].cause, gpuprim_grid_build(env.gp, &build));
        gpuprim_grid_destroy(env.gp, build.grid);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_down_and_keeps_the_upper_face),
        cmocka_unit_test(finds_points_outside_the_bounds),
        cmocka_unit_test(numbers_cells_with_x_fastest),
        cmocka_unit_test(survives_a_small_hash_table),
        cmocka_unit_test(derives_bounds_and_cell_size),
        cmocka_unit_test(widens_cells_only_if_they_would_not_fit),
        cmocka_unit_test(scans_the_points_rather_than_empty_space),
        cmocka_unit_test(one_outlier_does_not_stretch_the_cells),
        cmocka_unit_test(strays_do_not_stretch_the_cells),
        cmocka_unit_test(strays_do_not_change_a_given_cell_size),
        cmocka_unit_test(widens_cells_rather_than_cut_the_bulk),
        cmocka_unit_test(covers_a_few_points_among_many_unused),
        cmocka_unit_test(keeps_outliers_that_the_given_cells_can_cover),
        cmocka_unit_test(answers_every_query_among_outliers),
        cmocka_unit_test(answers_any_share_of_far_queries),
        cmocka_unit_test(bins_a_million_points),
        cmocka_unit_test(folds_large_dispatches),
        cmocka_unit_test(takes_memory_linear_in_points_and_cells),
        cmocka_unit_test(exports_fixed_slots),
        cmocka_unit_test(names_what_makes_it_too_large),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
