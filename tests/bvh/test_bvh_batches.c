/* Batches so large that the call sorts them. Each answer must land at its query's own index. */
#include "query_fixture.h"

#include <string.h>

enum {
    FEW = 500 /* too few to be sorted */
};

static uint32_t many(const test_env *env) {
    return !env->software ? 32769 : env->info.tuned ? 4097 : 16385;
}

static void sorting_changes_no_closest_point(void **state) {
    test_env *env = *state;
    const uint32_t count = many(env);
    const mesh m = test_torus(env, 12, 6);
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    float *points = subject_points(env, &s, count);
    memcpy(points + 3 * 7, (float[]){NAN, 0, 0, 1e30f, 0, 0, 0, -INFINITY, 0}, sizeof(float[9]));
    const gpuprim_hit *all = check_closest(env, &s, points, count, 0);
    assert_memory_equal(check_closest(env, &s, points, FEW, 0), all, FEW * sizeof *all);

    const gpuprim_query_inside_desc desc = {.bvh = s.bvh,
                                            .queries = test_view(env, points, count, 12),
                                            .count = test_gpu_count(env, FEW, count),
                                            .out_flags = test_view(env, NULL, count, 4)};
    assert_ok(env, gpuprim_query_inside(env->gp, &desc));
    const uint32_t *expected = check_inside(env, &s, points, FEW);
    const uint32_t *flags = test_read(env, desc.out_flags, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(flags[i], i < FEW ? expected[i] : TEST_GUARD);
    }
    subject_destroy(env, &s);
}

static void sorting_changes_no_list(void **state) {
    test_env *env = *state;
    const uint32_t count = many(env);
    box *cubes = test_array(env, count, sizeof *cubes);
    random_cubes(&env->rng, cubes, count);
    cubes[7].low[1] = NAN;
    cubes[8] = (box){{1e30f, 0, 0}, {1e30f, 1, 1}};
    subject s = {0};
    subject_set_boxes(env, &s, cubes, count, false);
    assert_true(check_overlaps(env, &s, NULL, count).total > 3 * count);

    subject_set_boxes(env, &s, cubes, 1000, false);
    const overlaps all = check_overlaps(env, &s, cubes, count);
    const overlaps few = check_overlaps(env, &s, cubes, FEW);
    assert_memory_equal(few.offsets, all.offsets, (FEW + 1) * sizeof *few.offsets);
    assert_memory_equal(few.indices, all.indices, few.total * sizeof *few.indices);
    subject_destroy(env, &s);
}

/* test_trace shows that rays like these are traced out of order. */
static void sorting_changes_no_instance_or_crossing(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? 20001 : 1 << 19;
    const mesh m = env->software ? test_torus(env, 26, 12) : test_torus(env, 100, 50);
    transform transforms[3];
    for (int i = 0; i < 3; i++) {
        transforms[i] = random_transform(&env->rng, (float[]){1, -1, 1}, (float[]){0, 0, 0});
    }
    subject shape = {0};
    subject s = {0};
    subject_set_mesh(env, &shape, &m, false);
    subject_set_instances(env, &s, &shape, 1, transforms, 3, false);
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        rays[i] = (gpuprim_ray){.direction = {1, 2, i % 2 ? 2 : 3}, .t_max = INFINITY};
        points_in_box(&s.scene.bounds, &env->rng, rays[i].origin, 1);
    }
    const gpuprim_trace_desc desc = {.bvh = s.bvh,
                                     .rays = test_view(env, rays, count, sizeof *rays),
                                     .count.max = count,
                                     .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit)),
                                     .out_instances = test_view(env, NULL, count, 4),
                                     .out_crossings = test_view(env, NULL, count, 4)};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    const gpuprim_hit *hits = test_read(env, desc.out_hits, count, sizeof *hits);
    const uint32_t *instances = test_read(env, desc.out_instances, count, 4);
    const uint32_t *crossings = test_read(env, desc.out_crossings, count, 4);
    for (uint32_t at = 0; at <= count - FEW; at += count - FEW) {
        const traced few = check_rays(env, &s, rays + at, FEW);
        assert_true(few.found > FEW / 10);
        assert_memory_equal(few.instances, instances + at, FEW * sizeof *instances);
        assert_memory_equal(few.crossings, crossings + at, FEW * sizeof *crossings);
        test_check_scene_hits(&s.scene, rays + at, hits + at, instances + at, FEW, false);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_changes_no_closest_point),
        cmocka_unit_test(sorting_changes_no_list),
        cmocka_unit_test(sorting_changes_no_instance_or_crossing),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
