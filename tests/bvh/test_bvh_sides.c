/* The side of a point in meshes as artists make them, against the generalised winding number
 * (Jacobson, Kavan and Sorkine-Hornung 2013), which casts no ray. */
#include "query_fixture.h"

#include <string.h>

/* ---- Meshes ---- */

static mesh soup_of(test_env *env, const mesh *m) {
    const mesh soup = test_soup(env, NULL, m->triangle_count);
    for (uint32_t i = 0; i < 3 * m->triangle_count; i++) {
        memcpy(soup.positions + 3 * (size_t)i, mesh_corner(m, i / 3, i % 3), sizeof(float[3]));
    }
    return soup;
}

/* The mesh, and then a copy that is scaled, and moved along each axis. */
static mesh with_copy(test_env *env, const mesh *m, float scale, float shift) {
    const mesh one = soup_of(env, m), both = test_soup(env, NULL, 2 * m->triangle_count);
    const size_t floats = 9 * (size_t)m->triangle_count;
    for (size_t i = 0; i < floats; i++) {
        both.positions[i] = one.positions[i];
        both.positions[floats + i] = one.positions[i] * scale + shift;
    }
    return both;
}

/* ---- The reference ---- */

typedef struct sample {
    float *points;
    double *windings;
    uint32_t count;
} sample;

/* The solid angle of each triangle is Van Oosterom and Strackee's. */
static double winding_number(const mesh *m, vector point) {
    double half_angles = 0;
    for (uint32_t triangle = 0; triangle < m->triangle_count; triangle++) {
        const vector a = minus(widen(mesh_corner(m, triangle, 0)), point);
        const vector b = minus(widen(mesh_corner(m, triangle, 1)), point);
        const vector c = minus(widen(mesh_corner(m, triangle, 2)), point);
        const double la = length(a), lb = length(b), lc = length(c);
        const double y = dot(a, cross(b, c));
        const double x = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb;
        half_angles += fabs(y) < 0.01 * x ? y / x : atan2(y, x);
    }
    return half_angles / (2 * acos(-1));
}

static sample sample_around(test_env *env, const mesh *m, uint32_t count) {
    count *= env->effort;
    const sample s = {test_array(env, count, sizeof(float[3])),
                      test_array(env, count, sizeof(double)), count};
    box all;
    mesh_bounds(m, all.low, all.high);
    points_in_box(&all, &env->rng, s.points, count);
    for (size_t i = 0; i < count; i++) {
        s.windings[i] = winding_number(m, widen(s.points + 3 * i));
    }
    return s;
}

/* Counts the wrong signs of the signed distances, where the winding number leaves no doubt. */
static uint32_t wrong_sides(test_env *env, const mesh *m, sample s) {
    subject built = {0};
    subject_set_mesh(env, &built, m, false);
    const gpuprim_query_closest_desc desc = {
        .bvh = built.bvh,
        .queries = test_view(env, s.points, s.count, sizeof(float[3])),
        .count.max = s.count,
        .max_distance = 1e-3f,
        .out_signed_distances = test_view(env, NULL, s.count, 4)};
    assert_ok(env, gpuprim_query_closest(env->gp, &desc));
    const float *distances = test_read(env, desc.out_signed_distances, s.count, 4);
    subject_destroy(env, &built);
    uint32_t clear = 0, wrong = 0;
    for (uint32_t i = 0; i < s.count; i++) {
        const bool is_clear = fabs(fabs(s.windings[i]) - 0.5) >= 0.3;
        clear += is_clear;
        wrong += is_clear && (distances[i] < 0) != (fabs(s.windings[i]) > 0.5);
    }
    print_message("%u of %u clear points are on the wrong side\n", wrong, clear);
    assert_true(clear > s.count / 2);
    return wrong;
}

/* ---- Closed meshes ---- */

static void closed_parts_that_are_wound_alike_make_their_union(void **state) {
    test_env *env = *state;
    const mesh one = test_cube(env, 1);
    const mesh meshes[] = {with_copy(env, &one, 1, 0.25f), with_copy(env, &one, 0.6f, 0.1f),
                           with_copy(env, &one, 1, 0)};
    for (size_t i = 0; i < sizeof meshes / sizeof *meshes; i++) {
        const sample s = sample_around(env, &meshes[i], 4000);
        assert_int_equal(wrong_sides(env, &meshes[i], s), 0);
        for (uint32_t triangle = 0; triangle < meshes[i].triangle_count; triangle++) {
            test_flip(&meshes[i], triangle);
        }
        assert_int_equal(wrong_sides(env, &meshes[i], s), 0);
    }
}

/* A negative scale winds the copy the other way. */
static void a_part_that_is_wound_the_other_way_is_a_hollow(void **state) {
    test_env *env = *state;
    const mesh one = test_cube(env, 2), hollow = with_copy(env, &one, -0.6f, 0.1f);
    assert_true(fabs(winding_number(&hollow, (vector){0.1, 0.11, 0.12})) < 0.01);
    assert_int_equal(wrong_sides(env, &hollow, sample_around(env, &hollow, 4000)), 0);
}

static void spot_as_it_is_and_with_half_of_its_faces_flipped(void **state) {
    test_env *env = *state;
    const mesh loaded = test_data_mesh(env, "spot.obj"), spot = soup_of(env, &loaded);
    const sample s = sample_around(env, &spot, 6000);
    assert_int_equal(wrong_sides(env, &spot, s), 0);
    for (uint32_t triangle = 0; triangle < spot.triangle_count; triangle++) {
        if (rng_below(&env->rng, 2)) {
            test_flip(&spot, triangle);
        }
    }
    assert_in_range(wrong_sides(env, &spot, s), 0, s.count / 2000);
}

static void spot_overlapping_a_copy_of_itself(void **state) {
    test_env *env = *state;
    const mesh spot = test_data_mesh(env, "spot.obj"), both = with_copy(env, &spot, 1, 0.2f);
    assert_int_equal(wrong_sides(env, &both, sample_around(env, &both, 4000)), 0);
}

/* ---- Open ones ---- */

/* The hole faces along each axis in turn. */
static void a_ball_that_lacks_a_triangle(void **state) {
    test_env *env = *state;
    for (uint32_t face = 0; face < 6; face++) {
        mesh ball = test_cube(env, 8);
        for (size_t i = 0; i < ball.vertex_count; i++) {
            narrow(unit(widen(ball.positions + 3 * i)), ball.positions + 3 * i);
        }
        const size_t hole = 12 * (8 * 4 + 4) + 2 * (size_t)face, last = --ball.triangle_count;
        memcpy(ball.positions + 9 * hole, ball.positions + 9 * last, sizeof(float[9]));
        assert_int_equal(wrong_sides(env, &ball, sample_around(env, &ball, 3000)), 0);
    }
}

static void turn(float *points, size_t count, double angle) {
    for (float *p = points; p < points + 3 * count; p += 3) {
        const vector v = widen(p);
        narrow(
            (vector){v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle), v.z},
            p);
    }
}

/* Its holes face down, then along +x, and then between two axes. The points turn with it. */
static void the_bunny_in_three_orientations(void **state) {
    test_env *env = *state;
    const mesh loaded = test_data_mesh(env, "stanford-bunny.obj"), bunny = soup_of(env, &loaded);
    const sample s = sample_around(env, &bunny, 2100);
    const double angles[] = {0, acos(0), 0.7};
    for (size_t i = 0; i < 3; i++) {
        turn(bunny.positions, bunny.vertex_count, angles[i]);
        turn(s.points, s.count, angles[i]);
        assert_in_range(wrong_sides(env, &bunny, s), 0, s.count / 2000);
    }
}

/* It slopes, so that points in its bounds lie on both sides, mostly beyond max_distance. */
static void an_open_sheet_has_no_inside(void **state) {
    test_env *env = *state;
    const mesh sheet = test_soup(env, (float[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, 1);
    const sample s = sample_around(env, &sheet, 2000);
    memset(s.windings, 0, s.count * sizeof *s.windings);
    assert_int_equal(wrong_sides(env, &sheet, s), 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closed_parts_that_are_wound_alike_make_their_union),
        cmocka_unit_test(a_part_that_is_wound_the_other_way_is_a_hollow),
        cmocka_unit_test(spot_as_it_is_and_with_half_of_its_faces_flipped),
        cmocka_unit_test(spot_overlapping_a_copy_of_itself),
        cmocka_unit_test(a_ball_that_lacks_a_triangle),
        cmocka_unit_test(the_bunny_in_three_orientations),
        cmocka_unit_test(an_open_sheet_has_no_inside),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
