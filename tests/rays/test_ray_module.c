/* The ray tree's GLSL module, in a host's compute and fragment shaders. */
#include "gpuprim/dispatch.h"
#include "ray_fixture.h"

#include <glad/gl.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 32,
    RAYS = SIDE * SIDE
};

/* A shader's `answer` function turns a ray into the words of a gpuprim_hit, or into other words. */
static const char ray_blocks[] =
    "layout(std430, binding = 0) readonly buffer Rays { vec4 rays[]; };\n"
    "#define RAY(i) rays[2u * i].xyz, rays[2u * i + 1u].xyz, rays[2u * i].w, rays[2u * i + 1u].w\n"
    "#define WORDS(h) uvec4(floatBitsToUint(h.t), h.triangle, floatBitsToUint(h.weights))\n";

static const char compute_main[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 1) writeonly buffer Answers { uvec4 answers[]; };\n"
    "void main() {\n"
    "    uint i = gpuprim_item();\n"
    "    if (i < gpuprim_item_count()) answers[i] = answer(i);\n"
    "}\n";

static gpuprim_view tree_view(test_env *env, const gpuprim_ray_tree *tree) {
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    return (gpuprim_view){.buffer = info.buffer};
}

/* The first mesh's tree is "a", with the hook if one is named, and the second's is "b". */
static void *run_kernel(test_env *env, const char *answer, const char *hook, const mesh *meshes,
                        uint32_t mesh_count, const gpuprim_ray *rays) {
    const gpuprim_glsl_desc modules[] = {
        {.module = GPUPRIM_MODULE_RAY_TREE, .prefix = "a", .binding = 2, .accept = hook},
        {.module = GPUPRIM_MODULE_RAY_TREE, .prefix = "b", .binding = 3}};
    char source[2048];
    (void)snprintf(source, sizeof source, "%s%s%s", ray_blocks, answer, compute_main);
    gpuprim_kernel *kernel;
    gpuprim_kernel_desc desc = {.source = source, .modules = modules, .module_count = mesh_count};
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));

    gpuprim_pass pass = {.kernel = kernel,
                         .bindings = {{.view = test_view_at(env, rays, RAYS, 32, 0, 32)},
                                      {.view = test_view_at(env, NULL, RAYS, 16, 0, 16)}},
                         .count.max = RAYS};
    gpuprim_view answers = pass.bindings[1].view;
    pass.bindings[0].view.stride = pass.bindings[1].view.stride = 0;
    gpuprim_ray_tree *trees[2] = {NULL, NULL};
    for (uint32_t i = 0; i < mesh_count; i++) {
        trees[i] = test_ray_tree(env, &meshes[i], NULL);
        pass.bindings[2 + i].view = tree_view(env, trees[i]);
    }
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_ray_tree_destroy(env->gp, trees[0]);
    gpuprim_ray_tree_destroy(env->gp, trees[1]);
    return test_read(env, answers, RAYS, 16);
}

static void two_trees_share_a_shader(void **state) {
    test_env *env = *state;
    const mesh meshes[] = {test_torus(env, 20, 10), test_torus(env, 5, 3)};
    gpuprim_ray *rays = test_rays(env, &meshes[0], RAYS);
    gpuprim_hit *hits = run_kernel(env,
                                   "uvec4 answer(uint i) {\n"
                                   "    a_hit first = a_closest_hit(RAY(i));\n"
                                   "    b_hit second = b_any_hit(RAY(i));\n"
                                   "    if (!first.complete || !second.complete ||\n"
                                   "        first.found == isinf(first.t)) return uvec4(~0u);\n"
                                   "    return i < 512u ? WORDS(first) : WORDS(second);\n"
                                   "}\n",
                                   NULL, meshes, 2, rays);
    assert_in_range(test_check_hits(&meshes[0], rays, hits, 512, false), 256, 500);
    assert_in_range(test_check_hits(&meshes[1], rays + 512, hits + 512, 512, true), 50, 500);
}

static void the_hook_sees_and_rejects_hits(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 20, 10);
    gpuprim_ray *rays = test_rays(env, &m, RAYS);
    gpuprim_hit *hits =
        run_kernel(env,
                   "uvec4 answer(uint i) {\n"
                   "    a_hit hit = a_closest_hit(RAY(i));\n"
                   "    return WORDS(hit);\n"
                   "}\n"
                   "bool opaque(uint triangle, vec2 weights, float t) {\n"
                   "    return triangle % 3u != 0u && weights.y < 0.5 && t > 0.25;\n"
                   "}\n",
                   "opaque", &m, 1, rays);

    /* What the hook leaves of a triangle is a trapezium, which is two triangles. */
    const float parts[6][2] = {{0, 0}, {1, 0}, {0.5f, 0.5f}, {0, 0}, {0.5f, 0.5f}, {0, 0.5f}};
    mesh opaque = test_soup(env, NULL, 2 * m.triangle_count);
    for (uint32_t i = 0; i < 18 * m.triangle_count; i++) {
        const float *w = parts[i / 3 % 6];
        float a = mesh_corner(&m, i / 18, 0)[i % 3];
        float point = a + w[0] * (mesh_corner(&m, i / 18, 1)[i % 3] - a) +
                      w[1] * (mesh_corner(&m, i / 18, 2)[i % 3] - a);
        opaque.positions[i] = i / 18 % 3 ? point : 0;
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < RAYS; i++) {
        test_check_hits(hits[i].triangle == GPUPRIM_NONE ? &(mesh){0} : &m, &rays[i], &hits[i], 1,
                        true);
        if (hits[i].triangle != GPUPRIM_NONE) {
            assert_true(hits[i].triangle % 3 != 0 && hits[i].weights[1] < 0.5f &&
                        hits[i].t > 0.25f);
            found++;
        }
        rays[i].t_min = 0.25f;
        rays[i].t_max = hits[i].t;
        test_check_hits(&opaque, &rays[i], &(gpuprim_hit){INFINITY, GPUPRIM_NONE, {0, 0}}, 1,
                        false);
    }
    assert_in_range(found, RAYS / 4, RAYS);
}

static void gives_corners_and_normals(void **state) {
    test_env *env = *state;
    const float corners[] = {1, 2, 3, 1, 6, 6, 3, 2, 3, 7, 7, 7, 8, 8, 8, 9, 9, 9};
    mesh m = test_soup(env, corners, 2);
    const float *got = run_kernel(env,
                                  "uvec4 answer(uint i) {\n"
                                  "    uint t = i < 12u ? i / 4u : ~0u;\n"
                                  "    vec3 v = i % 4u < 3u ? a_corners(t)[i % 4u] : a_normal(t);\n"
                                  "    return floatBitsToUint(vec4(v, 0.0));\n"
                                  "}\n",
                                  NULL, &m, 1, test_array(env, RAYS, sizeof(gpuprim_ray)));
    /* Then zeros: for a triangle with no area, one past the end, and GPUPRIM_NONE. */
    const float expected[16][4] = {{1, 2, 3}, {1, 6, 6}, {3, 2, 3}, {0, 0.6f, -0.8f}};
    for (int i = 0; i < 64; i++) {
        assert_true(fabsf(got[i] - expected[i / 4][i % 4]) < 1e-6f);
    }
}

/* One ray has to test 70,000 triangles, which is more trips than llvmpipe 22 allows. */
static void a_cut_loop_is_reported(void **state) {
    test_env *env = *state;
    mesh m = test_soup(env, NULL, 70000);
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    for (uint32_t i = 0; i < m.triangle_count; i++) {
        memcpy(m.positions + 9 * i, corners, sizeof corners);
    }
    gpuprim_ray *rays = test_array(env, RAYS, sizeof *rays);
    rays[0] = (gpuprim_ray){{0.2f, 0.2f, 1}, 0, {0, 0, -1}, 9};
    const uint32_t *complete = run_kernel(env,
                                          "uvec4 answer(uint i) {\n"
                                          "    a_hit hit = a_closest_hit(RAY(i));\n"
                                          "    return uvec4(hit.complete, hit.triangle, 0u, 0u);\n"
                                          "}\n",
                                          NULL, &m, 1, rays);
    assert_int_equal(complete[0], !env->loop_limit);
    assert_int_equal(complete[4 * (RAYS - 1)], 1);
    assert_int_equal(test_take_faults(env), env->loop_limit ? GPUPRIM_FAULT_LOOP_CUT : 0);

    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    test_trace(env, tree, rays, 1, false);
    assert_int_equal(test_take_faults(env), env->loop_limit ? GPUPRIM_FAULT_LOOP_CUT : 0);
    gpuprim_ray_tree_destroy(env->gp, tree);
}

static void works_in_a_fragment_shader(void **state) {
    test_env *env = *state;
    const char *fragment[] = {host_gl_version_line(), NULL, ray_blocks,
                              "out uvec4 words;\n"
                              "void main() {\n"
                              "    uint i = uint(gl_FragCoord.y) * 32u + uint(gl_FragCoord.x);\n"
                              "    scene_hit hit = scene_closest_hit(RAY(i));\n"
                              "    words = WORDS(hit);\n"
                              "}\n"};
    gpuprim_glsl_desc module = {.module = GPUPRIM_MODULE_RAY_TREE, .prefix = "scene", .binding = 5};
    assert_ok(env, gpuprim_glsl(env->gp, &module, &fragment[1]));
    mesh m = test_torus(env, 20, 10);
    gpuprim_ray *rays = test_array(env, RAYS, sizeof *rays);
    rays_from_camera(&m, rays, SIDE);
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, test_view_at(env, rays, RAYS, 32, 0, 32).buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, tree_view(env, tree).buffer);
    const gpuprim_hit *hits = test_draw_words(env, fragment, 4, SIDE);
    gpuprim_ray_tree_destroy(env->gp, tree);
    assert_in_range(test_check_hits(&m, rays, hits, RAYS, false), RAYS / 3, RAYS - RAYS / 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_trees_share_a_shader),
        cmocka_unit_test(the_hook_sees_and_rejects_hits),
        cmocka_unit_test(gives_corners_and_normals),
        cmocka_unit_test(a_cut_loop_is_reported),
        cmocka_unit_test(works_in_a_fragment_shader),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
