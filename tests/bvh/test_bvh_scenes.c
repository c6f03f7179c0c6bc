/* Every query against brute force: on ordinary and awkward scenes, after builds and refits. */
#include "query_fixture.h"

#include <string.h>

enum {
    QUERIES = 300
};

/* Gives the number of rays that hit. */
static uint32_t check_mesh(test_env *env, const mesh *m, uint32_t queries) {
    subject s = {0};
    subject_set_mesh(env, &s, m, false);
    const uint32_t found = check_every_query(env, &s, queries);
    subject_destroy(env, &s);
    return found;
}

static void shuffle(test_env *env, void *items, uint32_t count, size_t item_size) {
    char *bytes = items;
    char *spare = test_array(env, 1, item_size);
    for (uint32_t i = count; i > 1; i--) {
        char *other = bytes + rng_below(&env->rng, i) * item_size;
        memcpy(spare, other, item_size);
        memmove(other, bytes + (i - 1) * item_size, item_size);
        memcpy(bytes + (i - 1) * item_size, spare, item_size);
    }
}

/* Turned, unevenly scaled and every other one mirrored, in a cube in which they often overlap. */
static transform *scatter(test_env *env, const subject *meshes, uint32_t mesh_count,
                          uint32_t count) {
    transform *transforms = test_array(env, count, sizeof *transforms);
    for (uint32_t i = 0; i < count; i++) {
        const box *own = &meshes[i % mesh_count].scene.bounds;
        const float size =
            box_is_empty(own) ? 1 : (float)length(minus(widen(own->high), widen(own->low)));
        float scales[3];
        float place[3];
        for (int axis = 0; axis < 3; axis++) {
            scales[axis] = (0.5f + 1.5f * rng_unit(&env->rng)) / size;
            place[axis] = cbrtf((float)count) * rng_unit(&env->rng);
        }
        scales[i % 3] *= i % 2 ? -1.0f : 1.0f;
        transforms[i] = random_transform(&env->rng, scales, place);
    }
    return transforms;
}

/* After a shuffled refit a query visits much of the tree, which Mesa's loop limit cuts short. */
static void check_through_refits(test_env *env, mesh *m) {
    subject s = {0};
    subject instances = {0};
    const transform *transforms = NULL;
    const int rounds = env->loop_limit && m->triangle_count > 6000 ? 2 : 3;
    for (int round = 0; round < rounds; round++) {
        if (round == 1) {
            mesh_twist(m);
        } else if (round == 2) {
            shuffle(env, m->indices, m->triangle_count, sizeof(uint32_t[3]));
        }
        const uint32_t queries = round == 2 ? QUERIES / 3 : QUERIES;
        subject_set_mesh(env, &s, m, round > 0);
        assert_true(check_every_query(env, &s, queries) > queries / 3);
        if (round < 2) {
            transforms = scatter(env, &s, 1, 5);
            subject_set_instances(env, &instances, &s, 1, transforms, 5, round > 0);
            assert_true(check_every_query(env, &instances, queries) > queries / 3);
        }
    }
    subject_destroy(env, &instances);
    subject_destroy(env, &s);
}

static void soups_agree(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 3 * env->effort; round++) {
        mesh m = test_random_soup(env, 20 + rng_below(&env->rng, round % 3 ? 3000 : 300));
        check_through_refits(env, &m);
        test_release(env);
    }
}

static void hair_agrees(void **state) {
    test_env *env = *state;
    mesh m = mesh_hair(60, &env->rng);
    check_through_refits(env, &m);
    mesh_free(&m);
}

static void real_meshes_agree(void **state) {
    test_env *env = *state;
    const char *files[] = {"CornellBox-Original.obj", "platonic_shelf_big_endian.ply", "spot.obj",
                           "stanford-bunny.obj"};
    const bool skips_bunny = env->software && env->effort == 1; /* its brute force is slow */
    for (size_t i = 0; i < sizeof files / sizeof *files - skips_bunny; i++) {
        mesh m = test_data_mesh(env, files[i]);
        check_through_refits(env, &m);
        test_release(env);
    }
}

static void boxes_agree(void **state) {
    test_env *env = *state;
    const uint32_t count = 3000;
    box *boxes = test_array(env, count, sizeof *boxes);
    random_cubes(&env->rng, boxes, count);
    subject s = {0};
    for (int refit = 0; refit < 2; refit++) {
        subject_set_boxes(env, &s, boxes, count, refit);
        check_overlaps(env, &s, subject_boxes(env, &s, QUERIES), QUERIES);
        assert_in_range(check_overlaps(env, &s, NULL, count).total, 3 * count, 5 * count);
        shuffle(env, boxes, count, sizeof *boxes);
    }
    subject_destroy(env, &s);
}

static void instances_of_several_meshes_agree(void **state) {
    test_env *env = *state;
    const uint32_t count = 700;
    mesh shapes[4] = {test_torus(env, 16, 8), test_random_soup(env, 1), test_random_soup(env, 0),
                      test_random_soup(env, 400)};
    subject meshes[4] = {0};
    for (int i = 0; i < 4; i++) {
        subject_set_mesh(env, &meshes[i], &shapes[i], false);
    }
    subject s = {0};
    for (int round = 0; round < 3; round++) {
        subject_set_instances(env, &s, meshes, 4, scatter(env, meshes, 4, count), count,
                              round == 1);
        assert_true(check_every_query(env, &s, QUERIES) > QUERIES / 4);
        /* A mesh that grows moves the copies of those after it. */
        shapes[1] = test_random_soup(env, 100 + 200 * (uint32_t)round);
        subject_set_mesh(env, &meshes[1], &shapes[1], false);
    }
    subject_destroy(env, &s);
    for (int i = 0; i < 4; i++) {
        subject_destroy(env, &meshes[i]);
    }
}

static void a_few_items_agree(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 8, 4);
    subject shape = {0};
    subject s = {0};
    subject_set_mesh(env, &shape, &ring, false);
    const uint32_t counts[] = {0, 1, 2, 3, 0};
    for (int i = 0; i < 10; i++) {
        const uint32_t count = counts[i / 2];
        const mesh m = test_random_soup(env, count);
        subject_set_mesh(env, &s, &m, i % 2);
        assert_int_equal(check_every_query(env, &s, 60) > 0, count > 0);
    }
    for (int i = 0; i < 10; i++) {
        box boxes[3];
        random_cubes(&env->rng, boxes, counts[i / 2]);
        subject_set_boxes(env, &s, boxes, counts[i / 2], i % 2);
        check_every_query(env, &s, 60);
    }
    for (int i = 0; i < 10; i++) {
        const uint32_t count = counts[i / 2];
        subject_set_instances(env, &s, &shape, 1, scatter(env, &shape, 1, count), count, i % 2);
        assert_int_equal(check_every_query(env, &s, 60) > 0, count > 0);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* Every query tests every triangle, which at the full size would exceed Mesa's loop limit. */
static void the_lowest_of_equal_triangles_wins(void **state) {
    test_env *env = *state;
    const uint32_t count = env->loop_limit ? 3000 : 100000;
    const uint32_t queries = 16;
    mesh m = test_random_soup(env, count);
    for (uint32_t i = 0; i < 3 * count; i++) {
        m.indices[i] = i % 3;
    }
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    const traced t = check_rays(env, &s, subject_rays(env, &s, queries), queries);
    const gpuprim_hit *near = check_closest(env, &s, subject_points(env, &s, queries), queries, 0);
    assert_true(t.found > 0);
    for (uint32_t i = 0; i < queries; i++) {
        assert_true(t.hits[i].triangle == 0 || t.hits[i].triangle == GPUPRIM_NONE);
        assert_true(t.crossings[i] == 0 || t.crossings[i] == count);
        assert_int_equal(near[i].triangle, 0);
    }
    assert_int_equal(check_overlaps(env, &s, s.items.inner, 2).total, 2 * count);
    subject_destroy(env, &s);
}

/* Triangle i is 2^(first + i) in size, and as far from the origin unless they are nested. */
static mesh doubling(test_env *env, int first, bool nested) {
    mesh m = test_soup(env, NULL, 101);
    for (int i = 0; i < 9 * 101; i++) {
        m.positions[i] = ldexpf(rng_unit(&env->rng) + (nested ? -0.5f : 1), first + i / 9 - 1);
    }
    shuffle(env, m.indices, m.triangle_count, sizeof(uint32_t[3]));
    return m;
}

static void sizes_that_double_agree(void **state) {
    test_env *env = *state;
    for (int round = 0; round < 4; round++) {
        const mesh m = doubling(env, round / 2 ? 0 : -50, round % 2);
        assert_true(check_mesh(env, &m, QUERIES) > QUERIES / 10);
    }
}

/* A ray enters the small ones with the stack already full of instances. */
static void instances_that_double_agree(void **state) {
    test_env *env = *state;
    const mesh m = test_random_soup(env, 60);
    transform transforms[101];
    for (int i = 0; i < 101; i++) {
        const float scale = ldexpf(1, i - 50);
        transforms[i] = random_transform(&env->rng, (float[]){scale, scale, -scale}, (float[3]){0});
    }
    subject shape = {0};
    subject s = {0};
    subject_set_mesh(env, &shape, &m, false);
    subject_set_instances(env, &s, &shape, 1, transforms, 101, false);
    assert_true(check_every_query(env, &s, QUERIES) > QUERIES / 3);
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

static void flat_scenes_agree(void **state) {
    test_env *env = *state;
    for (uint32_t flat_axes = 1; flat_axes < 8; flat_axes++) {
        mesh m = test_random_soup(env, 600);
        for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
            m.positions[i] = flat_axes >> i % 3 & 1 ? (float)(flat_axes % 2) : m.positions[i];
        }
        const bool has_area = (flat_axes & (flat_axes - 1)) == 0;
        assert_true(check_mesh(env, &m, 100) >= (has_area ? 40 : 0));
    }
}

/* The manual allows a huge error for the six triangles at the far vertex, so the reference proves
 * little. This therefore also checks that they do not take over the answers of other triangles. */
static void one_far_vertex_does_no_harm(void **state) {
    test_env *env = *state;
    const float distances[] = {1e3f, 1e6f, 1e9f, 1e12f, 1e18f, 1e20f, 1e30f};
    mesh m = test_torus(env, 40, 20);
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    const gpuprim_ray *rays = test_rays(env, &m, QUERIES);
    float *points = test_array(env, QUERIES, sizeof(float[3]));
    points_in_box(&s.scene.bounds, &env->rng, points, QUERIES);
    const gpuprim_hit *hits = check_rays(env, &s, rays, QUERIES).hits;
    const gpuprim_hit *nearest = check_closest(env, &s, points, QUERIES, 0);
    for (size_t round = 0; round < 2 * sizeof distances / sizeof *distances; round++) {
        const float far = distances[round / 2];
        memcpy(m.positions, (float[]){far, round % 2 ? far / 3 : 0, round % 2 ? -far / 5 : 0},
               sizeof(float[3]));
        subject_set_mesh(env, &s, &m, false);
        const gpuprim_hit *new_hits = check_rays(env, &s, rays, QUERIES).hits;
        const gpuprim_hit *new_nearest = check_closest(env, &s, points, QUERIES, 0);
        uint32_t changed_hits = 0;
        uint32_t changed_points = 0;
        for (uint32_t i = 0; i < QUERIES; i++) {
            changed_hits += new_hits[i].triangle != hits[i].triangle;
            changed_points += new_nearest[i].triangle != nearest[i].triangle;
        }
        assert_in_range(changed_hits, 0, QUERIES / 15);
        assert_in_range(changed_points, 0, QUERIES / 15);
        check_overlaps(env, &s, NULL, m.triangle_count);
    }
    subject_destroy(env, &s);
}

static void broken_items_are_never_found_until_mended(void **state) {
    test_env *env = *state;
    const float poisons[] = {NAN, INFINITY, -INFINITY, 2e37f};
    const mesh sound = test_random_soup(env, 300);
    const mesh broken = test_soup(env, sound.positions, 300);
    box boxes[2][300];
    random_cubes(&env->rng, boxes[0], 300);
    memcpy(boxes[1], boxes[0], sizeof boxes[0]);
    subject shape = {0};
    subject_set_mesh(env, &shape, &sound, false);
    transform *transforms[2] = {scatter(env, &shape, 1, 300), scatter(env, &shape, 1, 300)};
    for (size_t i = 0; i < 300; i += 5) {
        broken.positions[9 * i + i % 9] = poisons[i % 4];
        boxes[1][i].low[i % 3] = fabsf(poisons[i % 4]);
        if (i % 4 == 3) {
            memset(transforms[1][i].rows[i % 3], 0, sizeof(float[3]));
            memset(transforms[1][i].rows[(i + 1) % 3], 0, sizeof(float[3]));
        } else {
            transforms[1][i].rows[i % 3][i / 20 % 4] = poisons[i % 4];
        }
    }
    subject s[3] = {0};
    for (int round = 0; round < 3; round++) {
        const bool is_broken = round != 1;
        subject_set_mesh(env, &s[0], is_broken ? &broken : &sound, round > 0);
        subject_set_boxes(env, &s[1], boxes[is_broken], 300, round > 0);
        subject_set_instances(env, &s[2], s, 1, transforms[is_broken], 300, round > 0);
        for (int kind = 0; kind < 3; kind++) {
            check_every_query(env, &s[kind], 100);
        }
    }
    for (int kind = 0; kind < 3; kind++) {
        subject_destroy(env, &s[kind]);
    }
    subject_destroy(env, &shape);
}

static void a_refit_keeps_its_count(void **state) {
    test_env *env = *state;
    const mesh m = test_random_soup(env, 500);
    mesh fewer = m;
    fewer.triangle_count = 200;
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    gpuprim_bvh_build_desc desc = test_mesh_build_desc(env, s.bvh, &m);
    desc.refit = true;
    desc.count.max = 200;
    assert_error(env, GPUPRIM_ERROR_VALUE, "count", gpuprim_bvh_build(env->gp, &desc));
    check_every_query(env, &s, 100);

    subject_set_mesh(env, &s, &fewer, false);
    for (int grows = 0; grows < 2; grows++) {
        for (int refit = 0; refit < 2; refit++) {
            desc.refit = refit;
            desc.count = test_gpu_count(env, grows == refit ? 500 : 200, 500);
            assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
            assert_int_equal(test_take_faults(env), refit ? GPUPRIM_FAULT_COUNT_CHANGED : 0);
        }
        check_rays(env, &s, subject_rays(env, &s, 100), 100);
        check_closest(env, &s, subject_points(env, &s, 100), 100, 0);
        check_overlaps(env, &s, &(box){{-9, -9, -9}, {9, 9, 9}}, 1);
    }
    subject_destroy(env, &s);
}

/* The fallbacks leave a stack so short that queries go on by the links to parents. */
static void the_stackless_route_agrees(void **state) {
    test_env slow = test_with_fallbacks(*state);
    mesh m = test_random_soup(&slow, 1000);
    check_through_refits(&slow, &m);
    m = doubling(&slow, -50, true);
    assert_true(check_mesh(&slow, &m, QUERIES) > QUERIES / 10);
    instances_of_several_meshes_agree(&(void *){&slow});
    instances_that_double_agree(&(void *){&slow});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(soups_agree),
        cmocka_unit_test(hair_agrees),
        cmocka_unit_test(real_meshes_agree),
        cmocka_unit_test(boxes_agree),
        cmocka_unit_test(instances_of_several_meshes_agree),
        cmocka_unit_test(a_few_items_agree),
        cmocka_unit_test(the_lowest_of_equal_triangles_wins),
        cmocka_unit_test(sizes_that_double_agree),
        cmocka_unit_test(instances_that_double_agree),
        cmocka_unit_test(flat_scenes_agree),
        cmocka_unit_test(one_far_vertex_does_no_harm),
        cmocka_unit_test(broken_items_are_never_found_until_mended),
        cmocka_unit_test(a_refit_keeps_its_count),
        cmocka_unit_test(the_stackless_route_agrees),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
