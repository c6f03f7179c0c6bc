/* Building: every tree here passes the validator, and its rays agree with a brute force. */
#include "ray_fixture.h"
#include "ray_validator.h"

#include <math.h>
#include <string.h>

static uint32_t check_rays(test_env *env, const mesh *m, const gpuprim_ray_tree_desc *desc,
                           const gpuprim_ray *rays, uint32_t count) {
    gpuprim_ray_tree *tree = test_ray_tree(env, m, desc);
    gpuprim_hit *hits = test_trace(env, tree, rays, count, false);
    gpuprim_ray_tree_destroy(env->gp, tree);
    return test_check_hits(m, rays, hits, count, false);
}

static void check_mesh(test_env *env, const mesh *m, const gpuprim_ray_tree_desc *desc,
                       uint32_t ray_count) {
    uint32_t found = check_rays(env, m, desc, test_rays(env, m, ray_count), ray_count);
    assert_in_range(found, ray_count * 2 / 5, ray_count);
}

/* The buffer of the mesh's default tree. */
static uint32_t *tree_words(test_env *env, const mesh *m, size_t *out_size) {
    gpuprim_ray_tree *tree = test_ray_tree(env, m, NULL);
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    uint32_t *words = test_array(env, info.size, 1);
    gpuprim_download_desc download = {.buffer = info.buffer, .size = info.size, .out_data = words};
    assert_ok(env, gpuprim_buffer_download(env->gp, &download));
    gpuprim_ray_tree_destroy(env->gp, tree);
    *out_size = info.size;
    return words;
}

static mesh random_soup(test_env *env, uint32_t count, float size) {
    mesh m = test_soup(env, NULL, count);
    for (uint32_t i = 0; i < 9 * count; i++) {
        float r = rng_unit(&env->rng);
        m.positions[i] = i % 9 < 3 ? r : m.positions[i / 9 * 9 + i % 3] + size * (r - 0.5f);
    }
    return m;
}

static void takes_no_triangles(void **state) {
    test_env *env = *state;
    mesh none = {0};
    gpuprim_ray rays[] = {{.direction = {0, 0, 1}, .t_min = -INFINITY, .t_max = INFINITY},
                          {.origin = {-1, -1, -1}, .direction = {1, 1, 1}, .t_max = 9}};
    assert_int_equal(check_rays(env, &none, &(gpuprim_ray_tree_desc){0}, rays, 2), 0);
}

static void takes_every_layout(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 12, 8);
    uint32_t corner_count = 3 * m.triangle_count;
    const size_t stride = 23;
    char *interleaved = test_array(env, m.vertex_count + 1, stride);
    uint16_t *narrow = test_array(env, corner_count, sizeof *narrow);
    float(*unindexed)[3] = test_array(env, corner_count, sizeof *unindexed);
    for (uint32_t i = 0; i < corner_count; i++) {
        narrow[i] = (uint16_t)m.indices[i];
        memcpy(unindexed[i], mesh_corner(&m, i / 3, i % 3), sizeof *unindexed);
        memcpy(interleaved + 5 + narrow[i] * stride, unindexed[i], sizeof *unindexed);
    }
    const gpuprim_ray_tree_desc layouts[] = {
        {interleaved + 5, stride, m.vertex_count, narrow, sizeof *narrow, m.triangle_count, 0, "a",
         2},
        {.vertices = unindexed, .vertex_count = corner_count, .triangle_count = m.triangle_count}};
    check_mesh(env, &m, &layouts[0], 200);
    check_mesh(env, &m, &layouts[1], 200);
}

static void reports_its_bounds(void **state) {
    test_env *env = *state;
    const float corners[] = {1, 2, 3, 4, 2, 3, 1, -5, 6, 90, 90, 90, 91, 91, 91, 92, 92, 92};
    mesh m = test_soup(env, corners, 2);
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    assert_memory_equal(info.bounds_min, ((float[]){1, -5, 3}), sizeof info.bounds_min);
    assert_memory_equal(info.bounds_max, ((float[]){4, 2, 6}), sizeof info.bounds_max);
    gpuprim_ray_tree_destroy(env->gp, tree);
}

static void keeps_to_any_budget(void **state) {
    test_env *env = *state;
    const uint32_t budgets[] = {64, 65, 100, 200, 0, UINT32_MAX};
    mesh meshes[] = {test_torus(env, 30, 12), random_soup(env, 1, 1), random_soup(env, 3, 1)};
    for (size_t i = 0; i < 3 * sizeof budgets / sizeof *budgets; i++) {
        gpuprim_ray_tree_desc desc = ray_tree_desc_of(&meshes[i % 3]);
        desc.max_bytes_per_triangle = budgets[i / 3];
        check_mesh(env, &meshes[i % 3], &desc, 200);
    }
}

static void shrinks_to_the_block_size(void **state) {
    test_env *env = *state;
    gpuprim_context_desc small = env->desc;
    small.limits.block_size = 1 << 20;
    test_env limited = *env;
    limited.gp = test_context(env, &small);
    mesh m = test_torus(env, 100, 50);
    gpuprim_ray_tree_desc desc = ray_tree_desc_of(&m);
    gpuprim_ray_tree *tree;
    gpuprim_ray_tree_info info;
    assert_ok(&limited, gpuprim_ray_tree_create(limited.gp, &desc, &tree));
    assert_ok(&limited, gpuprim_ray_tree_get_info(limited.gp, tree, &info));
    assert_in_range(info.size, 1 << 19, 1 << 20);
    gpuprim_ray_tree_destroy(limited.gp, tree);

    m = test_torus(env, 200, 50);
    desc = ray_tree_desc_of(&m);
    assert_error(&limited, GPUPRIM_ERROR_LIMIT, "triangle_count is 20000",
                 gpuprim_ray_tree_create(limited.gp, &desc, &tree));
}

static void skips_triangles_that_cannot_be_hit(void **state) {
    test_env *env = *state;
    mesh m = random_soup(env, 400, 0.4f);
    gpuprim_ray *rays = test_rays(env, &m, 1000);
    const float poisons[] = {NAN, INFINITY, -INFINITY, 3e38f};
    for (uint32_t i = 0; i < m.triangle_count; i += 2) {
        float *corners = m.positions + 9 * i;
        if (i % 8 == 0) {
            corners[rng_below(&env->rng, 9)] = poisons[i / 8 % 4];
        } else {
            memcpy(corners + 3, corners + (i % 8 == 2 ? 0 : 6), sizeof(float[3]));
        }
        if (i % 8 == 6) {
            memcpy(corners, corners + 6, sizeof(float[3]));
        }
    }
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    gpuprim_hit *hits = test_trace(env, tree, rays, 1000, false);
    gpuprim_ray_tree_destroy(env->gp, tree);
    for (uint32_t i = 0; i < m.triangle_count; i += 2) {
        memset(m.positions + 9 * i, 0, sizeof(float[9]));
    }
    assert_in_range(test_check_hits(&m, rays, hits, 1000, false), 300, 1000);
    for (uint32_t i = 0; i < 1000; i++) {
        assert_int_equal(hits[i].triangle % 2, 1);
    }
}

static void takes_duplicate_triangles(void **state) {
    test_env *env = *state;
    mesh m = random_soup(env, 2000, 1);
    for (uint32_t i = 18; i < 9 * m.triangle_count; i++) {
        m.positions[i] = m.positions[i % 18];
    }
    check_mesh(env, &m, NULL, 100);
}

static void takes_a_fan(void **state) {
    test_env *env = *state;
    const uint32_t blades = 10000;
    mesh m = test_soup(env, NULL, blades);
    for (uint32_t i = 0; i < 2 * blades; i++) {
        uint32_t spoke = (i / 2 + i % 2) % blades;
        float angle = 6.2831853f * (float)spoke / (float)blades;
        float *rim = m.positions + 9 * (i / 2) + 3 + 3 * (i % 2);
        rim[0] = cosf(angle);
        rim[1] = sinf(angle);
        rim[2] = 0.5f;
    }
    gpuprim_ray *rays = test_rays(env, &m, 200);
    rays[0] = ray_towards((float[]){0.1f, 0.2f, 3}, (float[]){0, 0, 0});
    /* Each of these meets a blade nearly edge-on. */
    rays[1] = (gpuprim_ray){.origin = {-0.427458048f, -0.298319459f, 0.076326251f},
                            .direction = {0.160062313f, 0.509317994f, 0.093982935f},
                            .t_max = INFINITY};
    rays[2] = (gpuprim_ray){.origin = {-0.652663827f, 0.238731265f, 0.284494817f},
                            .direction = {0.438952625f, 0.0711428225f, -0.0962832123f},
                            .t_max = INFINITY};
    assert_in_range(check_rays(env, &m, NULL, rays, 200), 100, 200);
}

/* No single split separates these triangles, since each one's box covers much of the scene. Half
 * the rays are aimed at a triangle. */
static void parts_long_diagonal_triangles(void **state) {
    test_env *env = *state;
    const uint32_t ray_count = 200;
    mesh meshes[] = {mesh_pipe(5000, (float[]){1, 1, 1}, 0.1f),
                     mesh_pipe(1000, (float[]){-3, 2, 1}, 1), mesh_strands(3000, 0, &env->rng),
                     mesh_strands(3000, 0.3f, &env->rng)};
    for (size_t i = 0; i < sizeof meshes / sizeof *meshes; i++) {
        mesh *m = &meshes[i];
        size_t size;
        const uint32_t *words = tree_words(env, m, &size);
        ray_work work = ray_tree_work(words, test_rays(env, m, ray_count), ray_count);
        assert_in_range((uint32_t)work.tests, 1, m->triangle_count / 10);
        assert_in_range(size / m->triangle_count, 600, 700);
        mesh_free(m);
    }
}

static void spends_nothing_on_what_no_split_parts(void **state) {
    test_env *env = *state;
    mesh m = test_soup(env, NULL, 2000);
    for (uint32_t i = 0; i < 9 * m.triangle_count; i++) {
        m.positions[i] = i % 9 % 4 == 0;
    }
    size_t size;
    tree_words(env, &m, &size);
    assert_in_range(size / m.triangle_count, 0, 64);
}

/* The limits are a few per cent above what the surface-area heuristic gives. */
static void keeps_an_ordinary_tree_small_and_quick(void **state) {
    test_env *env = *state;
    const uint32_t ray_count = 20000;
    mesh m = test_torus(env, 100, 50);
    size_t size;
    const uint32_t *words = tree_words(env, &m, &size);
    ray_work work = ray_tree_work(words, test_rays(env, &m, ray_count), ray_count);
    assert_in_range(size / m.triangle_count, 0, 390);
    assert_in_range((uint32_t)(100 * (work.nodes + work.leaves + work.tests)), 0, 2650);
}

static void takes_any_place_and_scale(void **state) {
    test_env *env = *state;
    const float placings[][2] = {{1, 1e5f}, {1, -1e5f}, {1e-12f, 0}, {1e16f, 0}, {1e-3f, 1}};
    for (size_t p = 0; p < sizeof placings / sizeof *placings; p++) {
        mesh m = test_torus(env, 24, 10);
        for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
            m.positions[i] = m.positions[i] * placings[p][0] + placings[p][1];
        }
        check_mesh(env, &m, NULL, 2000);
    }
}

static void takes_a_small_object_in_a_large_scene(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 100, 40);
    gpuprim_ray *rays = test_rays(env, &m, 300);
    const float ground[] = {-1e6f, -1e6f, -1, 1e6f, -1e6f, -1, 0, 1e6f, -1};
    memcpy(m.positions, ground, sizeof ground);
    for (uint32_t i = 0; i < 3 * m.triangle_count; i++) {
        m.indices[i] = i < 3 ? i : m.indices[i] < 3 ? 3 : m.indices[i];
    }
    assert_in_range(check_rays(env, &m, NULL, rays, 300), 200, 300);
}

/* Snapped to a lattice, triangles share planes, lie in them and touch everywhere. */
static void agrees_on_random_soups(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 12 * env->effort; round++) {
        mesh m = random_soup(env, 20 + rng_below(&env->rng, 300), 0.3f + rng_unit(&env->rng));
        gpuprim_ray *rays = test_rays(env, &m, 600);
        for (uint32_t i = 0; round % 2 && i < 9 * m.triangle_count; i++) {
            m.positions[i] = roundf(4 * m.positions[i]) - 2;
        }
        for (uint32_t i = 0; round % 2 && i < 3 * 600; i++) {
            rays[i / 3].origin[i % 3] = (float)rng_below(&env->rng, 13) / 2 - 3;
            rays[i / 3].direction[i % 3] = (float)rng_below(&env->rng, 3) - 1;
        }
        assert_in_range(check_rays(env, &m, NULL, rays, 600), 10, 600);
        test_release(env);
    }
}

static void agrees_on_the_data_meshes(void **state) {
    test_env *env = *state;
    const char *files[] = {"CornellBox-Original.obj", "platonic_shelf_big_endian.ply", "spot.obj",
                           "stanford-bunny.obj"};
    const uint32_t triangles[] = {36, 80, 5856, 69451};
    for (size_t i = 0; i < 4; i++) {
        mesh m = test_data_mesh(env, files[i]);
        assert_int_equal(m.triangle_count, triangles[i]);
        check_mesh(env, &m, NULL, (i < 3 ? 2000 : 300) * env->effort);
    }
}

static void validator_notices_damage(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 8, 6);
    size_t size;
    uint32_t *words = tree_words(env, &m, &size);

    uint32_t root = words[3];
    uint32_t leaf = root;
    while (leaf % 4 == 0) {
        leaf = words[leaf + 4];
    }
    const struct {
        uint32_t word, value;
        const char *complaint;
    } damages[] = {{root, words[root] + 1, "do not meet"},
                   {root + 4, root, "cycle"},
                   {leaf / 4 * 4 + 3, root, "does not touch"},
                   {leaf / 4 * 4 + 3, GPUPRIM_NONE, "root's box"},
                   {16, words[16] + 1, "stored triangle"}};
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        uint32_t sound = words[damages[i].word];
        words[damages[i].word] = damages[i].value;
        const char *complaint = ray_tree_validate(words, size, &m);
        if (!complaint || !strstr(complaint, damages[i].complaint)) {
            fail_msg("expected \"%s\", got \"%s\"", damages[i].complaint,
                     complaint ? complaint : "");
        }
        words[damages[i].word] = sound;
    }

    /* Every list that ends with triangle 5 now ends with 6. */
    for (size_t i = 0; i < size / 4; i++) {
        words[i] += words[i] == 0x80000005u;
    }
    assert_string_equal(ray_tree_validate(words, size, &m),
                        "a leaf lacks a triangle that enters it");
}

static void refuses_bad_meshes(void **state) {
    test_env *env = *state;
    const float v[9] = {0};
    const uint32_t i[] = {0, 1, 3};
    const struct {
        gpuprim_ray_tree_desc desc;
        gpuprim_status status;
        const char *message;
    } cases[] = {
        {{NULL, 0, 3, NULL, 0, 1, 0, NULL, 0}, GPUPRIM_ERROR_MISSING, "vertices is null"},
        {{v, 8, 3, NULL, 0, 1, 0, NULL, 0}, GPUPRIM_ERROR_VALUE, "vertex_stride is 8"},
        {{v, SIZE_MAX / 2, 3, NULL, 0, 1, 0, NULL, 0}, GPUPRIM_ERROR_RANGE, "overflows"},
        {{v, 0, 3, i, 0, 1, 0, NULL, 0}, GPUPRIM_ERROR_MISSING, "index_size is 0"},
        {{v, 0, 3, i, 1, 1, 0, NULL, 0}, GPUPRIM_ERROR_VALUE, "index_size is 1"},
        {{v, 0, 3, NULL, 4, 1, 0, NULL, 0}, GPUPRIM_ERROR_MISSING, "indices is null"},
        {{v, 0, 3, i, 4, 1, 0, NULL, 0}, GPUPRIM_ERROR_RANGE, "triangle 0 needs vertex 3"},
        {{v, 0, 3, NULL, 0, 2, 0, NULL, 0}, GPUPRIM_ERROR_RANGE, "triangle 1 needs vertex 3"},
        {{v, 0, 3, NULL, 0, 1, 63, NULL, 0}, GPUPRIM_ERROR_VALUE, "max_bytes_per_triangle is 63"},
        {{v, 0, 3, NULL, 0, UINT32_MAX, 0, NULL, 0}, GPUPRIM_ERROR_LIMIT, "triangle_count"}};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        gpuprim_ray_tree *tree = (gpuprim_ray_tree *)env;
        assert_error(env, cases[c].status, cases[c].message,
                     gpuprim_ray_tree_create(env->gp, &cases[c].desc, &tree));
        assert_null(tree);
    }
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_tree",
                 gpuprim_ray_tree_create(env->gp, &(gpuprim_ray_tree_desc){0}, NULL));
    assert_error(env, GPUPRIM_ERROR_MISSING, "tree is null",
                 gpuprim_ray_tree_get_info(env->gp, NULL, &(gpuprim_ray_tree_info){0}));
    gpuprim_ray_tree_destroy(env->gp, NULL);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_no_triangles),
        cmocka_unit_test(takes_every_layout),
        cmocka_unit_test(reports_its_bounds),
        cmocka_unit_test(keeps_to_any_budget),
        cmocka_unit_test(shrinks_to_the_block_size),
        cmocka_unit_test(skips_triangles_that_cannot_be_hit),
        cmocka_unit_test(takes_duplicate_triangles),
        cmocka_unit_test(takes_a_fan),
        cmocka_unit_test(parts_long_diagonal_triangles),
        cmocka_unit_test(spends_nothing_on_what_no_split_parts),
        cmocka_unit_test(keeps_an_ordinary_tree_small_and_quick),
        cmocka_unit_test(takes_any_place_and_scale),
        cmocka_unit_test(takes_a_small_object_in_a_large_scene),
        cmocka_unit_test(agrees_on_random_soups),
        cmocka_unit_test(agrees_on_the_data_meshes),
        cmocka_unit_test(validator_notices_damage),
        cmocka_unit_test(refuses_bad_meshes),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
