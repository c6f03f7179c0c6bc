/* The grid and point tree modules, in a host's own compute and fragment shaders. */
#include "gpuprim/dispatch.h"
#include "neighbours.h"

#include <glad/gl.h>

#include <math.h>
#include <stdio.h>

enum {
    QUERIES = 64,
    K = 5
};

/* What `answer` below writes for one query. */
typedef struct answer {
    uint32_t nearest[K];
    float distances2[K];
    uint32_t found;
    uint32_t within;
    float delta_sum;
    uint32_t pairs;
    uint32_t sphere_count;
    float sphere_radius2;
    uint32_t checks;
} answer;

enum {
    ALL_CHECKS = 255
};

/* Uses the grids `a` and `b`, and the trees `s` and `t`; a and s hold one cloud, b and t another.
 */
static const char *const answer_source =
    "layout(std430, binding = 0) readonly buffer Queries { float queries[]; };\n"
    "struct Answer { uint nearest[5]; float distances2[5]; uint found; uint within;\n"
    "    float delta_sum; uint pairs; uint sphere_count; float sphere_radius2; uint checks; };\n"
    "layout(std430, binding = 1) writeonly buffer Answers { Answer answers[]; };\n"
    "void answer(uint i) {\n"
    "    vec3 p = vec3(queries[3u * i], queries[3u * i + 1u], queries[3u * i + 2u]);\n"
    "    Answer r;\n"
    "    a_nearest in_grid = a_find_nearest(p, 5u, a_UNLIMITED, i);\n"
    "    s_nearest in_tree = s_find_nearest(p, 5u, s_UNLIMITED, i);\n"
    "    bool same = in_grid.complete && in_tree.complete && in_tree.index[5] == s_NONE;\n"
    "    for (int j = 0; j < 5; j++) {\n"
    "        r.nearest[j] = in_grid.index[j];\n"
    "        r.distances2[j] = in_tree.distance2[j];\n"
    "        same = same && in_tree.index[j] == in_grid.index[j];\n"
    "    }\n"
    "    r.found = in_tree.count;\n"
    "    r.delta_sum = 0.0;\n"
    "    r.pairs = 0u;\n"
    "    bool sound = true;\n"
    "    b_walk outer = b_walk_radius(p, 0.25);\n"
    "    b_for_each(outer, n) {\n"
    "        uint cell = b_cell(b_point(n.slot));\n"
    "        sound = sound && b_index(n.slot) == n.index && b_point(n.slot) - p == n.delta &&\n"
    "                b_cell_start(cell) <= n.slot && n.slot < b_cell_start(cell + 1u);\n"
    "        r.delta_sum += n.delta.y;\n"
    "        if (n.index % 2u == 1u) continue;\n"
    "        t_walk inner = t_walk_radius(b_point(n.slot), 0.1);\n"
    "        t_for_each(inner, m) r.pairs++;\n"
    "    }\n"
    "    r.within = outer.count;\n"
    "    a_walk sphere = a_walk_knn_grid(p, 12u, 0.5);\n"
    "    a_for_each(sphere, n) {}\n"
    "    r.sphere_count = sphere.count;\n"
    "    r.sphere_radius2 = sphere.radius2;\n"
    "    t_walk broken = t_walk_radius(p, t_UNLIMITED);\n"
    "    t_for_each(broken, n) { if (broken.count == 20u) break; }\n"
    "    s_walk negative = s_walk_radius(p, -1.0);\n"
    "    s_for_each(negative, n) {}\n"
    "    t_work_budget = 3u;\n"
    "    t_walk starved = t_walk_radius(p, 1.0);\n"
    "    t_for_each(starved, n) {}\n"
    "    bool sizes = a_point_count() == 400u && b_cell_size() == 0.25 && b_cell_count() == 512u;\n"
    "    r.checks = uint(same) | uint(sound) << 1 | uint(b_walk_complete(outer)) << 2 |\n"
    "        uint(a_walk_complete(sphere)) << 3 | uint(sizes) << 4 |\n"
    "        uint(broken.count == 20u && !t_walk_complete(broken)) << 5 |\n"
    "        uint(negative.count == 0u && s_walk_complete(negative)) << 6 |\n"
    "        uint(!t_walk_complete(starved)) << 7;\n"
    "    answers[i] = r;\n"
    "}\n";

static const gpuprim_glsl_desc modules[] = {
    {.module = GPUPRIM_MODULE_GRID, .prefix = "a", .binding = 2, .max_k = K},
    {.module = GPUPRIM_MODULE_GRID, .prefix = "b", .binding = 3},
    {.module = GPUPRIM_MODULE_POINT_TREE, .prefix = "s", .binding = 4, .max_k = 40},
    {.module = GPUPRIM_MODULE_POINT_TREE, .prefix = "t", .binding = 5},
};

enum {
    MODULES = sizeof modules / sizeof *modules
};

typedef struct world {
    structure structures[MODULES];
    cloud queries;
    uint32_t buffers[2 + MODULES]; /* by binding */
} world;

static uint32_t buffer_of(test_env *env, const structure *s) {
    gpuprim_grid_info grid = {0};
    gpuprim_point_tree_info tree = {0};
    assert_ok(env, s->grid ? gpuprim_grid_get_info(env->gp, s->grid, &grid)
                           : gpuprim_point_tree_get_info(env->gp, s->tree, &tree));
    return s->grid ? grid.buffer : tree.buffer;
}

static world make_world(test_env *env) {
    cloud first = test_uniform_cloud(env, 400, 3);
    cloud second = test_uniform_cloud(env, 300, 3);
    structure_desc descs[MODULES] = {
        {.kind = DENSE_GRID, .points = first},
        {.kind = HASHED_GRID, .points = second, .cells.cell_size = 0.25f},
        {.kind = POINT_TREE, .points = first},
        {.kind = POINT_TREE, .points = second}};
    world w = {.queries = test_uniform_cloud(env, QUERIES, 3)};
    w.buffers[0] = test_cloud_view(env, w.queries, (placement){0}).buffer;
    w.buffers[1] = test_view_at(env, NULL, QUERIES, sizeof(answer), 0, 0).buffer;
    for (size_t i = 0; i < MODULES; i++) {
        w.structures[i] = structure_build(env, &descs[i]);
        w.buffers[2 + i] = buffer_of(env, &w.structures[i]);
    }
    return w;
}

static void expect_walks(const sweep *reference, point position, const answer *got) {
    answer expected = {0};
    for (uint32_t i = 0; i < reference->source.count; i++) {
        point p = reference->source.points[i];
        if (point_distance2(p, position) <= 0.25f * 0.25f) {
            expected.within++;
            expected.delta_sum += p.at[1] - position.at[1];
            sweep_query around = {p, 0.1f * 0.1f, GPUPRIM_NONE};
            expected.pairs += i % 2 ? 0 : sweep_within(reference, around, NULL).count;
        }
    }
    assert_int_equal(got->within, expected.within);
    assert_int_equal(got->pairs, expected.pairs);
    assert_true(fabsf(got->delta_sum - expected.delta_sum) < 1e-4f);
}

static void expect_answers(test_env *env, world *w) {
    const answer *answers =
        test_read(env, (gpuprim_view){.buffer = w->buffers[1]}, QUERIES, sizeof(answer));
    const sweep *first = &w->structures[0].reference;
    for (uint32_t i = 0; i < QUERIES; i++) {
        const answer *got = &answers[i];
        point p = w->queries.points[i];
        assert_int_equal(got->checks, ALL_CHECKS);
        assert_int_equal(got->found, K);
        assert_true(sweep_is_nearest(first, (sweep_query){p, INFINITY, i}, K, got->nearest,
                                     got->distances2));
        assert_true(sweep_is_sphere(first, (sweep_query){p, 0.25f, GPUPRIM_NONE}, 12,
                                    got->sphere_radius2, got->sphere_count, NULL, NULL));
        expect_walks(&w->structures[1].reference, p, got);
    }
    for (size_t i = 0; i < MODULES; i++) {
        structure_destroy(env, &w->structures[i]);
    }
}

static void dispatch_source(test_env *env, const char *source, const gpuprim_glsl_desc *used,
                            uint32_t module_count, const uint32_t *buffers, uint32_t count) {
    gpuprim_kernel *kernel;
    gpuprim_kernel_desc desc = {.source = source, .modules = used, .module_count = module_count};
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    gpuprim_pass pass = {.kernel = kernel, .count.max = count};
    for (size_t i = 0; i < 2 + module_count; i++) {
        pass.bindings[i].view.buffer = buffers[i];
    }
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void serves_a_compute_shader(void **state) {
    test_env *env = *state;
    world w = make_world(env);
    char *source = test_array(env, 8192, 1);
    assert_true(snprintf(source, 8192,
                         "layout(local_size_x = 32) in;\n%s"
                         "void main() { answer(gpuprim_item()); }\n",
                         answer_source) < 8192);
    dispatch_source(env, source, modules, MODULES, w.buffers, QUERIES);
    expect_answers(env, &w);
}

static GLuint link_drawing_program(test_env *env) {
    const char *fragment[3 + MODULES] = {host_gl_version_line()};
    for (size_t i = 0; i < MODULES; i++) {
        assert_ok(env, gpuprim_glsl(env->gp, &modules[i], &fragment[1 + i]));
    }
    fragment[1 + MODULES] = answer_source;
    fragment[2 + MODULES] =
        "void main() { answer(8u * uint(gl_FragCoord.y) + uint(gl_FragCoord.x)); }\n";
    return test_fullscreen_program(fragment, 3 + MODULES);
}

static void serves_a_fragment_shader(void **state) {
    test_env *env = *state;
    world w = make_world(env);
    GLuint program = link_drawing_program(env);
    GLuint framebuffer, vertices;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, 8);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 8);
    glViewport(0, 0, 8, 8);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glUseProgram(program);
    for (GLuint i = 0; i < 2 + MODULES; i++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, w.buffers[i]);
    }
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);

    glUseProgram(0);
    glDeleteProgram(program);
    glDeleteVertexArrays(1, &vertices);
    glDeleteFramebuffers(1, &framebuffer);
    expect_answers(env, &w);
}

static void finds_the_largest_k(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 1000, 3);
    structure s = structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = c});
    gpuprim_view out = test_view_at(env, NULL, GPUPRIM_MAX_K + 1, 4, 0, 0);
    gpuprim_glsl_desc module = {
        .module = GPUPRIM_MODULE_POINT_TREE, .prefix = "a", .binding = 2, .max_k = GPUPRIM_MAX_K};
    dispatch_source(env,
                    "layout(local_size_x = 1) in;\n"
                    "layout(std430, binding = 1) buffer Out { bool complete; uint nearest[]; };\n"
                    "void main() {\n"
                    "    a_nearest found = a_find_nearest(vec3(0.5), 250u, a_UNLIMITED, a_NONE);\n"
                    "    for (uint i = 0u; i < found.count; i++) nearest[i] = found.index[i];\n"
                    "    complete = found.complete && found.index[255] == a_NONE;\n"
                    "}\n",
                    &module, 1, (uint32_t[]){0, out.buffer, buffer_of(env, &s)}, 1);
    const uint32_t *result = test_read(env, out, GPUPRIM_MAX_K + 1, 4);
    sweep_query query = {{{0.5f, 0.5f, 0.5f}}, INFINITY, GPUPRIM_NONE};
    assert_true(result[0] != 0 && sweep_is_nearest(&s.reference, query, 250, result + 1, NULL));
    assert_int_equal(result[251], TEST_GUARD);
    structure_destroy(env, &s);
}

/* One cell of 300,000 points takes more trips than Mesa 22.3 allows a shader, even four at a time.
 */
static void admits_a_loop_that_the_driver_cut(void **state) {
    test_env *env = *state;
    structure s = structure_build(
        env, &(structure_desc){.points = test_uniform_cloud(env, 300000, 3), .cells.cell_size = 2});
    gpuprim_view out = test_view_at(env, NULL, 2, 4, 0, 0);
    dispatch_source(env,
                    "layout(local_size_x = 1) in;\n"
                    "layout(std430, binding = 1) buffer Out { uint count; bool complete; };\n"
                    "void main() {\n"
                    "    a_walk walk = a_walk_radius(vec3(0.0), 9.0);\n"
                    "    a_for_each(walk, n) {}\n"
                    "    count = walk.count;\n"
                    "    complete = a_walk_complete(walk);\n"
                    "}\n",
                    modules, 1, (uint32_t[]){0, out.buffer, buffer_of(env, &s)}, 1);
    const uint32_t *result = test_read(env, out, 2, 4);
    assert_int_equal(result[0] == 300000, !env->loop_limit);
    assert_int_equal(result[1] != 0, !env->loop_limit);
    assert_int_equal(test_take_faults(env), env->loop_limit ? GPUPRIM_FAULT_LOOP_CUT : 0);

    /* A budget keeps the query in one invocation. */
    gpuprim_query_radius_desc desc = {.grid = s.grid,
                                      .queries = test_view(env, (float[3]){0}, 1, 12),
                                      .count.max = 1,
                                      .radius = 9,
                                      .work_budget = 1 << 20,
                                      .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_query_radius(env->gp, &desc));
    assert_int_equal(test_take_faults(env), env->loop_limit ? GPUPRIM_FAULT_LOOP_CUT : 0);
    structure_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(serves_a_compute_shader),
        cmocka_unit_test(serves_a_fragment_shader),
        cmocka_unit_test(finds_the_largest_k),
        cmocka_unit_test(admits_a_loop_that_the_driver_cut),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
