/* Masks, culling and the side that is hit, in gpuprim_trace and in the BVH's module. */
#include "gpuprim/dispatch.h"
#include "ray_world.h"

#include <stdio.h>

static world_answer *trace(test_env *env, const gpuprim_bvh *bvh, const world_query *query,
                           const gpuprim_ray *rays, uint32_t count, bool counts_crossings) {
    gpuprim_trace_desc desc = {.bvh = bvh,
                               .rays = test_view(env, rays, count, sizeof *rays),
                               .count.max = count,
                               .any_hit = query->any_hit,
                               .mask = query->mask,
                               .cull_back_faces = query->culls,
                               .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit)),
                               .out_instances = test_view(env, NULL, count, 4)};
    if (counts_crossings) {
        desc.out_crossings = test_view(env, NULL, count, 4);
    }
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    const gpuprim_hit *hits = test_read(env, desc.out_hits, count, sizeof *hits);
    const uint32_t *instances = test_read(env, desc.out_instances, count, 4);
    const uint32_t *crossings =
        counts_crossings ? test_read(env, desc.out_crossings, count, 4) : NULL;
    world_answer *answers = test_array(env, count, sizeof *answers);
    for (uint32_t i = 0; i < count; i++) {
        answers[i] = (world_answer){hits[i], instances[i], .front = GPUPRIM_NONE,
                                    .crossings = crossings ? crossings[i] : GPUPRIM_NONE};
    }
    return answers;
}

/* `code` defines `uint extra(vec3 origin, vec3 direction)`, whose result goes in `stores`, and the
 * hook `accepts`. */
static gpuprim_kernel *module_kernel(test_env *env, const char *code) {
    static const char start[] =
        "layout(local_size_x = 64) in;\n"
        "layout(std430, binding = 0) readonly buffer Rays { vec4 rays[]; };\n"
        "layout(std430, binding = 1) writeonly buffer Answers { uvec4 answers[]; };\n"
        "GPUPRIM_PARAMS { uint mask, culls; } params;\n";
    static const char end[] =
        "void main() {\n"
        "    uint i = gpuprim_item();\n"
        "    if (i >= gpuprim_item_count()) return;\n"
        "    vec4 o = rays[2u * i], d = rays[2u * i + 1u];\n"
        "    s_cull_back_faces = params.culls != 0u;\n"
        "    s_mask = params.mask;\n"
        "    s_hit hit = s_closest_hit(o.xyz, d.xyz, o.w, d.w);\n"
        "    s_mask = params.mask;\n"
        "    uint crossings = s_count_crossings(o.xyz, d.xyz, o.w, d.w).count;\n"
        "    s_mask = params.mask;\n"
        "    answers[2u * i] =\n"
        "        uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights));\n"
        "    answers[2u * i + 1u] = uvec4(hit.instance, hit.front, crossings, extra(o.xyz, "
        "d.xyz));\n"
        "}\n";
    char source[2048];
    (void)snprintf(source, sizeof source, "%s%s%s", start, code, end);
    const gpuprim_glsl_desc module = {GPUPRIM_MODULE_BVH, "s", .binding = 2, .accept = "accepts"};
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, gpuprim_kernel_create(env->gp, &(gpuprim_kernel_desc){source, NULL, &module, 1},
                                         &kernel));
    return kernel;
}

#define ACCEPT_ALL "bool accepts(uint triangle, vec2 weights, float t) { return true; }\n"
#define NO_EXTRA "uint extra(vec3 origin, vec3 direction) { return 0u; }\n"

static world_answer *run_module(test_env *env, const gpuprim_kernel *kernel, const gpuprim_bvh *bvh,
                                const world_query *query, const gpuprim_ray *rays, uint32_t count) {
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, bvh, &info));
    const uint32_t params[] = {query->mask, query->culls};
    const gpuprim_view answers = test_view(env, NULL, count, sizeof(world_answer));
    const gpuprim_pass pass = {.kernel = kernel,
                               .bindings = {{.view = test_view(env, rays, count, sizeof *rays)},
                                            {.view = answers},
                                            {.view.buffer = info.buffer}},
                               .count.max = count,
                               .params = params,
                               .params_size = sizeof params};
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    return test_read(env, answers, count, sizeof(world_answer));
}

static uint32_t check_all(const world *w, const world_query *query, const gpuprim_ray *rays,
                          const world_answer *answers, uint32_t count) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        found += world_check(w, query, rays, i, &answers[i]);
    }
    return found;
}

/* Traces with the library, without and with crossings, and then with the module. */
static uint32_t check_query(test_env *env, const world *w, const gpuprim_kernel *kernel,
                            const world_query *query, uint32_t count) {
    const gpuprim_ray *rays = test_rays(env, &w->flattened, count);
    check_all(w, query, rays, trace(env, w->bvh, query, rays, count, false), count);
    check_all(w, query, rays, trace(env, w->bvh, query, rays, count, true), count);
    return check_all(w, query, rays, run_module(env, kernel, w->bvh, query, rays, count), count);
}

static void masks_and_culling_agree_with_the_flattened_scene(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 8, 5);
    const world w = test_world(env, &m, 70);
    gpuprim_kernel *kernel = module_kernel(env, ACCEPT_ALL NO_EXTRA);
    const uint32_t masks[] = {0, 1, 6, 0x80000000u, UINT32_MAX};
    for (uint32_t i = 0; i < 4 * sizeof masks / sizeof *masks; i++) {
        const world_query query = {masks[i / 4], .culls = i & 1, .any_hit = i & 2};
        assert_in_range(check_query(env, &w, kernel, &query, 200), 30, 190);
    }
    assert_int_equal(check_query(env, &w, kernel, &(world_query){.mask = 8}, 200), 0);
    gpuprim_kernel_destroy(env->gp, kernel);
    world_destroy(env, &w);
}

static void the_data_meshes_agree(void **state) {
    test_env *env = *state;
    const char *const files[] = {"CornellBox-Original.obj", "platonic_shelf_big_endian.ply",
                                 "spot.obj", "stanford-bunny.obj"};
    (void)test_data_path(env, files[0]);
    gpuprim_kernel *kernel = module_kernel(env, ACCEPT_ALL NO_EXTRA);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const mesh m = test_data_mesh(env, files[i]);
        const world w = test_world(env, &m, 5);
        assert_true(check_query(env, &w, kernel, &(world_query){.mask = 3, .culls = true}, 120) >
                    10);
        assert_true(check_query(env, &w, kernel, &(world_query){.mask = 6}, 120) > 10);
        world_destroy(env, &w);
        test_release(env);
    }
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void a_refit_changes_the_masks(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 6, 4);
    world w = test_world(env, &m, 150);
    const gpuprim_ray *rays = test_rays(env, &w.flattened, 300);
    /* Bit 8 is in no node at first, and then moves among a few instances. */
    const world_query query = {.mask = 8};
    for (uint32_t round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < w.instance_count; i++) {
            w.masks[i] = i % 15 == round ? 8 : i % 2;
        }
        w.build.masks = test_view(env, w.masks, w.instance_count, sizeof *w.masks);
        w.build.refit = true;
        assert_ok(env, gpuprim_bvh_build(env->gp, &w.build));
        const world_answer *answers = trace(env, w.bvh, &query, rays, 300, true);
        assert_in_range(check_all(&w, &query, rays, answers, 300), 20, 280);
    }
    world_destroy(env, &w);
}

static void a_ray_does_not_enter_nodes_that_its_mask_hides(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 6, 4);
    const world w = test_world(env, &m, 150);
    gpuprim_kernel *kernel = module_kernel(
        env, ACCEPT_ALL "uint extra(vec3 origin, vec3 direction) {\n"
                        "    s_impl_trace r = s_impl_start(origin, direction, 0.0, s_UNLIMITED);\n"
                        "    uint steps = 1u;\n"
                        "    while (s_impl_step(r, s_impl_ANY)) steps++;\n"
                        "    return steps;\n"
                        "}\n");
    const world_answer *answers = run_module(env, kernel, w.bvh, &(world_query){.mask = 8},
                                             test_rays(env, &w.flattened, 100), 100);
    for (uint32_t i = 0; i < 100; i++) {
        assert_int_equal(answers[i].stores, 1);
    }
    gpuprim_kernel_destroy(env->gp, kernel);
    world_destroy(env, &w);
}

static void a_hook_that_sets_the_mask_does_not_change_its_ray(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 8, 5);
    const world w = test_world(env, &m, 30);
    gpuprim_kernel *kernel = module_kernel(env, "bool accepts(uint triangle, vec2 weights, float "
                                                "t) { s_mask = 4u; return true; }\n" NO_EXTRA);
    assert_true(check_query(env, &w, kernel, &(world_query){.mask = 3}, 200) > 30);
    gpuprim_kernel_destroy(env->gp, kernel);
    world_destroy(env, &w);
}

/* The points with |x| + |y| + |z| = 4, wound counter-clockwise from outside. */
static mesh octahedron(test_env *env) {
    const mesh m = test_soup(env, NULL, 8);
    for (uint32_t face = 0; face < 8; face++) {
        const bool reversed = (face ^ face >> 1 ^ face >> 2) & 1;
        for (uint32_t axis = 0; axis < 3; axis++) {
            m.positions[9 * face + 3 * (reversed ? 2 - axis : axis) + axis] =
                face >> axis & 1 ? -4 : 4;
        }
    }
    return m;
}

static gpuprim_bvh *build(test_env *env, gpuprim_bvh_build_desc desc) {
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &desc.bvh));
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    return desc.bvh;
}

static gpuprim_bvh *one_instance(test_env *env, const gpuprim_bvh *of, float x, float y, float z) {
    const transform t = {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}}};
    return build(env, (gpuprim_bvh_build_desc){.meshes = &of,
                                               .mesh_count = 1,
                                               .transforms = test_view(env, &t, 1, sizeof t),
                                               .count.max = 1});
}

/* A ray to the centre through each of the octahedron's whole points, which it meets at t = 1. Most
 * of those are on an edge or a vertex. */
static uint32_t rays_through_whole_points(gpuprim_ray rays[66]) {
    uint32_t count = 0;
    for (int i = 0; i < 9 * 9 * 9; i++) {
        const int whole[3] = {i % 9 - 4, i / 9 % 9 - 4, i / 81 - 4};
        const float p[3] = {(float)whole[0], (float)whole[1], (float)whole[2]};
        if (fabsf(p[0]) + fabsf(p[1]) + fabsf(p[2]) == 4) {
            rays[count++] = ray_towards((float[]){2 * p[0], 2 * p[1], 2 * p[2]}, p);
        }
    }
    return count;
}

static void sides_hold_on_edges_and_vertices(void **state) {
    test_env *env = *state;
    const mesh m = octahedron(env);
    gpuprim_bvh *bvhs[2] = {build(env, test_mesh_build_desc(env, NULL, &m))};
    bvhs[1] = one_instance(env, bvhs[0], -1, 1, 1);
    gpuprim_kernel *kernel = module_kernel(env, ACCEPT_ALL NO_EXTRA);
    gpuprim_ray rays[66];
    const uint32_t count = rays_through_whole_points(rays);
    assert_int_equal(count, 66);
    for (uint32_t round = 0; round < 8; round++) {
        const bool from_inside = round & 1;
        const world_query query = {.culls = round & 2};
        for (uint32_t i = 0; i < count; i++) {
            rays[i].t_min = from_inside ? 2 : 0;
        }
        const world_answer *library = trace(env, bvhs[round / 4], &query, rays, count, true);
        const world_answer *module = run_module(env, kernel, bvhs[round / 4], &query, rays, count);
        for (uint32_t i = 0; i < count; i++) {
            const float t = module[i].hit.t;
            assert_true(from_inside && query.culls
                            ? isinf(t)
                            : fabsf(t - (from_inside ? 3.0f : 1.0f)) < 1e-5f);
            assert_int_equal(module[i].front, !from_inside);
            assert_int_equal(module[i].crossings, !from_inside + !query.culls);
            assert_int_equal(library[i].crossings, module[i].crossings);
            assert_int_equal(isinf(library[i].hit.t), isinf(t));
        }
    }
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_bvh_destroy(env->gp, bvhs[0]);
    gpuprim_bvh_destroy(env->gp, bvhs[1]);
}

/* Flattened, a closed mesh has both halves in one plane. Culling leaves the half that faces the
 * ray. */
static void a_flat_instance_keeps_the_sides_of_its_mesh(void **state) {
    test_env *env = *state;
    const mesh m = octahedron(env);
    gpuprim_bvh *own = build(env, test_mesh_build_desc(env, NULL, &m));
    gpuprim_kernel *kernel = module_kernel(
        env, ACCEPT_ALL "uint extra(vec3 origin, vec3 direction) {\n"
                        "    s_hit hit = s_closest_hit(origin, direction, 0.0, s_UNLIMITED);\n"
                        "    return uint(dot(s_normal(0u, hit.triangle), direction) < 0.0);\n"
                        "}\n");
    const gpuprim_ray rays[] = {ray_towards((float[]){9, -3, 1}, (float[]){1, 2, 0}),
                                ray_towards((float[]){-7, 5, -2}, (float[]){1, 2, 0})};
    for (uint32_t round = 0; round < 4; round++) {
        gpuprim_bvh *flat = one_instance(env, own, round & 1 ? -2 : 2, 3, 0);
        const world_query query = {.culls = round & 2};
        const world_answer *answers = run_module(env, kernel, flat, &query, rays, 2);
        for (uint32_t i = 0; i < 2; i++) {
            /* Faces 0 to 3 are the upper half, and win a tie. A negative x turns the mesh over. */
            const bool from_above = i == (round & 1);
            assert_int_equal(answers[i].hit.triangle,
                             (round & 1) + (query.culls && !from_above ? 4 : 0));
            assert_int_equal(answers[i].front, query.culls || from_above);
            assert_int_equal(answers[i].stores, answers[i].front);
            assert_int_equal(answers[i].crossings, query.culls ? 1 : 2);
        }
        gpuprim_bvh_destroy(env->gp, flat);
    }
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_bvh_destroy(env->gp, own);
}

static void culling_does_not_change_what_is_inside(void **state) {
    test_env *env = *state;
    const mesh m = octahedron(env);
    gpuprim_bvh *bvh = build(env, test_mesh_build_desc(env, NULL, &m));
    gpuprim_kernel *kernel = module_kernel(
        env, ACCEPT_ALL "uint extra(vec3 p, vec3 d) { return uint(s_find_side(p).inside); }\n");
    const gpuprim_ray points[] = {{.origin = {1, 0.5f, -1}}, {.origin = {3, 0.5f, -1}}};
    const world_answer *answers =
        run_module(env, kernel, bvh, &(world_query){.culls = true}, points, 2);
    assert_int_equal(answers[0].stores, 1);
    assert_int_equal(answers[1].stores, 0);
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_bvh_destroy(env->gp, bvh);
}

static void a_mask_hides_no_triangle(void **state) {
    test_env *env = *state;
    const mesh m = test_torus(env, 12, 6);
    const tracer t = test_tracer(env, &m);
    const gpuprim_ray *rays = test_rays(env, &m, 200);
    const gpuprim_trace_desc desc = {.tree = t.tree,
                                     .bvh = t.bvh,
                                     .rays = test_view(env, rays, 200, sizeof *rays),
                                     .count.max = 200,
                                     .mask = 0x80000000u,
                                     .out_hits = test_view(env, NULL, 200, sizeof(gpuprim_hit))};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    const gpuprim_hit *hits = test_read(env, desc.out_hits, 200, sizeof *hits);
    assert_true(test_check_hits(&m, rays, hits, 200, false) >= 100);
    tracer_destroy(env, t);
}

static void a_ray_tree_refuses_culling(void **state) {
    test_env *env = *state;
    const mesh m = octahedron(env);
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    const gpuprim_trace_desc desc = {.tree = tree,
                                     .rays = test_view(env, NULL, 1, sizeof(gpuprim_ray)),
                                     .count.max = 1,
                                     .cull_back_faces = true,
                                     .out_flags = test_view(env, NULL, 1, 4)};
    assert_error(env, GPUPRIM_ERROR_VALUE, "cull_back_faces needs a bvh",
                 gpuprim_trace(env->gp, &desc));
    assert_int_equal(test_read_word(env, desc.out_flags), TEST_GUARD);
    gpuprim_ray_tree_destroy(env->gp, tree);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_and_culling_agree_with_the_flattened_scene),
        cmocka_unit_test(the_data_meshes_agree),
        cmocka_unit_test(a_refit_changes_the_masks),
        cmocka_unit_test(a_ray_does_not_enter_nodes_that_its_mask_hides),
        cmocka_unit_test(a_hook_that_sets_the_mask_does_not_change_its_ray),
        cmocka_unit_test(sides_hold_on_edges_and_vertices),
        cmocka_unit_test(a_flat_instance_keeps_the_sides_of_its_mesh),
        cmocka_unit_test(culling_does_not_change_what_is_inside),
        on_both_structures(a_mask_hides_no_triangle),
        cmocka_unit_test(a_ray_tree_refuses_culling),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
