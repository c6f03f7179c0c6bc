/* Tiny objects in a vast scene must get a good tree, though their triangles come in random order.
 * A work budget shows that: in a tree that kept the input's order, a query examines most of them.
 */
#include "query_fixture.h"

#include <string.h>

enum {
    SPECKS_A_SIDE = 24,
    SPECKS = SPECKS_A_SIDE * SPECKS_A_SIDE * SPECKS_A_SIDE,
    QUERIES = 200,
    BUDGET = 640
};

static mesh balls_in_dust(test_env *env, float side, const ball *balls, uint32_t count,
                          uint32_t rings) {
    return mesh_balls_in_dust(&(dusty_scene){side, SPECKS_A_SIDE, balls, count, rings}, &env->rng);
}

/* Asks for the closest points to points on the balls, whose triangles follow the specks. */
static void check_budget(test_env *env, const subject *s) {
    const uint32_t in_balls = s->scene.mesh.triangle_count - SPECKS;
    float *points = test_array(env, QUERIES, sizeof(float[3]));
    for (size_t i = 0; i < QUERIES; i++) {
        scene_point_on(&s->scene, SPECKS + rng_below(&env->rng, in_balls), &env->rng,
                       points + 3 * i);
    }
    const gpuprim_hit *hits = find_closest(env, s, points, QUERIES, BUDGET);
    for (size_t i = 0; i < QUERIES; i++) {
        assert_null(scene_check_closest(&s->scene, points + 3 * i, 1e19f, &hits[i], NULL));
    }
}

/* Checks that the tree holds each item once, and gives them in the tree's order. */
static overlaps list_items(test_env *env, const subject *s) {
    return check_overlaps(env, s, &s->scene.bounds, 1);
}

/* Frees the mesh. */
static void check_scene(test_env *env, mesh m) {
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    check_budget(env, &s);
    subject_destroy(env, &s);
    mesh_free(&m);
}

static void a_ball_far_from_the_origin(void **state) {
    test_env *env = *state;
    const ball far = {{13711.3f, -7290.6f, 21377.9f}, 0.5f};
    check_scene(env, balls_in_dust(env, 1e5f, &far, 1, 70));
}

static void a_ball_at_any_scale_near_the_origin(void **state) {
    test_env *env = *state;
    for (int exponent = -3; exponent >= -13; exponent -= 5) {
        const float size = powf(10, (float)exponent);
        const ball near = {{0.3f * size, -2 * size, 0.1f * size}, size};
        check_scene(env, balls_in_dust(env, 1e6f, &near, 1, 60));
    }
}

/* Each ball is a hundredth of the size of the one before, and as much nearer to the origin. */
static void balls_of_many_scales_at_once(void **state) {
    test_env *env = *state;
    ball balls[5];
    for (int i = 0; i < 5; i++) {
        const float size = powf(10, (float)(-2 * i));
        balls[i] = (ball){{3 * size, 2 * size, -4 * size}, size};
    }
    check_scene(env, balls_in_dust(env, 1e6f, balls, 5, 45));
}

static void many_balls_among_strays(void **state) {
    test_env *env = *state;
    ball balls[6];
    for (int i = 0; i < 6; i++) {
        balls[i].radius = 2;
        points_in_box(&(box){{-1e5f, -1e5f, -1e5f}, {1e5f, 1e5f, 1e5f}}, &env->rng, balls[i].centre,
                      1);
    }
    const mesh m = balls_in_dust(env, 1e6f, balls, 6, 55);
    for (size_t i = 0; i < 5 * 9; i++) {
        m.positions[i] *= 1e9f;
    }
    check_scene(env, m);
}

/* The triangles that share a key are too many to be sorted as one piece. */
static void a_ball_of_very_many_triangles(void **state) {
    test_env *env = *state;
    const ball near = {{0.02f, 0.03f, 0.04f}, 1e-3f};
    check_scene(env, balls_in_dust(env, 1e6f, &near, 1, 132));
}

/* The first ball is a pile of triangles at one point, in the midst of the second. */
static void both_paths_give_one_order_with_every_item(void **state) {
    test_env *env = *state;
    const ball balls[] = {
        {{1, 2, 3}, 0}, {{1, 2, 3}, 1e-3f}, {{9e4f, 5e4f, 2e4f}, 0}, {{-2e4f, 1e4f, 3e4f}, 1}};
    mesh m = balls_in_dust(env, 1e6f, balls, 4, 25);
    overlaps lists[2];
    for (size_t i = 0; i < 2; i++) {
        gpuprim_context_desc desc = env->desc;
        desc.portable = i == 1;
        test_env path = *env;
        path.gp = test_context(env, &desc);
        subject s = {0};
        subject_set_mesh(&path, &s, &m, false);
        lists[i] = list_items(&path, &s);
        subject_destroy(&path, &s);
    }
    assert_int_equal(lists[0].total, lists[1].total);
    assert_memory_equal(lists[0].indices, lists[1].indices, lists[0].total * sizeof(uint32_t));
    mesh_free(&m);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_ball_far_from_the_origin),
                                       cmocka_unit_test(a_ball_at_any_scale_near_the_origin),
                                       cmocka_unit_test(balls_of_many_scales_at_once),
                                       cmocka_unit_test(many_balls_among_strays),
                                       cmocka_unit_test(a_ball_of_very_many_triangles),
                                       cmocka_unit_test(both_paths_give_one_order_with_every_item)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
