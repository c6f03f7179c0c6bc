/* Periodic grids, in every query and in the module. */
#include "gpuprim/dispatch.h"
#include "neighbours.h"

#include <math.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static gpuprim_grid_build_desc cube(float side, float cell_size) {
    return (gpuprim_grid_build_desc){
        .bounds_max = {side, side, side}, .cell_size = cell_size, .periodic = {true, true, true}};
}

static gpuprim_grid_info info_of(test_env *env, const structure *s) {
    gpuprim_grid_info info;
    assert_ok(env, gpuprim_grid_get_info(env->gp, s->grid, &info));
    return info;
}

static const gpuprim_grid_layout *layout_of(test_env *env, const structure *s) {
    return test_read(env, info_of(env, s).layout, 1, sizeof(gpuprim_grid_layout));
}

static void finds_a_point_across_the_seam(void **state) {
    test_env *env = *state;
    for (uint32_t axis = 0; axis < 3; axis++) {
        point p = {{2, 2, 2}};
        point query = p;
        p.at[axis] = 3.9f;
        query.at[axis] = 0.1f;
        structure_desc desc = {.points = {&p, 1, 3}, .cells = cube(4, 1)};
        structure s = structure_build(env, &desc);
        const search q = {.queries = {&query, 1, 3}, .k = 8, .radius = 0.3f};
        assert_int_equal(expect_radius(env, &s, &q), 1);
        assert_true(fabsf(expect_knn(env, &s, &q)[0] - 0.04f) < 1e-6f);
        structure_destroy(env, &s);

        desc.cells.periodic[axis] = false;
        s = structure_build(env, &desc);
        assert_int_equal(expect_radius(env, &s, &q), 0);
        structure_destroy(env, &s);
    }
}

static void puts_every_image_in_a_cell_that_exists(void **state) {
    test_env *env = *state;
    point points[] = {{{4, 4, 4}},          {{-1e-9f, -1e-9f, -1e-9f}}, {{-0.5f, 9.5f, -400}},
                      {{3e38f, -3e38f, 0}}, {{1, INFINITY, 5}},         {{NAN, 5, 5}}};
    structure s = structure_build(
        env, &(structure_desc){.points = {points, LENGTH(points), 3}, .cells = cube(4, 1)});
    expect_sorted_points(env, &s);
    const gpuprim_grid_export_desc desc = {
        .grid = s.grid, .slots_per_cell = 9, .out_loads = test_view(env, NULL, 64, 4)};
    assert_ok(env, gpuprim_grid_export(env->gp, &desc));
    assert_view_equal(env, desc.out_loads, (uint32_t[64]){[0] = 3, [1 * 4 + 3] = 1}, 64, 4);
    assert_int_equal(expect_radius(env, &s, &(search){.radius = 0}), 3 * 3 + 1);
    structure_destroy(env, &s);
}

static void has_only_whole_cells_where_it_wraps(void **state) {
    test_env *env = *state;
    structure_desc desc = {
        .points = test_uniform_cloud(env, 4000, 3),
        .cells = {.bounds_max = {1.09f, 1, 1.09f}, .cell_size = 0.1f, .periodic = {true, true}}};
    structure s = structure_build(env, &desc);
    assert_memory_equal(layout_of(env, &s)->last_cell, ((int32_t[]){9, 9, 10}), 12);
    structure_destroy(env, &s);

    desc.cells = cube(1, 0);
    s = structure_build(env, &desc);
    assert_memory_equal(layout_of(env, &s)->last_cell, ((int32_t[]){9, 9, 9}), 12);
    structure_destroy(env, &s);
}

/* ---- Random grids ---- */

/* From less than one cell along an axis to dozens, seldom a whole number, at any scale. */
static gpuprim_grid_build_desc random_cells(rng *r, uint32_t dimensions, bool on_lattice) {
    const float unit = on_lattice ? 1 : powf(10, 12 * rng_unit(r) - 6);
    gpuprim_grid_build_desc cells = {0};
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        const float length =
            on_lattice ? (float)(1 + rng_below(r, 8)) : 0.5f * powf(40, rng_unit(r));
        cells.bounds_min[axis] = unit * (float)rng_below(r, 3) * (rng_below(r, 2) ? 100.0f : -1.5f);
        cells.bounds_max[axis] = cells.bounds_min[axis] + unit * length;
        cells.periodic[axis] = rng_below(r, 4) != 0;
    }
    cells.periodic[rng_below(r, dimensions)] = true;
    if (rng_below(r, 3) == 0) {
        cells.points_per_cell = rng_below(r, 2) ? 4 : 0.1f;
    } else {
        cells.cell_size = unit;
    }
    return cells;
}

/* Over the bounds. One coordinate in four lies a few periods away, on axes that do not wrap too. */
static cloud random_cloud(test_env *env, const gpuprim_grid_build_desc *cells, uint32_t count,
                          uint32_t dimensions, void (*shape)(cloud, rng *)) {
    cloud c = test_cloud(env, count, dimensions);
    shape(c, &env->rng);
    for (uint32_t i = 0; i < count * dimensions; i++) {
        const uint32_t axis = i % dimensions;
        float *x = &c.points[i / dimensions].at[axis];
        *x += rng_below(&env->rng, 4) == 0 ? (float)rng_below(&env->rng, 7) - 3 : 0;
        *x = cells->bounds_min[axis] + *x * (cells->bounds_max[axis] - cells->bounds_min[axis]);
    }
    if (count > 9) {
        c.points[9].at[0] = count % 2 ? NAN : INFINITY;
    }
    return c;
}

typedef struct trial {
    structure grid;
    cloud queries;
    float radius; /* from a hundredth of the period to several */
} trial;

static trial random_trial(test_env *env, uint32_t round, uint32_t dimensions, uint32_t queries) {
    static void (*const shapes[])(cloud, rng *) = {cloud_on_lattice, cloud_uniform,
                                                   cloud_clustered};
    rng *r = &env->rng;
    structure_desc desc = {.cells = random_cells(r, dimensions, round % 3 == 0),
                           .place.spare = round % 7 == 6 ? 50 : 0,
                           .max_cells = 10000};
    const uint32_t count = rng_below(r, 4u << rng_below(r, 9));
    desc.points = random_cloud(env, &desc.cells, count, dimensions, shapes[round % 3]);
    const float length = desc.cells.bounds_max[0] - desc.cells.bounds_min[0];
    return (trial){structure_build(env, &desc),
                   random_cloud(env, &desc.cells, queries, dimensions, shapes[round % 2]),
                   length * (round % 6 ? 4 * powf(400, -rng_unit(r)) : (float)rng_below(r, 6) / 8)};
}

/* The reference meets each point once, and so must an answer that equals its own. */
static void agrees_on_random_grids(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 150 * env->effort; round++) {
        trial t = random_trial(env, round, 3, 60);
        const search q = {.queries = t.queries, .k = 8, .radius = round % 2 ? t.radius : 0};
        expect_sorted_points(env, &t.grid);
        expect_knn(env, &t.grid, &q);
        expect_knn(env, &t.grid, &(search){.k = round % 2 ? 8 : 68, .skip_self = true});
        expect_knn_grid(env, &t.grid, &q);
        expect_radius(env, &t.grid, &(search){.queries = t.queries, .radius = t.radius});
        expect_radius(env, &t.grid, &(search){.queries = t.queries, .radius = INFINITY});
        expect_clusters(env, &t.grid, &(search){.radius = t.radius / 4});
        structure_destroy(env, &t.grid);
        test_release(env);
    }
}

static void wraps_a_line_and_a_plane(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 30 * env->effort; round++) {
        trial t = random_trial(env, round, 1 + round % 2, 0);
        expect_sorted_points(env, &t.grid);
        expect_knn(env, &t.grid, &(search){.k = 8});
        expect_clusters(env, &t.grid, &(search){.radius = t.radius / 40});
        structure_destroy(env, &t.grid);
        test_release(env);
    }
}

/* The queries are enough to be reordered. Even those at the seam must visit only nearby cells. */
static void spends_little_on_each_of_many_queries(void **state) {
    test_env *env = *state;
    const structure_desc desc = {.points = test_uniform_cloud(env, 20000, 3), .cells = cube(1, 0)};
    structure s = structure_build(env, &desc);
    expect_knn(env, &s,
               &(search){.queries = random_cloud(env, &desc.cells, env->software ? 5001 : 70001, 3,
                                                 cloud_uniform),
                         .k = 8,
                         .work_budget = 400,
                         .check_every = 3});
    structure_destroy(env, &s);
}

/* ---- The module ---- */

enum {
    K = 4,
    QUERIES = 32
};

typedef struct answer {
    uint32_t nearest[K];
    uint32_t within;
    uint32_t delta_bits; /* the sum of each coordinate's, as uints */
    uint32_t sound;
} answer;

/* This shader has no code for periodic space: the module must do all the wrapping. */
static const char answer_source[] =
    "layout(local_size_x = 32) in;\n"
    "layout(std430, binding = 0) readonly buffer Queries { float radius; float at[]; };\n"
    "struct Answer { uint nearest[4]; uint within; uint delta_bits; bool sound; };\n"
    "layout(std430, binding = 1) writeonly buffer Answers { Answer answers[]; };\n"
    "void main() {\n"
    "    uint i = gpuprim_item();\n"
    "    vec3 p = vec3(at[3u * i], at[3u * i + 1u], at[3u * i + 2u]);\n"
    "    g_nearest found = g_find_nearest(p, 4u, g_UNLIMITED, g_NONE);\n"
    "    Answer a = Answer(found.index, 0u, 0u, found.complete);\n"
    "    g_walk walk = g_walk_radius(p, radius);\n"
    "    g_for_each(walk, n) {\n"
    "        uvec3 bits = floatBitsToUint(n.delta) * uvec3(notEqual(n.delta, vec3(0.0)));\n"
    "        a.delta_bits += bits.x + 3u * bits.y + 5u * bits.z;\n"
    "        uint cell = g_cell(n.distance2 == 0.0 ? p : g_point(n.slot));\n"
    "        a.sound = a.sound && g_cell_start(cell) <= n.slot && n.slot < g_cell_start(cell + "
    "1u);\n"
    "    }\n"
    "    a.within = walk.count;\n"
    "    a.sound = a.sound && g_walk_complete(walk);\n"
    "    answers[i] = a;\n"
    "}\n";

static uint32_t delta_bits(point delta) {
    uint32_t sum = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const union {
            float value;
            uint32_t bits;
        } x = {delta.at[axis]};
        sum += x.value != 0 ? (2 * axis + 1) * x.bits : 0;
    }
    return sum;
}

/* By brute force, with no sweep. */
static void expect_walk(const trial *t, point query, const answer *got) {
    const sweep *reference = &t->grid.reference;
    const space *where = &reference->space;
    answer expected = {0};
    for (uint32_t i = 0; i < reference->source.count && point_is_finite(query); i++) {
        const point p = reference->source.points[i];
        const point delta = space_delta(where, space_wrap(where, query), space_wrap(where, p));
        if (point_is_finite(p) && point_distance2(delta, (point){0}) <= t->radius * t->radius) {
            expected.within++;
            expected.delta_bits += delta_bits(delta);
        }
    }
    assert_int_equal(got->within, expected.within);
    assert_int_equal(got->delta_bits, expected.delta_bits);
}

static const answer *expect_answers(test_env *env, const gpuprim_kernel *kernel, const trial *t) {
    struct {
        float radius;
        point at[QUERIES];
    } input = {.radius = t->radius};
    for (uint32_t i = 0; i < t->queries.count; i++) {
        input.at[i] = t->queries.points[i];
    }
    const gpuprim_view out = test_view(env, NULL, QUERIES, sizeof(answer));
    const gpuprim_pass pass = {.kernel = kernel,
                               .bindings = {{.view = test_view(env, &input, 1, sizeof input)},
                                            {.view = out},
                                            {.view.buffer = info_of(env, &t->grid).buffer}},
                               .count.max = QUERIES};
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    const answer *answers = test_read(env, out, QUERIES, sizeof(answer));
    for (uint32_t i = 0; i < QUERIES; i++) {
        assert_true(answers[i].sound);
        assert_true(sweep_is_nearest(&t->grid.reference,
                                     (sweep_query){input.at[i], INFINITY, GPUPRIM_NONE}, K,
                                     answers[i].nearest, NULL));
        expect_walk(t, input.at[i], &answers[i]);
    }
    return answers;
}

static void wraps_in_a_hosts_shader(void **state) {
    test_env *env = *state;
    const gpuprim_glsl_desc module = {
        .module = GPUPRIM_MODULE_GRID, .prefix = "g", .binding = 2, .max_k = K};
    gpuprim_kernel *kernel;
    const gpuprim_kernel_desc desc = {
        .source = answer_source, .modules = &module, .module_count = 1};
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));

    trial t = {structure_build(env, &(structure_desc){.points = {&(point){{3.9f, 2, 2}}, 1, 3},
                                                      .cells = cube(4, 1)}),
               {&(point){{0.1f, 2, 2}}, 1, 3},
               0.3f};
    const point back = {{(3.9f - 0.1f) - 4}}; /* -0.2 */
    assert_int_equal(expect_answers(env, kernel, &t)->delta_bits, delta_bits(back));
    structure_destroy(env, &t.grid);
    for (uint32_t round = 0; round < 60 * env->effort; round++) {
        t = random_trial(env, round, 3, QUERIES);
        expect_answers(env, kernel, &t);
        structure_destroy(env, &t.grid);
        test_release(env);
    }
    gpuprim_kernel_destroy(env->gp, kernel);
}

/* ---- Calls ---- */

/* A query that is prepared once works after periodic and plain builds, and follows the latest. */
static void changes_between_builds_in_steady_state(void **state) {
    test_env fresh = *(test_env *)*state;
    test_env *env = &fresh;
    env->gp = test_context(*state, &env->desc);
    const cloud c = {(point[]){{{0.25f, 1, 1}}, {{3.75f, 1, 1}}, {{2.5f, 1, 1}}}, 3, 3};
    structure s = structure_build(env, &(structure_desc){.points = c, .max_cells = 64});
    gpuprim_grid_build_desc builds[] = {{0}, cube(4, 1), {0}};
    for (size_t i = 0; i < LENGTH(builds); i++) {
        builds[i].grid = s.grid;
        builds[i].points = test_cloud_view(env, c, (placement){0});
        builds[i].count.max = c.count;
    }
    const gpuprim_query_knn_desc knn = {.grid = s.grid,
                                        .queries_are_points = true,
                                        .skip_self = true,
                                        .k = 1,
                                        .out_indices = test_view(env, NULL, 3, 4)};
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_grid_build(env->gp, &builds[1]));
    assert_ok(env, gpuprim_query_knn(env->gp, &knn));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));

    const uint32_t nearest[][3] = {{2, 2, 1}, {1, 0, 1}, {2, 2, 1}};
    for (size_t i = 0; i < LENGTH(builds); i++) {
        test_steady_state(env, true);
        assert_ok(env, gpuprim_grid_build(env->gp, &builds[i]));
        assert_ok(env, gpuprim_query_knn(env->gp, &knn));
        test_steady_state(env, false);
        assert_view_equal(env, knn.out_indices, nearest[i], 3, 4);
    }
    structure_destroy(env, &s);
}

static void expect_refusal(test_env *env, gpuprim_grid_desc kind, gpuprim_grid_build_desc build,
                           gpuprim_status status, const char *message) {
    assert_ok(env, gpuprim_grid_create(env->gp, &kind, &build.grid));
    assert_error(env, status, message, gpuprim_grid_build(env->gp, &build));
    gpuprim_grid_destroy(env->gp, build.grid);
}

static void refuses_what_cannot_wrap(void **state) {
    test_env *env = *state;
    const gpuprim_grid_desc dense = {0};
    gpuprim_grid_build_desc build = cube(4, 1);
    expect_refusal(env, (gpuprim_grid_desc){.hashed = true}, build, GPUPRIM_ERROR_VALUE,
                   "periodic[0] is set, but a hashed grid");
    expect_refusal(env, (gpuprim_grid_desc){.dimensions = 2}, build, GPUPRIM_ERROR_VALUE,
                   "periodic[2] is set, but the grid's dimensions are 2");
    expect_refusal(env, dense, cube(0, 1), GPUPRIM_ERROR_MISSING, "no bounds_min");
    expect_refusal(env, dense, cube(1e-35f, 0), GPUPRIM_ERROR_VALUE, "a period of 1e-35");
    expect_refusal(env, dense, cube(INFINITY, 1), GPUPRIM_ERROR_VALUE, "bounds_max[0] is inf");
    build.bounds_min[1] = 4;
    expect_refusal(env, dense, build, GPUPRIM_ERROR_VALUE,
                   "periodic[1] is set, but its bounds make a period of 0");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_point_across_the_seam),
        cmocka_unit_test(puts_every_image_in_a_cell_that_exists),
        cmocka_unit_test(has_only_whole_cells_where_it_wraps),
        cmocka_unit_test(agrees_on_random_grids),
        cmocka_unit_test(wraps_a_line_and_a_plane),
        cmocka_unit_test(spends_little_on_each_of_many_queries),
        cmocka_unit_test(wraps_in_a_hosts_shader),
        cmocka_unit_test(changes_between_builds_in_steady_state),
        cmocka_unit_test(refuses_what_cannot_wrap),
    };
    return test_main_once(argc, argv, tests, LENGTH(tests));
}
