/* Rays from far away, where rounding moves a triangle by more than its size. The boxes must hide no
 * triangle that a ray hits, and still spare it most of the others. */
#include "walk_fixture.h"

typedef struct outcome {
    uint32_t steps; /* each passes two nodes and a triangle */
    uint32_t found;
} outcome;

/* A ray is complete if its hit and its crossings are those of testing every triangle. It is traced
 * again with the least range of t that has its hit. */
static const char source[] =
    "bool answer(uint first) {\n"
    "    bvh_impl_trace all = bvh_impl_start(RAY);\n"
    "    for (uint i = 0u; i < bvh_item_count(); i++)\n"
    "        bvh_impl_test_triangle(all, i, bvh_impl_ALL);\n"
    "    answers[first + 1u] = uint(all.hit.found);\n"
    "    bool same = true;\n"
    "    for (int pass = 0; pass < (all.hit.found ? 3 : 2); pass++) {\n"
    "        vec2 range = pass == 2 ? vec2(all.hit.t) : vec2(one(3u), one(7u));\n"
    "        bvh_impl_trace r = bvh_impl_start(three(0u), three(4u), range.x, range.y);\n"
    "        for (bool more = true; more; answers[first] += uint(pass == 0))\n"
    "            more = bvh_impl_step(r, pass == 1 ? bvh_impl_ALL : bvh_impl_CLOSEST);\n"
    "        same = same && r.hit == all.hit && (pass != 1 || r.crossings == all.crossings);\n"
    "    }\n"
    "    return same;\n"
    "}\n";

/* Half of the rays are aimed at corners, which lie on the sides of boxes. Returns the mean steps.
 */
static uint32_t check_from(test_env *env, const mesh *m, const float *sizes, uint32_t size_count,
                           uint32_t each) {
    const uint32_t count = size_count * each;
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    for (size_t i = 0; i < size_count; i++) {
        rays_from_afar(m, sizes[i], &env->rng, rays + i * each, each);
    }
    for (size_t i = 0; i < count; i += 2) {
        const uint32_t triangle = rng_below(&env->rng, m->triangle_count);
        rays[i] = ray_towards(rays[i].origin, mesh_corner(m, triangle, 0));
    }
    subject s = {0};
    subject_set_mesh(env, &s, m, false);
    const outcome *outcomes = run_module_batch(
        env, &s, (module_batch){source, rays, sizeof *rays, count, .answer_words = 2});
    outcome sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum.steps += outcomes[i].steps;
        sum.found += outcomes[i].found;
    }
    assert_true(sum.found > count / 4);
    subject_destroy(env, &s);
    return sum.steps / count;
}

/* The small stack of the fallbacks makes the cursor come back to nodes. */
static void boxes_hide_no_hit_from_any_distance(void **state) {
    test_env fallbacks = test_with_fallbacks(*state);
    test_env *env = &fallbacks;
    const float sizes[] = {1, 2e3f, 1e4f, 1e5f, 1e6f, 1e7f};
    const mesh meshes[] = {test_torus(env, 10, 5), test_cube(env, 3)};
    for (size_t i = 0; i < 2; i++) {
        check_from(env, &meshes[i], sizes, 6, 1500);
    }
}

static void a_distant_ray_tests_a_small_share(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 100, 50);
    assert_in_range(check_from(env, &m, (float[]){3e5f}, 1, 128), 1, 300);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(boxes_hide_no_hit_from_any_distance),
                                       cmocka_unit_test(a_distant_ray_tests_a_small_share)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
