/* Inside and outside, for queries whose rays run through edges and vertices. */
#include "query_fixture.h"

enum {
    SQUARES = 4, /* along a cube's edge */
    CUBE_TRIANGLES = 12 * SQUARES * SQUARES
};

/* All points with coordinates from -steps to steps, times the spacing. */
static float *lattice(test_env *env, uint32_t steps, float spacing, uint32_t *out_count) {
    const uint32_t side = 2 * steps + 1;
    *out_count = side * side * side;
    float *points = test_array(env, *out_count, sizeof(float[3]));
    for (uint32_t i = 0; i < 3 * *out_count; i++) {
        const uint32_t place[3] = {i / 3 % side, i / 3 / side % side, i / 3 / side / side};
        points[i] = spacing * ((float)place[i % 3] - (float)steps);
    }
    return points;
}

static const uint32_t *find_sides(test_env *env, const mesh *m, const float *points,
                                  uint32_t count) {
    subject s = {0};
    subject_set_mesh(env, &s, m, false);
    const uint32_t *flags = check_inside(env, &s, points, count);
    subject_destroy(env, &s);
    return flags;
}

/* Many of the rays also run within a face. The inner cube is wound inwards. */
static void a_lattice_in_a_hollow_cube(void **state) {
    test_env *env = *state;
    const mesh m = test_soup(env, NULL, 2 * CUBE_TRIANGLES);
    const mesh cube = test_cube(env, SQUARES);
    for (size_t i = 0; i < (size_t)9 * CUBE_TRIANGLES; i++) {
        m.positions[i] = 8 * cube.positions[i];
        m.positions[(size_t)9 * CUBE_TRIANGLES + i] = -4 * cube.positions[i];
    }
    uint32_t count;
    const float *points = lattice(env, 10, 0.5f, &count);
    const uint32_t *flags = find_sides(env, &m, points, count);
    for (size_t i = 0; i < count; i++) {
        const float *p = points + 3 * i;
        const float reach = fmaxf(fabsf(p[0]), fmaxf(fabsf(p[1]), fabsf(p[2])));
        if (reach != 2 && reach != 4) {
            assert_int_equal(flags[i], reach > 2 && reach < 4);
        }
    }
}

/* The reference casts a ray in a generic direction. Returns the number of points inside. */
static uint32_t check_closed(test_env *env, const mesh *m, const float *points, uint32_t count) {
    const uint32_t *flags = find_sides(env, m, points, count);
    scene s = scene_of_mesh(m);
    uint32_t inside = 0;
    uint32_t unsure = 0;
    for (size_t i = 0; i < count; i++) {
        const scene_side side = scene_side_of(&s, points + 3 * i, (float[]){0.31f, 0.577f, -0.83f});
        assert_true(side == SCENE_UNSURE || flags[i] == (side == SCENE_INSIDE));
        inside += side == SCENE_INSIDE;
        unsure += side == SCENE_UNSURE;
    }
    scene_free(&s);
    assert_in_range(unsure, 0, count / 10);
    return inside;
}

/* The ball's vertices are rounded to the lattice, and its faces are wound at random. */
static void a_lattice_in_a_ball(void **state) {
    test_env *env = *state;
    const mesh m = test_cube(env, SQUARES);
    for (uint32_t i = 0; i < CUBE_TRIANGLES; i++) {
        test_flip(&m, rng_below(&env->rng, CUBE_TRIANGLES));
    }
    for (size_t v = 0; v < m.vertex_count; v++) {
        const vector p = scaled(9, unit(widen(m.positions + 3 * v)));
        narrow((vector){round(p.x), round(p.y), round(p.z)}, m.positions + 3 * v);
    }
    uint32_t count;
    const float *points = lattice(env, 10, 1, &count);
    assert_in_range(check_closed(env, &m, points, count), 2000, 3500);
}

/* Each query is exactly in line with a vertex, or within rounding of an edge. */
static void check_in_line_with_vertices(test_env *env, const mesh *m) {
    const uint32_t count = 3000;
    box all;
    mesh_bounds(m, all.low, all.high);
    float *points = test_array(env, count, sizeof(float[3]));
    points_in_box(&all, &env->rng, points, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t triangle = rng_below(&env->rng, m->triangle_count);
        const float *from = mesh_corner(m, triangle, i % 3);
        const float *to = mesh_corner(m, triangle, (i + i % 2) % 3);
        points[3 * i + 1] = (from[1] + to[1]) / 2;
        points[3 * i + 2] = (from[2] + to[2]) / 2;
    }
    assert_in_range(check_closed(env, m, points, count), count / 10, count - count / 10);
}

static void in_line_with_the_vertices_of_a_ring(void **state) {
    const mesh m = test_torus(*state, 40, 20);
    check_in_line_with_vertices(*state, &m);
}

static void in_line_with_the_vertices_of_spot(void **state) {
    const mesh m = test_data_mesh(*state, "spot.obj");
    check_in_line_with_vertices(*state, &m);
}

/* The mesh is a box that reaches far down the x axis. */
static void senseless_queries_are_outside(void **state) {
    test_env *env = *state;
    const mesh m = test_cube(env, 1);
    for (size_t i = 0; i < m.vertex_count; i++) {
        m.positions[3 * i] = m.positions[3 * i] < 0 ? -3e18f : 1;
    }
    const float points[] = {0, 0, 0,    NAN,       0, 0, 0,      NAN, 0,
                            0, 0, -NAN, -INFINITY, 0, 0, -2e18f, 0,   0};
    const uint32_t expected[6] = {1};
    assert_memory_equal(find_sides(env, &m, points, 6), expected, sizeof expected);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lattice_in_a_hollow_cube),
        cmocka_unit_test(a_lattice_in_a_ball),
        cmocka_unit_test(in_line_with_the_vertices_of_a_ring),
        cmocka_unit_test(in_line_with_the_vertices_of_spot),
        cmocka_unit_test(senseless_queries_are_outside),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
