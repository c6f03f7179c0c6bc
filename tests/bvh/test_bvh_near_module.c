/* Closest points and sides in the BVH's module: through instances, and with the hook. */
#include "gpuprim/dispatch.h"
#include "walk_fixture.h"

#include <string.h>

enum {
    QUERIES = 256,
    INSTANCES = 40
};

/* Rings that overlap. Part k is what the hooks here leave of the ring in the instances 3n + k. */
typedef struct world {
    subject ring, rings;
    transform transforms[INSTANCES];
    uint32_t masks[INSTANCES], part_indices[INSTANCES];
    scene parts[3];
} world;

#define IS_KEPT "(triangle + bvh_current_instance) % 3u == 0u"

static world *world_build(test_env *env) {
    world *w = test_array(env, 1, sizeof *w);
    const mesh m = test_torus(env, 24, 12);
    for (uint32_t i = 0; i < INSTANCES; i++) {
        float place[3];
        points_in_box(&(box){{-3, -3, -3}, {3, 3, 3}}, &env->rng, place, 1);
        w->transforms[i] = random_transform(&env->rng, (float[]){i % 2 ? -1 : 1, 0.5f, 2}, place);
        w->masks[i] = i % 4;
        w->part_indices[i] = i % 3;
    }
    for (uint32_t k = 0; k < 3; k++) {
        const mesh part = test_soup(env, NULL, m.triangle_count);
        for (uint32_t i = 0; i < 9 * m.triangle_count; i++) {
            part.positions[i] = (i / 9 + k) % 3 ? NAN : mesh_corner(&m, i / 9, i / 3 % 3)[i % 3];
        }
        w->parts[k] = scene_of_mesh(&part);
    }
    w->rings.placed.masks = w->masks;
    subject_set_mesh(env, &w->ring, &m, false);
    subject_set_instances(env, &w->rings, &w->ring, 1, w->transforms, INSTANCES, false);
    return w;
}

static void world_destroy(test_env *env, world *w) {
    subject_destroy(env, &w->rings);
    subject_destroy(env, &w->ring);
    for (size_t k = 0; k < 3; k++) {
        scene_free(&w->parts[k]);
    }
}

/* What the hooks leave of the rings, or of the one ring. */
static placed_meshes kept_of(const world *w, const subject *s) {
    static const transform identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    return s == &w->ring ? (placed_meshes){w->parts, &identity, .count = 1}
                         : (placed_meshes){w->parts,        w->transforms, INSTANCES,
                                           w->part_indices, w->masks,      s->placed.query_mask};
}

typedef struct point_answer {
    gpuprim_hit hit;
    uint32_t instance;
    float point[3];
    uint32_t extra;
} point_answer;

#define PUT_CLOSEST                                                                                \
    "bool put(uint at, bvh_closest c, bool extra) {\n"                                             \
    "    uvec4 hit = floatBitsToUint(vec4(c.distance, 0.0, c.weights)) | uvec4(0u, c.triangle, "   \
    "0u, 0u);\n"                                                                                   \
    "    uvec4 rest = uvec4(c.instance, floatBitsToUint(c.point));\n"                              \
    "    for (uint i = 0u; i < 8u; i++) answers[at + i] = i < 4u ? hit[i & 3u] : rest[i & 3u];\n"  \
    "    answers[at + 8u] = uint(extra);\n"                                                        \
    "    return c.complete && c.found == (c.instance != bvh_NONE);\n"                              \
    "}\n"

static const point_answer *ask(test_env *env, const subject *s, const placed_meshes *expected,
                               const float *points, module_batch b) {
    b.queries = points;
    b.query_size = sizeof(float[3]);
    b.count = QUERIES;
    b.answer_words = sizeof(point_answer) / 4;
    const point_answer *got = run_module_batch(env, s, b);
    for (size_t i = 0; i < QUERIES; i++) {
        const char *wrong = placed_check_closest(expected, points + 3 * i, 1, &got[i].hit,
                                                 got[i].instance, got[i].point);
        if (wrong) {
            fail_msg("query %zu: %s", i, wrong);
        }
    }
    return got;
}

static uint32_t count_extras(const point_answer *got) {
    uint32_t extras = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        extras += got[i].extra;
    }
    return extras;
}

static float *points_within(test_env *env, const subject *s) {
    float *points = test_array(env, QUERIES, sizeof(float[3]));
    points_in_box(&s->scene.bounds, &env->rng, points, QUERIES);
    for (size_t i = 0; i < 3 * QUERIES; i++) {
        points[i] *= 0.8f;
    }
    return points;
}

/* The work budget does not limit a side. */
static void finds_points_and_sides_under_a_mask(void **state) {
    test_env *env = *state;
    const module_batch batch = {.source = PUT_CLOSEST
                                "bool answer(uint first) {\n"
                                "    bvh_closest closest = bvh_closest_point(three(0u), 1.0);\n"
                                "    bvh_work_budget = 1u;\n"
                                "    bvh_side side = bvh_find_side(three(0u));\n"
                                "    return put(first, closest, side.inside) && side.complete;\n"
                                "}\n"};
    world *w = world_build(env);
    const float *points = points_within(env, &w->rings);
    for (uint32_t mask = 0; mask < 3; mask++) {
        w->rings.placed.query_mask = mask;
        const point_answer *got = ask(env, &w->rings, &w->rings.placed, points, batch);
        for (size_t i = 0; i < QUERIES; i++) {
            assert_true(placed_allows_side(&w->rings.placed, points + 3 * i, false, got[i].extra));
        }
        assert_in_range(count_extras(got), 3, QUERIES / 2);
    }
    world_destroy(env, w);
}

/* Runs the batch on triangles and on instances. No query's extra word may be set. */
static void check_hook(test_env *env, module_batch batch) {
    world *w = world_build(env);
    w->rings.placed.query_mask = 1;
    for (int instanced = 0; instanced < 2; instanced++) {
        const subject *s = instanced ? &w->rings : &w->ring;
        const placed_meshes kept = kept_of(w, s);
        assert_int_equal(count_extras(ask(env, s, &kept, points_within(env, s), batch)), 0);
    }
    world_destroy(env, w);
}

static void the_hook_chooses_triangles(void **state) {
    const module_batch batch = {.accept_closest = "keep",
                                .source =
                                    PUT_CLOSEST "bool keep(uint triangle) { return " IS_KEPT "; }\n"
                                                "bool answer(uint first) { return put(first, "
                                                "bvh_closest_point(three(0u), 1.0), false); }\n"};
    check_hook(*state, batch);
    test_env slow = test_with_fallbacks(*state);
    check_hook(&slow, batch);
}

/* A hook that runs `checks` on its triangle, and then leaves another mask and budget behind. */
#define HOOK_THAT(checks)                                                                          \
    PUT_CLOSEST                                                                                    \
    "bool confused = false;\n"                                                                     \
    "uvec2 own;\n"                                                                                 \
    "bool keep(uint triangle) {\n"                                                                 \
    "    bool kept = " IS_KEPT ";\n"                                                               \
    "    own = uvec2(bvh_current_instance, triangle);\n"                                           \
    "    vec3 centre = bvh_corners(own.x, own.y) * vec3(1.0 / 3.0);\n"                             \
    "    vec3 normal = bvh_normal(own.x, own.y);\n" checks "    bvh_mask = 0u;\n"                  \
    "    bvh_work_budget = 0u;\n"                                                                  \
    "    return kept;\n"                                                                           \
    "}\n"                                                                                          \
    "bool answer(uint first) {\n"                                                                  \
    "    bvh_closest closest = bvh_closest_point(three(0u), 1.0);\n"                               \
    "    return put(first, closest, confused);\n"                                                  \
    "}\n"

static void the_hook_may_walk_and_find_sides(void **state) {
    const char source[] = HOOK_THAT(
        "    uint expected = bvh_item_count() == 40u ? own.x : own.y, met = 0u;\n"
        "    bvh_work_budget = bvh_NONE;\n"
        "    bvh_walk walk = bvh_walk_sphere(centre, 1e-3);\n"
        "    bvh_for_each(walk, item) met += uint(item.index == expected);\n"
        "    if (met != 1u || !bvh_find_side(centre - 1e-2 * normal).inside) confused = true;\n");
    check_hook(*state, (module_batch){source, .accept_closest = "keep"});
}

/* The second ray starts after the first one's hook has run. The compiler cannot know their number,
 * and so keeps one copy of the trace. */
static void the_hook_may_trace_rays_that_have_a_hook(void **state) {
    const char source[] = HOOK_THAT(
        "    for (uint i = 0u; i < min(bvh_item_count(), 2u); i++) {\n"
        "        normal = -normal;\n"
        "        if (!bvh_closest_hit(centre - normal, normal, 0.0, 2.0).found) confused = true;\n"
        "    }\n") "bool is_own(uint triangle, vec2 weights, float t) {\n"
                   "    return uvec2(bvh_current_instance, triangle) == own;\n"
                   "}\n";
    check_hook(*state, (module_batch){source, .accept = "is_own", .accept_closest = "keep"});
}

/* A ray's hook finds the point at every crossing, and must leave the ray as it was. */
static void a_rays_hook_may_find_a_hooked_point(void **state) {
    const module_batch batch = {
        .accept = "search",
        .accept_closest = "keep",
        .source = PUT_CLOSEST
        "bool searches = false, confused = false;\n"
        "bvh_closest closest;\n"
        "bool keep(uint triangle) { return " IS_KEPT "; }\n"
        "bool search(uint triangle, vec2 weights, float t) {\n"
        "    uint instance = bvh_current_instance;\n"
        "    if (searches) closest = bvh_closest_point(three(0u), 1.0);\n"
        "    confused = confused || bvh_current_instance != instance;\n"
        "    return true;\n"
        "}\n"
        "bool answer(uint first) {\n"
        "    vec3 aim = bvh_corners(bvh_item_count() == 40u ? 1u : 0u, gpuprim_item()) * vec3(1.0 "
        "/ 3.0);\n"
        "    uvec2 counts;\n"
        "    for (int i = 0; i < min(int(bvh_item_count()), 2); i++) {\n"
        "        searches = i == 1;\n"
        "        counts[i] = bvh_count_crossings(three(0u), aim - three(0u), -1e9, 1e9).count;\n"
        "    }\n"
        "    return put(first, closest, confused || counts.x != counts.y);\n"
        "}\n"};
    check_hook(*state, batch);
    test_env slow = test_with_fallbacks(*state);
    check_hook(&slow, batch);
}

static void only_a_bvh_has_the_hook_and_it_needs_a_name(void **state) {
    test_env *env = *state;
    const char *text = NULL;
    gpuprim_glsl_desc desc = {GPUPRIM_MODULE_RAY_TREE, "tree", .accept_closest = "keep"};
    assert_error(env, GPUPRIM_ERROR_VALUE, "accept_closest is set, but a ray tree",
                 gpuprim_glsl(env->gp, &desc, &text));
    desc.module = GPUPRIM_MODULE_BVH;
    desc.accept_closest = "keep()";
    assert_error(env, GPUPRIM_ERROR_VALUE, "accept_closest is \"keep()\"",
                 gpuprim_glsl(env->gp, &desc, &text));
}

/* A query is three corners and a position. */
static void finds_the_nearest_point_of_one_triangle(void **state) {
    test_env *env = *state;
    const float cases[][15] = {
        {0, 0, 0, 4, 0, 0, 0, 4, 0, /* above the face */ 1, 2, 5, 1, 2, 0},
        {0, 0, 0, 4, 0, 0, 0, 4, 0, /* beside an edge */ 4, 2, 1, 3, 1, 0},
        {0, 0, 0, 4, 0, 0, 0, 4, 0, /* beyond a corner */ -1, 7, 1, 0, 4, 0},
        {0, 0, 0, 4, 0, 0, 2, 0, 0, /* a line */ 3, 1, 1, 3, 0, 0},
        {1, 2, 3, 1, 2, 3, 1, 2, 3, /* a point */ 0, 0, 0, 1, 2, 3},
        {0, 0, 0, 4, 0, 0, 0, 4, 0, /* too far */ 1, -3e19f, 0, INFINITY, INFINITY, INFINITY},
    };
    const uint32_t count = sizeof cases / sizeof *cases;
    const char source[] =
        "bool answer(uint first) {\n"
        "    vec3 point = bvh_nearest_on(mat3(three(0u), three(3u), three(6u)), three(9u));\n"
        "    for (uint i = 0u; i < 3u; i++) answers[first + i] = floatBitsToUint(point[i]);\n"
        "    return bvh_item_count() == 0u;\n"
        "}\n";
    subject none = {0};
    subject_set_boxes(env, &none, NULL, 0, false);
    const float *got = run_module_batch(
        env, &none, (module_batch){source, cases, sizeof *cases, count, .answer_words = 3});
    for (size_t i = 0; i < 3 * count; i++) {
        const float expected = cases[i / 3][12 + i % 3];
        assert_true(got[i] == expected || fabsf(got[i] - expected) < 2e-6f);
    }
    subject_destroy(env, &none);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_points_and_sides_under_a_mask),
        cmocka_unit_test(the_hook_chooses_triangles),
        cmocka_unit_test(the_hook_may_walk_and_find_sides),
        cmocka_unit_test(the_hook_may_trace_rays_that_have_a_hook),
        cmocka_unit_test(a_rays_hook_may_find_a_hooked_point),
        cmocka_unit_test(only_a_bvh_has_the_hook_and_it_needs_a_name),
        cmocka_unit_test(finds_the_nearest_point_of_one_triangle),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
