/* Scenes that strain a node's boxes of single bytes, or the cursor's stack. Each is validated and
 * queried after a default build, and after a thorough one. */
#include "walk_fixture.h"

#include <float.h>

enum {
    QUERIES = 128,
    ITEMS = 300,
    STACK = 24 /* the entries of a cursor's stack */
};

/* ---- Queries ---- */

/* Half of these run along an axis, and half in a plane of two. Each goes through a corner of an
 * item's box, which for some lies behind the origin. Their zeros have either sign. */
static gpuprim_ray *rays_along_axes(test_env *env, const subject *s) {
    const float limits[][2] = {
        {0, INFINITY}, {-INFINITY, INFINITY}, {-INFINITY, 0}, {-3, -0.25f}, {-1, 1}};
    gpuprim_ray *rays = test_array(env, QUERIES, sizeof *rays);
    for (uint32_t i = 0; i < QUERIES; i++) {
        const box *b = &s->items.inner[rng_below(&env->rng, s->items.count)];
        const uint32_t main_axis = rng_below(&env->rng, 3);
        const float size = b->high[main_axis] - b->low[main_axis];
        const float reach = size > 1e-30f && size < 1e15f ? size : 1;
        const float t = (float)rng_below(&env->rng, 5) - 2;
        for (uint32_t axis = 0; axis < 3; axis++) {
            const float corner = rng_below(&env->rng, 2) ? b->low[axis] : b->high[axis];
            const bool moves = axis == main_axis || (i % 2 && axis == (main_axis + 1) % 3);
            rays[i].direction[axis] =
                (moves ? reach : 0) * (rng_below(&env->rng, 2) ? 1.0f : -1.0f);
            rays[i].origin[axis] =
                (fabsf(corner) < 1e17f ? corner : 0) - t * rays[i].direction[axis];
        }
        rays[i].t_min = limits[i % 5][0];
        rays[i].t_max = limits[i % 5][1];
    }
    return rays;
}

/* Points at the items' corners, which a box that is rounded inwards would miss. */
static box *corners_of_items(test_env *env, const subject *s) {
    box *points = test_array(env, QUERIES, sizeof *points);
    for (uint32_t i = 0; i < QUERIES; i++) {
        const box *b = &s->items.inner[rng_below(&env->rng, s->items.count)];
        for (size_t axis = 0; axis < 3; axis++) {
            points[i].low[axis] = points[i].high[axis] =
                i >> axis & 1 ? b->high[axis] : b->low[axis];
        }
    }
    return points;
}

static void check_exact_queries(test_env *env, const subject *s) {
    const box *corners = corners_of_items(env, s);
    const gpuprim_ray *rays = rays_along_axes(env, s);
    check_overlaps(env, s, corners, QUERIES);
    check_overlaps(env, s, NULL, s->items.count);
    check_box_walks(env, s, corners, QUERIES);
    check_ray_walks(env, s, rays, QUERIES);
    if (s->scene.runs) {
        check_rays(env, s, rays, QUERIES);
    }
}

static void check_mesh(test_env *env, const mesh *m) {
    for (int thorough = 0; thorough < 2; thorough++) {
        subject s = {.thorough = thorough};
        subject_set_mesh(env, &s, m, false);
        subject_validate(env, &s);
        check_exact_queries(env, &s);
        assert_true(check_every_query(env, &s, QUERIES) > QUERIES / 8);
        check_ray_walks(env, &s, subject_rays(env, &s, QUERIES), QUERIES);
        subject_destroy(env, &s);
    }
}

/* The boxes also replace ordinary ones in a refit, which mixes them within every node. */
static void check_boxes(test_env *env, const box *boxes) {
    box ordinary[ITEMS];
    random_cubes(&env->rng, ordinary, ITEMS);
    for (int round = 0; round < 3; round++) {
        subject s = {.thorough = round == 1};
        const bool refit = round == 2;
        if (refit) {
            subject_set_boxes(env, &s, ordinary, ITEMS, false);
        }
        subject_set_boxes(env, &s, boxes, ITEMS, refit);
        subject_validate(env, &s);
        check_exact_queries(env, &s);
        subject_destroy(env, &s);
    }
}

static box *some_cubes(test_env *env) {
    box *boxes = test_array(env, ITEMS, sizeof *boxes);
    random_cubes(&env->rng, boxes, ITEMS);
    return boxes;
}

/* ---- Boxes ---- */

/* On the flat axes all boxes share one coordinate, so whole nodes are flat. */
static void boxes_may_be_flat(void **state) {
    test_env *env = *state;
    const float places[] = {0, 1, -1e-35f, 1e6f};
    for (uint32_t flat_axes = 1; flat_axes < 8; flat_axes++) {
        box *boxes = some_cubes(env);
        for (uint32_t i = 0; i < 3 * ITEMS; i++) {
            if (flat_axes >> i % 3 & 1) {
                boxes[i / 3].low[i % 3] = boxes[i / 3].high[i % 3] = places[flat_axes % 4];
            }
        }
        check_boxes(env, boxes);
    }
}

static void most_or_all_boxes_may_be_empty(void **state) {
    test_env *env = *state;
    const uint32_t kept[] = {ITEMS / 2, 10, 1, 0};
    box *boxes = some_cubes(env);
    for (size_t round = 0; round < sizeof kept / sizeof *kept; round++) {
        for (uint32_t i = kept[round]; i < ITEMS; i++) {
            boxes[i].low[i % 3] = i % 2 ? NAN : 5;
        }
        check_boxes(env, boxes);
    }
}

/* A few sides, and then many, lie on or beyond the limit of the nodes that are bounded. */
static void boxes_may_reach_the_largest_floats(void **state) {
    test_env *env = *state;
    const float sizes[] = {1.9e37f, 2.1e37f, 1.8e38f, FLT_MAX, INFINITY};
    for (uint32_t round = 0; round < 10; round++) {
        box *boxes = some_cubes(env);
        for (uint32_t i = 0; i < (round % 2 ? ITEMS : 6); i++) {
            box *b = &boxes[rng_below(&env->rng, ITEMS)];
            const uint32_t axis = rng_below(&env->rng, 3);
            const float far =
                sizes[rng_below(&env->rng, 2) ? round / 2 : rng_below(&env->rng, 1 + round / 2)];
            const float sides[][2] = {
                {-far, b->high[axis]}, {b->low[axis], far}, {-far, far}, {far, far}, {-far, -far}};
            b->low[axis] = sides[i % 5][0];
            b->high[axis] = sides[i % 5][1];
        }
        check_boxes(env, boxes);
    }
}

/* ---- Triangles ---- */

static void rays_may_run_along_a_grid(void **state) {
    test_env *env = *state;
    const mesh m = test_cube(env, 8);
    check_mesh(env, &m);
}

/* Floats are 1/16 apart there, so a small node's steps are shorter than that. */
static void a_scene_may_lie_far_from_the_origin(void **state) {
    test_env *env = *state;
    const float places[][3] = {{1e6f, -1e6f, 1e6f}, {0, 0, -1e6f}};
    for (uint32_t round = 0; round < 4; round++) {
        const mesh m = test_random_soup(env, ITEMS);
        for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
            m.positions[i] =
                m.positions[i] * (round < 2 ? 20.0f : 500.0f) + places[round % 2][i % 3];
        }
        check_mesh(env, &m);
    }
}

/* Knots of triangles lie at the corners of the unit cube and at its centre. */
static void children_may_be_a_millionth_of_their_parent(void **state) {
    test_env *env = *state;
    const mesh m = test_random_soup(env, ITEMS);
    for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
        const uint32_t knot = i / 9 % 9;
        const float place = knot == 8 ? 0 : knot >> i % 3 & 1 ? 0.5f : -0.5f;
        m.positions[i] = place + 1e-6f * m.positions[i];
    }
    check_mesh(env, &m);
}

/* ---- The stack ---- */

/* Walls across the diagonal, each a little larger than the last. Their boxes are cubes around the
 * origin, so a build adds them to its tree one by one for as long as it can. */
static mesh nested_walls(test_env *env, uint32_t count) {
    const float wall[9] = {1, 1, -1, 1, -1, 1, -1, 1, 1};
    const mesh m = test_soup(env, NULL, count);
    for (uint32_t i = 0; i < count; i++) {
        const float size = exp2f(90 * (float)i / (float)count - 45);
        for (size_t k = 0; k < 9; k++) {
            m.positions[9 * (size_t)i + k] = size * wall[k];
        }
    }
    return m;
}

/* A query that starts at the origin wants every child, and leaves some waiting at every level. */
static void a_tree_may_be_deeper_than_the_stack(void **state) {
    test_env *env = *state;
    const uint32_t walls = 2200, count = 32;
    const mesh m = nested_walls(env, walls);
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    float *points = test_array(env, count, sizeof(float[3]));
    for (size_t i = 0; i < count; i++) {
        float target[3];
        points_in_box(&(box){{1, 1, 1}, {2, 2, 2}}, &env->rng, target, 1);
        rays[i] = ray_towards((float[3]){0}, target);
        narrow(scaled(ldexp(1, -50 + (int)i), widen(target)), points + 3 * i);
    }
    for (int thorough = 0; thorough < 2; thorough++) {
        subject s = {.thorough = thorough};
        subject_set_mesh(env, &s, &m, false);
        assert_in_range(subject_validate(env, &s).depth, thorough ? 0 : STACK + 4, walls);
        const traced t = check_rays(env, &s, rays, count);
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(t.hits[i].triangle, 0);
            assert_int_equal(t.crossings[i], walls);
        }
        assert_int_equal(check_overlaps(env, &s, s.items.inner, 2).total, 2 * walls);
        check_closest(env, &s, points, count, 0);
        check_ray_walks(env, &s, rays, count);
        subject_destroy(env, &s);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_may_be_flat),
        cmocka_unit_test(most_or_all_boxes_may_be_empty),
        cmocka_unit_test(boxes_may_reach_the_largest_floats),
        cmocka_unit_test(rays_may_run_along_a_grid),
        cmocka_unit_test(a_scene_may_lie_far_from_the_origin),
        cmocka_unit_test(children_may_be_a_millionth_of_their_parent),
        cmocka_unit_test(a_tree_may_be_deeper_than_the_stack),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
