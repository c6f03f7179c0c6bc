/* Hosts' kernels whose main is P_closest_hits or P_any_hits. */
#include "gpuprim/gpuprim.h"
#include "ray_world.h"

#include <glad/gl.h>

#include <stdio.h>
#include <string.h>

#define BLOCKS                                                                                     \
    "layout(std430, binding = 0) readonly buffer Rays { vec4 rays[]; };\n"                         \
    "struct Answer { uvec4 hit; uint instance, front, crossings, stores; };\n"                     \
    "layout(std430, binding = 1) buffer Answers { Answer answers[]; };\n"

/* A ray's mask is its index's remainder by 7. */
#define LOAD                                                                                       \
    "s_ray load(uint i) {\n"                                                                       \
    "    vec4 o = rays[2u * i], d = rays[2u * i + 1u];\n"                                          \
    "    return s_ray(o.xyz, o.w, d.xyz, d.w, i % 7u);\n"                                          \
    "}\n"

#define STORE_HIT                                                                                  \
    "    answers[i].hit = uvec4(floatBitsToUint(h.t), h.triangle, floatBitsToUint(h.weights));\n"  \
    "    atomicAdd(answers[i].stores, h.complete && i == gpuprim_item() ? 1u : 100u);\n"

#define STORE                                                                                      \
    "void store(uint i, s_hit h) {\n" STORE_HIT "    answers[i].instance = h.instance;\n"          \
    "    answers[i].front = uint(h.front);\n"                                                      \
    "    answers[i].crossings = GPUPRIM_NONE;\n"                                                   \
    "}\n"

#define HOOK                                                                                       \
    "bool accepts(uint triangle, vec2 weights, float t) {\n"                                       \
    "    return (triangle + s_current_instance + gpuprim_item()) % 3u != 0u;\n"                    \
    "}\n"

#define GROUP "layout(local_size_x = 64) in;\n"
#define FUNCTIONS BLOCKS LOAD STORE HOOK

static const gpuprim_glsl_desc hooked = {GPUPRIM_MODULE_BVH, "s", .binding = 2,
                                         .accept = "accepts"};

static gpuprim_status create(test_env *env, const char *source, const gpuprim_glsl_desc *modules,
                             uint32_t count, gpuprim_kernel **out_kernel) {
    const gpuprim_kernel_desc desc = {source, "paths", modules, count};
    return gpuprim_kernel_create(env->gp, &desc, out_kernel);
}

static gpuprim_view view_of(test_env *env, const gpuprim_bvh *bvh) {
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, bvh, &info));
    return (gpuprim_view){.buffer = info.buffer};
}

/* Enough that each lane takes several on this device, and within strict mode's 16 MiB. */
static uint32_t many_rays(const test_env *env) {
    return env->software ? 9001 : 520001;
}

/* Adds the rays and the answers to the pass, and checks that it stores each of `count` items once.
 */
static const world_answer *run(test_env *env, gpuprim_pass pass, const gpuprim_ray *rays,
                               uint32_t count) {
    const uint32_t room = pass.count.max + 1;
    pass.bindings[0].view = test_view(env, rays, pass.count.max, sizeof *rays);
    pass.bindings[1].view = test_view(env, NULL, room, sizeof(world_answer));
    pass.bindings[1].item_size = sizeof(world_answer);
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    const world_answer *answers = test_read(env, pass.bindings[1].view, room, sizeof *answers);
    for (uint32_t i = 0; i < room; i++) {
        assert_int_equal(answers[i].stores - TEST_GUARD, i < count);
    }
    return answers;
}

/* Checks up to a thousand of the answers. The query's mask is that of the rays that have none. */
static uint32_t check_some(rng *random, const world *w, world_query query, const gpuprim_ray *rays,
                           const world_answer *answers, uint32_t count) {
    const uint32_t otherwise = query.mask;
    uint32_t found = 0;
    for (uint32_t sample = 0; sample < count && sample < 1000; sample++) {
        const uint32_t i = count > 1000 ? rng_below(random, count) : sample;
        query.mask = i % 7 != 0 ? i % 7 : otherwise;
        found += world_check(w, &query, rays, i, &answers[i]);
    }
    return found;
}

static world small_world(test_env *env) {
    const mesh m = test_torus(env, 6, 4);
    return test_world(env, &m, 15);
}

static void check_kernel(test_env *env, const char *source, world_query query) {
    const world w = small_world(env);
    const uint32_t count = many_rays(env);
    const gpuprim_ray *rays = test_rays(env, &w.flattened, count);
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, create(env, source, &hooked, 1, &kernel));
    const gpuprim_pass pass = {kernel, .bindings[2].view = view_of(env, w.bvh), .count.max = count};
    query.rejects_every = 3;
    assert_in_range(check_some(&env->rng, &w, query, rays, run(env, pass, rays, count), count), 100,
                    950);
    gpuprim_kernel_destroy(env->gp, kernel);
    world_destroy(env, &w);
    test_release(env);
}

static void any_local_size_traces_each_item_once(void **state) {
    test_env *env = *state;
    GLint most = 0;
    glGetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &most);
    const int sizes[][3] = {{1, 1, 1}, {13, 1, 1}, {5, 7, 3}, {most / 8, 8, 1}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        char source[2048];
        (void)snprintf(source, sizeof source,
                       "layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;\n%s"
                       "void main() { s_closest_hits(load, store); }\n",
                       sizes[i][0], sizes[i][1], sizes[i][2], FUNCTIONS);
        check_kernel(env, source, (world_query){0});
    }
}

static void any_hits_follow_the_modules_variables(void **state) {
    check_kernel(*state,
                 GROUP FUNCTIONS "void main(void) {\n"
                                 "    s_cull_back_faces = true;\n"
                                 "    s_mask = 0x80000000u; // for the rays that have none\n"
                                 "    s_any_hits(load, store);\n"
                                 "}\n",
                 (world_query){.mask = 0x80000000u, .culls = true, .any_hit = true});
}

static void macros_may_choose_the_loop_and_have_any_name(void **state) {
    check_kernel(*state,
                 "#define lane 1\n#define walk 2\n#define goal 3\n" GROUP FUNCTIONS
                 "#define item 4\n#define walking 5\n#define outcome 6\n#define hit 7\n"
                 "void main() {\n"
                 "#ifdef SHADOWS\n"
                 "    if (gpuprim_item() == 0u) return;\n"
                 "    s_mask = 1u;\n"
                 "#else\n"
                 "    s_closest_hits(load, store);\n"
                 "#endif\n"
                 "}\n",
                 (world_query){0});
}

static void counts_may_be_small_on_the_gpu_or_folded(void **state) {
    test_env *env = *state;
    gpuprim_context_desc few_groups = env->desc;
    few_groups.limits.group_count = 32;
    test_env folded = *env;
    folded.gp = test_context(env, &few_groups);
    env = &folded;
    const world w = small_world(env);
    const uint32_t most = many_rays(env);
    const gpuprim_ray *rays = test_rays(env, &w.flattened, most);
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, create(env,
                          GROUP BLOCKS LOAD STORE HOOK
                          "s_ray load_own(uint i) { return load(gl_GlobalInvocationID.x); }\n"
                          "void main() { s_closest_hits(load_own, store); }\n",
                          &hooked, 1, &kernel));
    const uint32_t counts[] = {0, 1, 64, 65, most / 2, most};
    for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
        const uint32_t count = counts[i / 2];
        const gpuprim_pass pass = {kernel, .bindings[2].view = view_of(env, w.bvh),
                                   .count = i % 2 ? test_gpu_count(env, count, most)
                                                  : (gpuprim_count){.max = count}};
        if (pass.count.max > 0) {
            check_some(&env->rng, &w, (world_query){.rejects_every = 3}, rays,
                       run(env, pass, rays, count), count);
        }
    }
    gpuprim_kernel_destroy(env->gp, kernel);
    world_destroy(env, &w);
}

/* The ray tree runs the loop, and `store` traces each ray through a BVH of the same mesh too. */
static void a_ray_tree_traces_beside_another_module(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 10, 6);
    const world w = test_world(env, &m, 1);
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    const gpuprim_glsl_desc modules[] = {{GPUPRIM_MODULE_BVH, "other", .binding = 3},
                                         {GPUPRIM_MODULE_RAY_TREE, "s", .binding = 2}};
    gpuprim_kernel *kernel = NULL;
    assert_ok(env,
              create(env,
                     GROUP BLOCKS LOAD
                     "void store(uint i, s_hit h) {\n" STORE_HIT "    s_ray r = load(i);\n"
                     "    answers[i].instance =\n"
                     "        other_closest_hit(r.origin, r.direction, 0.0, r.t_max).triangle;\n"
                     "}\n"
                     "void main() { s_closest_hits(load, store); }\n",
                     modules, 2, &kernel));
    const uint32_t count = many_rays(env);
    const gpuprim_ray *rays = test_rays(env, &m, count);
    const gpuprim_pass pass = {kernel, .bindings[2].view.buffer = info.buffer,
                               .bindings[3].view = view_of(env, w.mesh_bvh), .count.max = count};
    const world_answer *answers = run(env, pass, rays, count);
    uint32_t alike = 0;
    for (uint32_t i = 0; i < count; i++) {
        test_check_hits(&m, &rays[i], &answers[i].hit, i % (count / 1000) == 0, false);
        alike += answers[i].instance == answers[i].hit.triangle;
    }
    assert_in_range(alike, count - count / 100, count);
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_ray_tree_destroy(env->gp, tree);
    world_destroy(env, &w);
}

static void a_main_that_does_more_is_refused(void **state) {
    test_env *env = *state;
    const char *const endings[] = {
        "void main() { if (gpuprim_item() > 9u) return; s_any_hits(load, store); }",
        "void main() { if (gpuprim_item() > 9u) s_any_hits(load, store); }",
        "void main() { s_mask = gpuprim_item(); s_any_hits(load, store); }",
        "void main() { for (int i = 0; i < 2; i++) { s_any_hits(load, store); } }",
        "void main() { s_any_hits(load, store); answers[gpuprim_item()].stores++; }",
        "void main() { s_any_hits(load, store); s_closest_hits(load, store); }",
        "void trace() { s_any_hits(load, store); } void main() { trace(); trace(); }"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char source[2048];
        (void)snprintf(source, sizeof source, "%s%s\n", GROUP FUNCTIONS, endings[i]);
        gpuprim_kernel *kernel = NULL;
        assert_error(env, GPUPRIM_ERROR_VALUE, "in paths, s_any_hits must be the whole of main",
                     create(env, source, &hooked, 1, &kernel));
        assert_null(kernel);
    }
}

static void the_loop_takes_only_a_plain_count(void **state) {
    test_env *env = *state;
    const world w = small_world(env);
    const gpuprim_glsl_desc plain = {GPUPRIM_MODULE_BVH, "s", .binding = 2};
    gpuprim_kernel *kernel = NULL;
    gpuprim_pass pass = {.bindings = {{.view = test_view(env, NULL, 1, sizeof(gpuprim_ray))},
                                      {.view = test_view(env, NULL, 1, sizeof(world_answer))},
                                      {.view = view_of(env, w.bvh)}},
                         .count.max = 1,
                         .count_is_groups = true};
    const gpuprim_dispatch_desc desc = {&pass, 1};
    assert_ok(env, create(env,
                          GROUP BLOCKS LOAD
                          "void store(uint i, s_hit h) { answers[i].stores = h.triangle; }\n"
                          "void main() { s_any_hits(load, store); }\n",
                          &plain, 1, &kernel));
    pass.kernel = kernel;
    assert_error(env, GPUPRIM_ERROR_VALUE,
                 "count_is_groups, but the closest_hits or any_hits of paths",
                 gpuprim_dispatch(env->gp, &desc));
    pass.count_is_groups = false;
    pass.count.max = 0;
    pass.extent[1] = 1;
    assert_error(env, GPUPRIM_ERROR_VALUE, "an extent, but the closest_hits or any_hits of paths",
                 gpuprim_dispatch(env->gp, &desc));
    gpuprim_kernel_destroy(env->gp, kernel);

    assert_ok(env, create(env,
                          GROUP FUNCTIONS "void main() {\n"
                                          "#ifdef TRACES\n"
                                          "    s_any_hits(load, store);\n"
                                          "#else\n"
                                          "    answers[0].hit.x = gpuprim_item_count();\n"
                                          "#endif\n"
                                          "}\n",
                          &hooked, 1, &kernel));
    pass.kernel = kernel;
    assert_ok(env, gpuprim_dispatch(env->gp, &desc));
    assert_int_equal(test_read_word(env, pass.bindings[1].view), 1);
    gpuprim_kernel_destroy(env->gp, kernel);
    world_destroy(env, &w);
}

static void a_module_that_the_kernel_does_not_list_has_no_loop(void **state) {
    test_env *env = *state;
    const char *module = NULL;
    assert_ok(env, gpuprim_glsl(env->gp, &hooked, &module));
    static const char rest[] = GROUP FUNCTIONS "void main() { s_closest_hits(load, store); }\n";
    const size_t size = strlen(module) + sizeof rest;
    char *source = test_array(env, size, 1);
    (void)snprintf(source, size, "%s%s", module, rest);
    gpuprim_kernel *kernel = NULL;
    assert_error(env, GPUPRIM_ERROR_COMPILE,
                 "s_closest_hits_needs_a_dispatcher_kernel_that_lists_this_module",
                 create(env, source, NULL, 0, &kernel));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_local_size_traces_each_item_once),
        cmocka_unit_test(any_hits_follow_the_modules_variables),
        cmocka_unit_test(macros_may_choose_the_loop_and_have_any_name),
        cmocka_unit_test(counts_may_be_small_on_the_gpu_or_folded),
        cmocka_unit_test(a_ray_tree_traces_beside_another_module),
        cmocka_unit_test(a_main_that_does_more_is_refused),
        cmocka_unit_test(the_loop_takes_only_a_plain_count),
        cmocka_unit_test(a_module_that_the_kernel_does_not_list_has_no_loop),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
