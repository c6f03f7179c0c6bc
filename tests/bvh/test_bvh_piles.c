/* Triangles that coincide, such as a buffer's unused tail. A query must give the lowest of them
 * without testing them all. A work budget, or a count of steps, shows that. */
#include "walk_fixture.h"

#include <string.h>

enum {
    RINGS = 40,
    SIDES = 20,
    LIVE = 2 * RINGS * SIDES, /* the triangles before the pile */
    TRIANGLES = LIVE + 3000,
    COPIED = 777,
    QUERIES = 64,
    BUDGET = 600
};

typedef enum tail {
    ZEROS, /* of either sign */
    PARKED,
    COPIES,
    TAILS
} tail;

static const transform identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

static mesh torus_with(test_env *env, tail kind) {
    const mesh torus = test_torus(env, RINGS, SIDES);
    const mesh m = test_soup(env, NULL, TRIANGLES);
    for (uint32_t i = 0; i < 9 * TRIANGLES; i++) {
        const float own = mesh_corner(&torus, i / 9 < LIVE ? i / 9 : COPIED, i / 3 % 3)[i % 3];
        const float zero = rng_below(&env->rng, 2) ? 0.0f : -0.0f;
        const float parked = 0.3f - 0.2f * (float)(i % 3);
        m.positions[i] = i / 9 < LIVE || kind == COPIES ? own : kind == ZEROS ? zero : parked;
    }
    return m;
}

/* The most steps that any of the rays takes. A step passes two nodes and a triangle. */
typedef struct ray_steps {
    uint32_t to_closest_hit, to_crossings;
} ray_steps;

static ray_steps count_ray_steps(test_env *env, const subject *s, const gpuprim_ray *rays,
                                 uint32_t count) {
    static const char source[] =
        "bool answer(uint first) {\n"
        "    for (uint i = 0u; i < 2u; i++) {\n"
        "        bvh_impl_trace r = bvh_impl_start(RAY);\n"
        "        for (bool more = true; more; answers[first + i]++)\n"
        "            more = bvh_impl_step(r, i == 0u ? bvh_impl_CLOSEST : bvh_impl_ALL);\n"
        "    }\n"
        "    return true;\n"
        "}\n";
    const ray_steps *steps = run_module_batch(
        env, s, (module_batch){source, rays, sizeof *rays, count, .answer_words = 2});
    ray_steps most = {0};
    for (const ray_steps *own = steps; own < steps + count; own++) {
        most.to_closest_hit =
            own->to_closest_hit > most.to_closest_hit ? own->to_closest_hit : most.to_closest_hit;
        most.to_crossings =
            own->to_crossings > most.to_crossings ? own->to_crossings : most.to_crossings;
    }
    return most;
}

/* Half lie close to the pile. */
static float *points_about(test_env *env, const mesh *m) {
    float *points = test_array(env, QUERIES, sizeof(float[3]));
    points_in_box(&(box){{-1, -1, -1}, {1, 1, 1}}, &env->rng, points, QUERIES);
    for (size_t i = 0; i < QUERIES / 2; i++) {
        float on[3];
        point_on_triangle(m, TRIANGLES - 1, &env->rng, on);
        narrow(add_scaled(widen(on), 0.01 * (double)(i % 3), widen(points + 3 * i)),
               points + 3 * i);
    }
    return points;
}

/* `lowest` is the only one of the pile that may be found, and some queries must find it. */
static void check_lowest(const gpuprim_hit *hits, uint32_t lowest) {
    uint32_t found = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        assert_true(hits[i].triangle < LIVE || hits[i].triangle == lowest);
        found += hits[i].triangle == lowest;
    }
    assert_true(found >= QUERIES / 4);
}

static void check_budget(test_env *env, const subject *s, const mesh *m, tail kind) {
    const float *points = points_about(env, m);
    const gpuprim_hit *hits = find_closest(env, s, points, QUERIES, BUDGET);
    const scene *own = s->placed.count > 0 ? s->placed.meshes : &s->scene;
    for (size_t i = 0; i < QUERIES; i++) {
        assert_null(scene_check_closest(own, points + 3 * i, INFINITY, &hits[i], NULL));
    }
    check_lowest(hits, kind == COPIES ? COPIED : LIVE);
}

static void closest_points_test_few_of_a_pile(void **state) {
    test_env *env = *state;
    for (tail kind = ZEROS; kind < TAILS; kind++) {
        const mesh m = torus_with(env, kind);
        subject s = {0}, placed = {0};
        subject_set_mesh(env, &s, &m, false);
        subject_validate(env, &s);
        check_budget(env, &s, &m, kind);
        subject_set_instances(env, &placed, &s, 1, &identity, 1, false);
        check_budget(env, &placed, &m, kind);
        const box all = s.scene.bounds;
        assert_int_equal(check_overlaps(env, &s, &all, 1).total, TRIANGLES);
        subject_destroy(env, &placed);
        subject_destroy(env, &s);
    }
}

/* The tree is built while the tail is a second ring, well away from the first. */
static void a_refit_makes_piles_and_undoes_them(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 50, (TRIANGLES - LIVE) / 100);
    const mesh spread = torus_with(env, ZEROS);
    for (uint32_t i = 0; i < 9 * ring.triangle_count; i++) {
        spread.positions[9 * LIVE + i] = mesh_corner(&ring, i / 9, i / 3 % 3)[i % 3] + 4;
    }
    subject s = {0};
    subject_set_mesh(env, &s, &spread, false);
    for (tail kind = ZEROS; kind < TAILS; kind++) {
        const mesh m = torus_with(env, kind);
        subject_set_mesh(env, &s, &m, true);
        subject_validate(env, &s);
        check_budget(env, &s, &m, kind);
    }
    subject_set_mesh(env, &s, &spread, true);
    subject_validate(env, &s);
    subject_destroy(env, &s);
}

/* One triangle of the pile is invalid, and others have its box but not its corners. */
static void what_differs_is_not_part_of_a_pile(void **state) {
    test_env *env = *state;
    const mesh m = torus_with(env, COPIES);
    m.positions[9 * LIVE + 4] = NAN;
    for (uint32_t triangle = LIVE + 100; triangle < TRIANGLES; triangle += 701) {
        float *corners = m.positions + 9 * (size_t)triangle;
        const float x = corners[0];
        corners[0] = corners[3];
        corners[3] = x;
    }
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    subject_validate(env, &s);
    const float *points = points_about(env, &m);
    check_closest(env, &s, points, QUERIES, INFINITY);
    subject_destroy(env, &s);
}

static void rays_test_few_of_a_pile(void **state) {
    test_env *env = *state;
    for (tail kind = ZEROS; kind < TAILS; kind++) {
        const mesh m = torus_with(env, kind);
        subject s = {0}, placed = {0};
        subject_set_mesh(env, &s, &m, false);
        subject_set_instances(env, &placed, &s, 1, &identity, 1, false);
        const float *origins = points_about(env, &m);
        gpuprim_ray *rays = test_array(env, QUERIES, sizeof *rays);
        for (size_t i = 0; i < QUERIES; i++) {
            float on[3];
            point_on_triangle(&m, TRIANGLES - 1, &env->rng, on);
            rays[i] = ray_towards(origins + 3 * i, on);
        }
        for (int instanced = 0; instanced < 2; instanced++) {
            const subject *own = instanced ? &placed : &s;
            const gpuprim_hit *hits = check_rays(env, own, rays, QUERIES).hits;
            const ray_steps most = count_ray_steps(env, own, rays, QUERIES);
            assert_in_range(most.to_closest_hit, 1, 100);
            if (kind == COPIES) {
                check_lowest(hits, COPIED);
            } else {
                assert_in_range(most.to_crossings, 1, 100);
            }
        }
        subject_destroy(env, &placed);
        subject_destroy(env, &s);
    }
}

/* The small stack of the fallbacks makes the cursor come back to the piles that it has entered. */
static void the_hook_may_refuse_a_piles_lowest_triangles(void **state) {
    test_env fallbacks = test_with_fallbacks(*state);
    test_env *env = &fallbacks;
    const mesh m = torus_with(env, PARKED);
    const mesh kept = torus_with(env, PARKED);
    for (size_t triangle = LIVE; triangle < LIVE + 37; triangle++) {
        kept.positions[9 * triangle] = NAN;
    }
    scene expected = scene_of_mesh(&kept);
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    const float *points = points_about(env, &m);
    _Static_assert(LIVE == 1600 && BUDGET == 600, "the shader has these numbers");
    const module_batch batch = {"bool keep(uint triangle) { return triangle - 1600u >= 37u; }\n"
                                "bool answer(uint first) {\n"
                                "    bvh_work_budget = 600u;\n"
                                "    bvh_closest c = bvh_closest_point(three(0u), 10.0);\n"
                                "    uvec4 hit = uvec4(floatBitsToUint(c.distance), c.triangle, "
                                "floatBitsToUint(c.weights));\n"
                                "    for (uint i = 0u; i < 4u; i++) answers[first + i] = hit[i];\n"
                                "    return c.complete;\n"
                                "}\n",
                                points,
                                sizeof(float[3]),
                                QUERIES,
                                .answer_words = 4,
                                .accept_closest = "keep"};
    const gpuprim_hit *hits = run_module_batch(env, &s, batch);
    for (size_t i = 0; i < QUERIES; i++) {
        assert_null(scene_check_closest(&expected, points + 3 * i, 10, &hits[i], NULL));
    }
    check_lowest(hits, LIVE + 37);
    scene_free(&expected);
    subject_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closest_points_test_few_of_a_pile),
        cmocka_unit_test(a_refit_makes_piles_and_undoes_them),
        cmocka_unit_test(what_differs_is_not_part_of_a_pile),
        cmocka_unit_test(rays_test_few_of_a_pile),
        cmocka_unit_test(the_hook_may_refuse_a_piles_lowest_triangles)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
