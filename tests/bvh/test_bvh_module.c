/* The BVH's GLSL module, in a host's compute and fragment shaders. */
#include "gpuprim/dispatch.h"
#include "query_fixture.h"

#include <glad/gl.h>

#include <stdio.h>
#include <string.h>

enum {
    SIDE = 16,
    QUERIES = SIDE * SIDE,
    INSTANCES = 12,
    BOXES = 500,
    TEXT_SIZE = 4096
};

/* ---- Running a shader ---- */

/* A query has the eight floats of a gpuprim_ray, whatever it uses them for. */
static const char query_block[] =
    "layout(std430, binding = 0) readonly buffer Queries { vec4 queries[]; };\n"
    "#define FIRST queries[2u * i]\n"
    "#define SECOND queries[2u * i + 1u]\n"
    "#define RAY FIRST.xyz, SECOND.xyz, FIRST.w, SECOND.w\n";

/* A shader's `answer` function puts the words of a C struct, in order. */
static const char compute_main[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 1) writeonly buffer Answers { uint answers[]; };\n"
    "uint next_word;\n"
    "void put(uint value) { answers[next_word++] = value; }\n"
    "void put(bool value) { put(uint(value)); }\n"
    "void put(float value) { put(floatBitsToUint(value)); }\n"
    "void put(vec3 v) { put(v.x); put(v.y); put(v.z); }\n"
    "void put(mat3 m) { put(m[0]); put(m[1]); put(m[2]); }\n"
    "void put(float t, uint triangle, vec2 w) { put(t); put(triangle); put(w.x); put(w.y); }\n"
    "void put(a_hit h) {\n"
    "    put(h.t, h.triangle, h.weights); put(h.instance); put(h.found); put(h.complete);\n"
    "}\n"
    "void answer(uint i);\n"
    "void main() {\n"
    "    next_word = gpuprim_word(1u, gpuprim_item());\n"
    "    if (gpuprim_item() < gpuprim_item_count()) answer(gpuprim_item());\n"
    "}\n";

typedef struct module_hit {
    gpuprim_hit hit;
    uint32_t instance, found, complete;
} module_hit;

/* The kernel has two modules: "a", with the hook if one is named, and "b". */
static gpuprim_kernel *kernel_of(test_env *env, const char *answer, const char *hook) {
    const gpuprim_glsl_desc modules[] = {
        {.module = GPUPRIM_MODULE_BVH, .prefix = "a", .binding = 2, .accept = hook},
        {.module = GPUPRIM_MODULE_BVH, .prefix = "b", .binding = 3}};
    char *source = test_array(env, TEXT_SIZE, 1);
    assert_in_range(snprintf(source, TEXT_SIZE, "%s%s%s", query_block, compute_main, answer), 0,
                    TEXT_SIZE - 1);
    gpuprim_kernel *kernel = NULL;
    const gpuprim_kernel_desc desc = {.source = source, .modules = modules, .module_count = 2};
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    return kernel;
}

static uint32_t buffer_of(test_env *env, const subject *s) {
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, s->bvh, &info));
    return info.buffer;
}

static void *run(test_env *env, const gpuprim_kernel *kernel, const subject *a, const subject *b,
                 const gpuprim_ray *queries, size_t answer_size) {
    const gpuprim_view answers = test_view(env, NULL, QUERIES, answer_size);
    const gpuprim_pass pass = {.kernel = kernel,
                               .bindings = {{.view = test_view(env, queries, QUERIES, 32)},
                                            {answers, answer_size, QUERIES},
                                            {.view.buffer = buffer_of(env, a)},
                                            {.view.buffer = buffer_of(env, b)}},
                               .count.max = QUERIES};
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    return test_read(env, answers, QUERIES, answer_size);
}

/* ---- A BVH of each kind ---- */

typedef struct world {
    mesh mesh;
    transform transforms[INSTANCES]; /* the odd ones mirror */
    box boxes[BOXES];
    subject of_triangles, of_instances, of_boxes;
} world;

static world *world_build(test_env *env) {
    world *w = test_array(env, 1, sizeof *w);
    w->mesh = test_torus(env, 12, 8);
    for (uint32_t i = 0; i < INSTANCES; i++) {
        float place[3];
        points_in_box(&(box){{-2, -2, -2}, {2, 2, 2}}, &env->rng, place, 1);
        w->transforms[i] = random_transform(&env->rng, (float[]){i % 2 ? -1 : 1, 0.5f, 2}, place);
    }
    random_cubes(&env->rng, w->boxes, BOXES);
    subject_set_mesh(env, &w->of_triangles, &w->mesh, false);
    subject_set_instances(env, &w->of_instances, &w->of_triangles, 1, w->transforms, INSTANCES,
                          false);
    subject_set_boxes(env, &w->of_boxes, w->boxes, BOXES, false);
    return w;
}

static void world_destroy(test_env *env, world *w, gpuprim_kernel *kernel) {
    subject_destroy(env, &w->of_triangles);
    subject_destroy(env, &w->of_instances);
    subject_destroy(env, &w->of_boxes);
    gpuprim_kernel_destroy(env->gp, kernel);
}

/* ---- Rays ---- */

typedef struct ray_answer {
    module_hit closest, any;
    uint32_t crossings, crossings_complete;
    int32_t winding;
} ray_answer;

#define PUT_RAY_ANSWER                                                                             \
    "    put(a_closest_hit(RAY));\n"                                                               \
    "    put(a_any_hit(RAY));\n"                                                                   \
    "    a_crossings crossings = a_count_crossings(RAY);\n"                                        \
    "    put(crossings.count); put(crossings.complete); put(uint(crossings.winding));\n"

static uint32_t check_ray_answer(const scene *s, const gpuprim_ray *ray, const ray_answer *got) {
    for (int any = 0; any < 2; any++) {
        const module_hit *h = any ? &got->any : &got->closest;
        assert_int_equal(test_check_scene_hits(s, ray, &h->hit, &h->instance, 1, any), h->found);
        assert_true(h->complete);
    }
    const crossing_range range = scene_crossings(s, ray);
    assert_in_range(got->crossings, range.least, range.most);
    assert_true(range.least != range.most || got->winding == range.winding);
    assert_true(got->crossings_complete);
    return got->closest.found;
}

static void traces_triangles_and_instances_but_not_boxes(void **state) {
    test_env *env = *state;
    world *w = world_build(env);
    gpuprim_kernel *kernel = kernel_of(env, "void answer(uint i) {\n" PUT_RAY_ANSWER "}\n", NULL);
    const subject *subjects[] = {&w->of_triangles, &w->of_instances};
    for (size_t k = 0; k < 2; k++) {
        const gpuprim_ray *rays = subject_rays(env, subjects[k], QUERIES);
        const ray_answer *got = run(env, kernel, subjects[k], subjects[k], rays, sizeof *got);
        uint32_t found = 0;
        for (size_t i = 0; i < QUERIES; i++) {
            found += check_ray_answer(&subjects[k]->scene, &rays[i], &got[i]);
        }
        assert_in_range(found, QUERIES / 4, QUERIES - 1);
    }

    const module_hit nothing = {{INFINITY, GPUPRIM_NONE, {0, 0}}, GPUPRIM_NONE, false, false};
    const ray_answer *got = run(env, kernel, &w->of_boxes, &w->of_boxes,
                                subject_rays(env, &w->of_triangles, QUERIES), sizeof *got);
    for (size_t i = 0; i < QUERIES; i++) {
        assert_memory_equal(&got[i], (&(ray_answer){nothing, nothing, 0, false, 0}), sizeof *got);
    }
    world_destroy(env, w, kernel);
}

/* The hook rejects a third of each instance's triangles. First it finds the hit by other means: as
 * the nearest point of the mesh "b", or of "a" itself, and in a walk. */
static const char hooked_answer[] =
    "bool confused = false;\n"
    "vec3 origin, direction;\n"
    "bool keep(uint triangle, vec2 w, float t) {\n"
    "    vec3 mix = vec3(1.0 - w.x - w.y, w), point = origin + t * direction;\n"
    "    bool instanced = a_item_count() != b_item_count();\n"
    "    uint item = instanced ? a_current_instance : triangle;\n"
    "    float gap = instanced ? b_closest_point(b_corners(triangle) * mix, 1.0).distance\n"
    "                          : a_closest_point(point, 1.0).distance;\n"
    "    bool met = false;\n"
    "    a_walk walk = a_walk_box(point - 1e-3, point + 1e-3);\n"
    "    a_for_each(walk, other) met = met || other.index == item;\n"
    "    gap += distance(a_corners(a_current_instance, triangle) * mix, point);\n"
    "    confused = confused || !met || !(gap < 1e-3);\n"
    "    return (triangle + a_current_instance) % 3u != 0u;\n"
    "}\n"
    "void answer(uint i) {\n"
    "    origin = FIRST.xyz;\n"
    "    direction = SECOND.xyz;\n" PUT_RAY_ANSWER "    put(a_find_side(origin).inside);\n"
    "    put(confused);\n"
    "}\n";

typedef struct hooked {
    ray_answer answer;
    uint32_t inside, confused;
} hooked;

/* What the hook leaves of the mesh in that instance. */
static scene kept_part(test_env *env, const mesh *m, uint32_t instance) {
    mesh part = test_soup(env, NULL, m->triangle_count);
    for (uint32_t i = 0; i < 9 * m->triangle_count; i++) {
        part.positions[i] = (i / 9 + instance) % 3 ? mesh_corner(m, i / 9, i / 3 % 3)[i % 3] : NAN;
    }
    return scene_of_mesh(&part);
}

static void the_hook_decides_hits_and_may_ask_and_walk(void **state) {
    test_env *env = *state;
    world *w = world_build(env);
    scene parts[3];
    uint32_t part_indices[INSTANCES];
    for (uint32_t i = 0; i < INSTANCES; i++) {
        part_indices[i] = i % 3;
    }
    for (uint32_t i = 0; i < 3; i++) {
        parts[i] = kept_part(env, &w->mesh, i);
    }
    scene kept = scene_of_instances(parts, w->transforms, part_indices, INSTANCES);

    gpuprim_kernel *kernel = kernel_of(env, hooked_answer, "keep");
    for (int instanced = 0; instanced < 2; instanced++) {
        const subject *s = instanced ? &w->of_instances : &w->of_triangles;
        const gpuprim_ray *rays = subject_rays(env, s, QUERIES);
        const hooked *got = run(env, kernel, s, &w->of_triangles, rays, sizeof *got);
        uint32_t found = 0;
        for (size_t i = 0; i < QUERIES; i++) {
            found += check_ray_answer(instanced ? &kept : parts, &rays[i], &got[i].answer);
            assert_false(got[i].confused);
            assert_true(instanced
                            ? placed_allows_side(&s->placed, rays[i].origin, false, got[i].inside)
                            : scene_allows_side(&s->scene, rays[i].origin, false, got[i].inside));
        }
        assert_in_range(found, QUERIES / 4, QUERIES - 1);
    }
    scene_free(&kept);
    for (size_t i = 0; i < 3; i++) {
        scene_free(&parts[i]);
    }
    world_destroy(env, w, kernel);
}

/* The shader's text would work unchanged with the ray tree's module. */
static void traces_in_a_fragment_shader(void **state) {
    test_env *env = *state;
    world *w = world_build(env);
    gpuprim_ray *rays = test_array(env, QUERIES, sizeof *rays);
    rays_from_camera(&w->mesh, rays, SIDE);
    const char *fragment[] = {
        host_gl_version_line(), NULL, query_block,
        "out uvec4 words;\n"
        "void main() {\n"
        "    uint i = uint(gl_FragCoord.y) * 16u + uint(gl_FragCoord.x);\n"
        "    scene_hit h = scene_closest_hit(RAY);\n"
        "    words = uvec4(floatBitsToUint(h.t), h.triangle, floatBitsToUint(h.weights));\n"
        "}\n"};
    const gpuprim_glsl_desc module = {GPUPRIM_MODULE_BVH, "scene", .binding = 5};
    assert_ok(env, gpuprim_glsl(env->gp, &module, &fragment[1]));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0,
                     test_view_at(env, rays, QUERIES, 32, 0, 0).buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, buffer_of(env, &w->of_triangles));
    const gpuprim_hit *hits = test_draw_words(env, fragment, 4, SIDE);
    assert_in_range(test_check_scene_hits(&w->of_triangles.scene, rays, hits, NULL, QUERIES, false),
                    QUERIES / 4, QUERIES - QUERIES / 4);
    world_destroy(env, w, NULL);
}

/* ---- Points ---- */

typedef struct point_answer {
    gpuprim_hit hit;
    float point[3];
    uint32_t found, complete, inside, side_complete;
} point_answer;

/* A query is a position, its limit, and the work budget. */
static void finds_closest_points_and_sides_of_triangles_but_not_boxes(void **state) {
    test_env *env = *state;
    world *w = world_build(env);
    gpuprim_kernel *kernel = kernel_of(env,
                                       "void answer(uint i) {\n"
                                       "    if (SECOND.x != 0.0) a_work_budget = uint(SECOND.x);\n"
                                       "    a_closest c = a_closest_point(FIRST.xyz, FIRST.w);\n"
                                       "    put(c.distance, c.triangle, c.weights);\n"
                                       "    put(c.point); put(c.found); put(c.complete);\n"
                                       "    a_side side = a_find_side(FIRST.xyz);\n"
                                       "    put(side.inside); put(side.complete);\n"
                                       "}\n",
                                       NULL);
    const subject *s = &w->of_triangles;
    const float *points = subject_points(env, s, QUERIES);
    const float limits[] = {INFINITY, 0.2f, 0, 1e30f, INFINITY};
    gpuprim_ray *queries = test_array(env, QUERIES, sizeof *queries);
    for (size_t i = 0; i < QUERIES; i++) {
        memcpy(queries[i].origin, points + 3 * i, sizeof(float[3]));
        queries[i].t_min = limits[i % 5];
        queries[i].direction[0] = i % 5 == 4 ? 2 : 0;
    }
    const point_answer *got = run(env, kernel, s, s, queries, sizeof *got);
    uint32_t inside = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        const float *p = queries[i].origin;
        assert_int_equal(got[i].complete, i % 5 != 4);
        assert_int_equal(got[i].found, got[i].hit.triangle != GPUPRIM_NONE);
        const char *wrong =
            scene_check_closest(&s->scene, p, limits[i % 5], &got[i].hit, got[i].point);
        if (got[i].complete && wrong) {
            fail_msg("query %zu: %s", i, wrong);
        }
        const scene_side side = scene_side_of(&s->scene, p, (float[]){0.3f, 0.5f, 0.8f});
        assert_true(side == SCENE_UNSURE || got[i].inside == (side == SCENE_INSIDE));
        assert_true(got[i].side_complete);
        inside += got[i].inside;
    }
    assert_in_range(inside, 10, QUERIES - 10);

    /* At a vertex, either zero is limit enough. */
    for (size_t i = 0; i < QUERIES; i++) {
        queries[i] = (gpuprim_ray){.t_min = (float[]){0, -0.0f, -1, NAN}[i % 4]};
        memcpy(queries[i].origin, w->mesh.positions + 3 * (i % w->mesh.vertex_count),
               sizeof(float[3]));
    }
    got = run(env, kernel, s, s, queries, sizeof *got);
    for (size_t i = 0; i < QUERIES; i++) {
        assert_int_equal(got[i].found, i % 4 < 2);
    }

    got = run(env, kernel, &w->of_boxes, s, queries, sizeof *got);
    for (size_t i = 0; i < QUERIES; i++) {
        assert_false(got[i].found || got[i].complete || got[i].inside || got[i].side_complete);
    }
    world_destroy(env, w, kernel);
}

/* ---- Corners, normals and transforms ---- */

typedef struct shape_answer {
    float corners[3][3], normal[3];
    float world_corners[3][3], world_normal[3];
    float columns[4][3];
    uint32_t item_count, none;
    float unlimited;
} shape_answer;

static void assert_floats_near(const void *got, const void *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_true(fabsf(((const float *)got)[i] - ((const float *)expected)[i]) < 1e-5f);
    }
}

/* The second triangle is never found, and nor is the second instance. The third mirrors. */
static void gives_corners_normals_and_transforms(void **state) {
    test_env *env = *state;
    const mesh m = test_soup(env, (float[18]){1, 2, 3, 1, 6, 6, 3, 2, 3, 7, 7, NAN, 8}, 2);
    const transform transforms[] = {{{{0, -1, 0, 10}, {1, 0, 0, 20}, {0, 0, 1, 30}}},
                                    {{{1, 1, 0, 5}, {0, 0, 0, 5}, {2, 2, 0, 5}}},
                                    {{{1, 0, 0, 0}, {0, -3, 0, 0}, {0, 0, 5.0f / 3, 1}}}};
    subject mesh_bvh = {0}, instances = {0}, boxes = {0};
    subject_set_mesh(env, &mesh_bvh, &m, false);
    subject_set_instances(env, &instances, &mesh_bvh, 1, transforms, 3, false);
    subject_set_boxes(env, &boxes, (box[]){{{1, 2, 3}, {4, 5, 6}}, {{1, 2, 3}, {4, 5, 6}}}, 2,
                      false);
    gpuprim_kernel *kernel =
        kernel_of(env,
                  "void answer(uint i) {\n"
                  "    uint instance = i / 4u < 4u ? i / 4u : a_NONE;\n"
                  "    uint triangle = i % 4u < 3u ? i % 4u : a_NONE;\n"
                  "    put(b_corners(triangle)); put(b_normal(triangle));\n"
                  "    put(a_corners(instance, triangle)); put(a_normal(instance, triangle));\n"
                  "    mat4x3 m = a_transform(instance);\n"
                  "    put(mat3(m)); put(m[3]);\n"
                  "    put(a_item_count()); put(a_NONE); put(a_UNLIMITED);\n"
                  "}\n",
                  NULL);
    const gpuprim_ray *unused = test_array(env, QUERIES, sizeof *unused);
    const float zeros[12] = {0}, identity[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const float own[12] = {1, 2, 3, 1, 6, 6, 3, 2, 3, 0, 0.6f, -0.8f};
    const float world_shapes[5][12] = {
        [0] = {8, 21, 33, 4, 21, 36, 8, 23, 33, -0.6f, 0, -0.8f},
        [2] = {1, -6, 6, 1, -18, 11, 3, -6, 6, 0, -5.0f / 13, -12.0f / 13}};
    const float columns[5][12] = {[0] = {0, 1, 0, -1, 0, 0, 0, 0, 1, 10, 20, 30},
                                  [2] = {1, 0, 0, 0, -3, 0, 0, 0, 5.0f / 3, 0, 0, 1}};
    const shape_answer *placed = run(env, kernel, &instances, &mesh_bvh, unused, sizeof *placed);
    const shape_answer *plain = run(env, kernel, &mesh_bvh, &boxes, unused, sizeof *plain);
    for (size_t i = 0; i < 20; i++) {
        assert_floats_near(placed[i].corners, i % 4 == 0 ? own : zeros, 12);
        assert_floats_near(placed[i].world_corners, i % 4 == 0 ? world_shapes[i / 4] : zeros, 12);
        assert_floats_near(placed[i].columns, columns[i / 4], 12);
        assert_floats_near(plain[i].corners, zeros, 12);
        assert_floats_near(plain[i].world_corners, i == 0 ? own : zeros, 12);
    }
    assert_floats_near(plain->columns, identity, 12);
    assert_true(placed->item_count == 3 && plain->item_count == 2);
    assert_true(placed->none == GPUPRIM_NONE && placed->unlimited == INFINITY);
    gpuprim_kernel_destroy(env->gp, kernel);
    subject_destroy(env, &boxes);
    subject_destroy(env, &instances);
    subject_destroy(env, &mesh_bvh);
}

/* ---- Walks ---- */

enum {
    LISTED = 256
};

/* A query is a box's two corners. */
static const char walk_answer[] =
    "uint first_odd(uint i) {\n"
    "    a_walk walk = a_walk_box(FIRST.xyz, SECOND.xyz);\n"
    "    a_for_each(walk, item) {\n"
    "        if (item.index % 2u == 0u) continue;\n"
    "        return item.index;\n"
    "    }\n"
    "    return a_NONE;\n"
    "}\n"
    "void answer(uint i) {\n"
    "    uint list = next_word, count = 0u, pairs = 0u;\n"
    "    vec3 low = vec3(a_UNLIMITED), high = -low;\n"
    "    a_walk walk = a_walk_box(FIRST.xyz, SECOND.xyz);\n"
    "    a_for_each(walk, item) {\n"
    "        answers[list + min(count++, 255u)] = item.index;\n"
    "        low = min(low, item.low);\n"
    "        high = max(high, item.high);\n"
    "        a_walk inner = a_walk_box(item.low, item.high);\n"
    "        a_for_each(inner, other) {\n"
    "            pairs += uint(other.index == item.index);\n"
    "            if (other.index == item.index) break;\n"
    "        }\n"
    "    }\n"
    "    next_word += 256u;\n"
    "    put(count); put(a_walk_complete(walk)); put(low); put(high); put(pairs);\n"
    "    put(first_odd(i));\n"
    "    walk = a_walk_box(FIRST.xyz, SECOND.xyz);\n"
    "    a_for_each(walk, item) break;\n"
    "    put(a_walk_complete(walk));\n"
    "    a_work_budget = 3u;\n"
    "    count = 0u;\n"
    "    walk = a_walk_box(FIRST.xyz, SECOND.xyz);\n"
    "    a_for_each(walk, item) count++;\n"
    "    put(count); put(a_walk_complete(walk));\n"
    "}\n";

typedef struct walked {
    uint32_t items[LISTED];
    uint32_t count, complete;
    box bounds;
    uint32_t found_themselves, first_odd, complete_after_break;
    uint32_t starved_count, starved_complete;
} walked;

static bool box_covers(box outer, box inner) {
    const box both = box_union(outer, inner);
    bool holds = true;
    for (size_t axis = 0; axis < 3; axis++) {
        holds &= both.low[axis] == outer.low[axis] && both.high[axis] == outer.high[axis];
    }
    return holds;
}

static void check_walk(const box_set *items, const box *query, const walked *got) {
    assert_true(got->complete && got->count <= LISTED);
    const char *wrong = box_check_overlaps(items, 0, query, query, got->items, got->count);
    if (wrong) {
        fail_msg("%s", wrong);
    }
    box inner = EMPTY_BOX, outer = EMPTY_BOX;
    uint32_t first_odd = GPUPRIM_NONE;
    for (uint32_t n = got->count; n-- > 0;) {
        inner = box_union(inner, items->inner[got->items[n]]);
        outer = box_union(outer, items->outer[got->items[n]]);
        first_odd = got->items[n] % 2 ? got->items[n] : first_odd;
    }
    assert_true(box_covers(got->bounds, inner) && box_covers(outer, got->bounds));
    assert_int_equal(got->found_themselves, got->count);
    assert_int_equal(got->first_odd, first_odd);
    assert_int_equal(got->complete_after_break, got->count == 0);
    assert_in_range(got->starved_count, 0, 3);
    assert_true(!got->starved_complete || got->starved_count == got->count);
}

static void box_walks_nest_and_stop_early(void **state) {
    test_env *env = *state;
    world *w = world_build(env);
    gpuprim_kernel *kernel = kernel_of(env, walk_answer, NULL);
    const subject *subjects[] = {&w->of_triangles, &w->of_instances, &w->of_boxes};
    for (size_t k = 0; k < 3; k++) {
        const box *boxes = subject_boxes(env, subjects[k], QUERIES);
        gpuprim_ray *queries = test_array(env, QUERIES, sizeof *queries);
        for (size_t i = 0; i < QUERIES; i++) {
            memcpy(queries[i].origin, boxes[i].low, sizeof(float[3]));
            memcpy(queries[i].direction, boxes[i].high, sizeof(float[3]));
        }
        const walked *got = run(env, kernel, subjects[k], subjects[k], queries, sizeof *got);
        uint32_t total = 0;
        for (size_t i = 0; i < QUERIES; i++) {
            check_walk(&subjects[k]->items, &boxes[i], &got[i]);
            total += got[i].count;
        }
        assert_true(total > QUERIES / 2);
    }
    world_destroy(env, w, kernel);
}

/* Each box holds the largest sphere that fits it. Only the second walk is cut short by its hits. */
static const char sphere_answer[] =
    "float enter(a_item ball, vec3 eye, vec3 direction) {\n"
    "    vec3 to = (ball.low + ball.high) / 2.0 - eye;\n"
    "    float r = (ball.high.x - ball.low.x) / 2.0, along = dot(to, direction);\n"
    "    vec3 aside = to - along * direction;\n"
    "    float half_chord2 = r * r - dot(aside, aside);\n"
    "    return half_chord2 >= 0.0 ? along - sqrt(half_chord2) : -1.0;\n"
    "}\n"
    "void answer(uint i) {\n"
    "    for (uint shrinks = 0u; shrinks < 2u; shrinks++) {\n"
    "        uint nearest = a_NONE, visits = 0u;\n"
    "        float least = a_UNLIMITED;\n"
    "        a_walk walk = a_walk_ray(FIRST.xyz, SECOND.xyz, 0.0, a_UNLIMITED);\n"
    "        a_for_each(walk, ball) {\n"
    "            float t = enter(ball, FIRST.xyz, SECOND.xyz);\n"
    "            visits++;\n"
    "            if (t >= 0.0 && t < least) {\n"
    "                least = t;\n"
    "                nearest = ball.index;\n"
    "                if (shrinks != 0u) walk.t_max = t;\n"
    "            }\n"
    "        }\n"
    "        put(least); put(nearest); put(visits); put(a_walk_complete(walk));\n"
    "    }\n"
    "}\n";

typedef struct sphere_hit {
    float t;
    uint32_t sphere, visits, complete;
} sphere_hit;

/* Where the ray enters the box's sphere, grown by `margin`; +inf if it does not. */
static double enter_sphere(const box *b, const gpuprim_ray *ray, double margin) {
    const vector to =
        minus(scaled(0.5, add_scaled(widen(b->low), 1, widen(b->high))), widen(ray->origin));
    const double radius = (double)(b->high[0] - b->low[0]) / 2 + margin;
    const double along = dot(to, unit(widen(ray->direction)));
    const double half_chord2 = radius * radius - dot(to, to) + along * along;
    return half_chord2 >= 0 ? along - sqrt(half_chord2) : (double)INFINITY;
}

static bool meets_box(const box *b, const gpuprim_ray *ray, double margin) {
    double first = 0, last = INFINITY;
    for (size_t axis = 0; axis < 3; axis++) {
        const double from = ray->origin[axis], step = ray->direction[axis];
        const double low = ((double)b->low[axis] - margin - from) / step;
        const double high = ((double)b->high[axis] + margin - from) / step;
        first = fmax(first, fmin(low, high));
        last = fmin(last, fmax(low, high));
    }
    return first <= last;
}

static void a_ray_walk_traces_spheres(void **state) {
    test_env *env = *state;
    const double margin = 1e-4;
    world *w = world_build(env);
    gpuprim_ray *rays = test_array(env, QUERIES, sizeof *rays);
    for (size_t i = 0; i < QUERIES; i++) {
        float target[3];
        points_in_box(&(box){{0, 0, 0}, {1, 1, 1}}, &env->rng, target, 1);
        points_in_box(&(box){{-1, -1, -1}, {2, 2, 2}}, &env->rng, rays[i].origin, 1);
        rays[i].origin[i % 3] = i % 2 ? -1 : 2;
        narrow(unit(minus(widen(target), widen(rays[i].origin))), rays[i].direction);
    }
    gpuprim_kernel *kernel = kernel_of(env, sphere_answer, NULL);
    const sphere_hit *got = run(env, kernel, &w->of_boxes, &w->of_boxes, rays, 2 * sizeof *got);
    uint32_t visits[2] = {0, 0};
    for (size_t i = 0; i < QUERIES; i++) {
        const sphere_hit whole = got[2 * i], cut = got[2 * i + 1];
        double earliest = INFINITY, latest = INFINITY;
        uint32_t fewest = 0, most = 0;
        for (const box *b = w->boxes; b < w->boxes + BOXES; b++) {
            earliest = fmin(earliest, enter_sphere(b, &rays[i], margin));
            latest = fmin(latest, enter_sphere(b, &rays[i], -margin));
            fewest += meets_box(b, &rays[i], 0);
            most += meets_box(b, &rays[i], margin);
        }
        assert_true((double)whole.t >= earliest && (double)whole.t <= latest);
        assert_in_range(whole.visits, fewest, most);
        assert_true(whole.complete && cut.complete && cut.sphere == whole.sphere);
        visits[0] += whole.visits;
        visits[1] += cut.visits;
    }
    assert_in_range(visits[1], QUERIES / 2, visits[0] / 2); /* since near boxes come first */
    world_destroy(env, w, kernel);
}

/* A roof whose two sides slope up and down, flattened onto the floor and stood on end. */
static void a_flat_instance_has_the_normal_of_its_plane(void **state) {
    test_env *env = *state;
    const mesh m =
        test_soup(env, (float[]){0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 5, 0, 1, 5, 1, 0, 2}, 2);
    const transform upright = {{{0, 0, 0, 7}, {2, 0, 0, 0}, {0, 3, 0, 0}}};
    subject shape = {0}, flat = {0};
    subject_set_mesh(env, &shape, &m, false);
    subject_set_instances(env, &flat, &shape, 1, &upright, 1, false);
    gpuprim_kernel *kernel =
        kernel_of(env, "void answer(uint i) { put(a_normal(0u, i)); }\n", NULL);
    const float *normals =
        run(env, kernel, &flat, &shape, test_array(env, QUERIES, 32), sizeof(float[3]));
    assert_floats_near(normals, (float[]){1, 0, 0, -1, 0, 0}, 6);
    gpuprim_kernel_destroy(env->gp, kernel);
    subject_destroy(env, &flat);
    subject_destroy(env, &shape);
}

/* Each ray runs up or down from a height of 1, above the half space y <= 0 and within a slab. */
static void a_ray_walks_through_infinite_boxes(void **state) {
    test_env *env = *state;
    const float far = INFINITY;
    const box boxes[] = {{{-far, -far, -far}, {far, 0, far}}, {{-1, -far, -far}, {1, far, far}}};
    subject s = {0};
    subject_set_boxes(env, &s, boxes, 2, false);
    gpuprim_kernel *kernel = kernel_of(env,
                                       "void answer(uint i) {\n"
                                       "    a_walk walk = a_walk_ray(vec3(i, 1, 0), vec3(0, i % 2u "
                                       "== 0u ? 1 : -1, 0), 0.0, a_UNLIMITED);\n"
                                       "    uint met = 0u;\n"
                                       "    a_for_each(walk, item) met |= 1u << item.index;\n"
                                       "    put(met);\n"
                                       "}\n",
                                       NULL);
    const uint32_t *met = run(env, kernel, &s, &s, test_array(env, QUERIES, 32), sizeof *met);
    assert_memory_equal(met, ((uint32_t[]){2, 3, 0, 1}), sizeof(uint32_t[4]));
    gpuprim_kernel_destroy(env->gp, kernel);
    subject_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traces_triangles_and_instances_but_not_boxes),
        cmocka_unit_test(the_hook_decides_hits_and_may_ask_and_walk),
        cmocka_unit_test(traces_in_a_fragment_shader),
        cmocka_unit_test(finds_closest_points_and_sides_of_triangles_but_not_boxes),
        cmocka_unit_test(gives_corners_normals_and_transforms),
        cmocka_unit_test(box_walks_nest_and_stop_early),
        cmocka_unit_test(a_ray_walk_traces_spheres),
        cmocka_unit_test(a_flat_instance_has_the_normal_of_its_plane),
        cmocka_unit_test(a_ray_walks_through_infinite_boxes),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
