/* Modules in a host's shader that binds the wrong buffer, has macros with everyday names, or writes
 * to a block with an instance name. */
#include "bvh_models.h"
#include "neighbours.h"
#include "ray_fixture.h"

#include "gpuprim/dispatch.h"

#include <glad/gl.h>

#include <stdio.h>
#include <string.h>

enum {
    MODULES = 4,
    POINTS = 50,
    TEXT_SIZE = 8192
};

/* A structure for each module, by its number less 1. */
typedef struct structures {
    structure grid, tree;
    gpuprim_ray_tree *rays;
    bvh_model bvh;
    uint32_t buffers[MODULES];
} structures;

static structures structures_build(test_env *env) {
    cloud points = test_uniform_cloud(env, POINTS, 3);
    mesh m = test_soup(env, (float[]){-1, -1, 1, 2, -1, 1, -1, 2, 1}, 1);
    structures s = {structure_build(env, &(structure_desc){.kind = DENSE_GRID, .points = points}),
                    structure_build(env, &(structure_desc){.kind = POINT_TREE, .points = points}),
                    test_ray_tree(env, &m, NULL),
                    model_scatter(env, TRIANGLE_ITEMS, POINTS),
                    {0}};
    model_build(env, &s.bvh); /* for a buffer as large as the others */
    s.bvh.floats = m.positions;
    s.bvh.count = 1;
    model_build(env, &s.bvh);
    gpuprim_grid_info grid;
    gpuprim_point_tree_info tree;
    gpuprim_ray_tree_info rays;
    gpuprim_bvh_info bvh;
    assert_ok(env, gpuprim_grid_get_info(env->gp, s.grid.grid, &grid));
    assert_ok(env, gpuprim_point_tree_get_info(env->gp, s.tree.tree, &tree));
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, s.rays, &rays));
    assert_ok(env, gpuprim_bvh_get_info(env->gp, s.bvh.bvh, &bvh));
    memcpy(s.buffers, (uint32_t[]){grid.buffer, tree.buffer, rays.buffer, bvh.buffer},
           sizeof s.buffers);
    return s;
}

static void structures_destroy(test_env *env, structures *s) {
    structure_destroy(env, &s->grid);
    structure_destroy(env, &s->tree);
    gpuprim_ray_tree_destroy(env->gp, s->rays);
    gpuprim_bvh_destroy(env->gp, s->bvh.bvh);
}

/* Each shader writes how much it found, and how many of its searches were complete. */
static const char output_block[] = "layout(local_size_x = 1) in;\n"
                                   "layout(std430, binding = 0) buffer block { uint words[]; };\n";
static const char point_main[] =
    "void main() {\n"
    "    m_walk w = m_walk_radius(vec3(0.5), 2.0);\n"
    "    uint met = 0u;\n"
    "    m_for_each(w, n) { met++; }\n"
    "    words[0] = met;\n"
    "    words[1] = uint(m_walk_complete(w)) +\n"
    "               uint(m_find_nearest(vec3(0.5), 2u, m_UNLIMITED, m_NONE).complete);\n"
    "}\n";
static const char ray_main[] =
    "void main() {\n"
    "    m_hit h = m_closest_hit(vec3(0.0), vec3(0.0, 0.0, 1.0), 0.0, 9.0);\n"
    "    words[0] = uint(h.found);\n"
    "    words[1] = uint(h.complete) + uint(m_any_hit(vec3(0.0), vec3(1.0), 0.0, 9.0).complete);\n"
    "}\n";
static const char bvh_main[] =
    "void main() {\n"
    "    m_hit h = m_closest_hit(vec3(0.0), vec3(0.0, 0.0, 1.0), 0.0, 9.0);\n"
    "    m_closest c = m_closest_point(vec3(0.0), 9.0);\n"
    "    m_side s = m_find_side(vec3(0.0));\n"
    "    m_walk w = m_walk_box(vec3(-9.0), vec3(9.0));\n"
    "    uint met = uint(m_corners(0u)[0].z) + m_item_count();\n"
    "    m_for_each(w, n) { met++; }\n"
    "    words[0] = met + uint(h.found) + uint(c.found);\n"
    "    words[1] = uint(h.complete) + uint(c.complete) + uint(s.complete) +\n"
    "               uint(m_walk_complete(w));\n"
    "}\n";

/* By the module's number less 1: its main, and what that writes with the right buffer. */
static const struct {
    const char *main;
    uint32_t words[2];
} searches[MODULES] = {
    {point_main, {POINTS, 2}}, {point_main, {POINTS, 2}}, {ray_main, {1, 2}}, {bvh_main, {5, 4}}};

static const char *main_for(gpuprim_module module) {
    return searches[module - 1].main;
}

static void assert_found(test_env *env, gpuprim_view out, gpuprim_module module, bool all) {
    assert_view_equal(env, out, all ? searches[module - 1].words : (const uint32_t[]){0, 0}, 2, 4);
}

static gpuprim_kernel *kernel_of(test_env *env, gpuprim_glsl_desc module, const char *preamble,
                                 const char *body) {
    char *text = test_array(env, TEXT_SIZE, 1);
    snprintf(text, TEXT_SIZE, "%s%s%s", preamble, output_block, body);
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, gpuprim_kernel_create(env->gp,
                                         &(gpuprim_kernel_desc){
                                             .source = text, .modules = &module, .module_count = 1},
                                         &kernel));
    return kernel;
}

static gpuprim_status run(test_env *env, const gpuprim_kernel *kernel, gpuprim_view out,
                          gpuprim_binding second) {
    gpuprim_pass pass = {.kernel = kernel, .bindings = {{.view = out}, second}, .count.max = 1};
    return gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1});
}

static GLuint program_of(const char *const *parts, size_t count) {
    GLuint program = glCreateProgram();
    test_attach_shader(program, GL_COMPUTE_SHADER, parts, count);
    glLinkProgram(program);
    return program;
}

/* Runs a host's own program, and returns the two words that it writes. */
static gpuprim_view run_program(test_env *env, GLuint program, uint32_t structure_buffer) {
    gpuprim_view out = test_view_at(env, NULL, 2, 4, 0, 0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, out.buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, structure_buffer);
    glUseProgram(program);
    glDispatchCompute(1, 1, 1);
    glUseProgram(0);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    return out;
}

static gpuprim_binding whole(uint32_t buffer) {
    return (gpuprim_binding){.view.buffer = buffer};
}

/* ---- The wrong buffer ---- */

static void the_dispatcher_refuses_a_module_at_the_kernels_own_binding(void **state) {
    test_env *env = *state;
    structures s = structures_build(env);
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        const gpuprim_glsl_desc module = {.module = m, .prefix = "m"};
        gpuprim_view out = test_view(env, (uint32_t[64]){0}, 64, 4);
        gpuprim_kernel *kernel = kernel_of(env, module, "", main_for(m));
        assert_error(env, GPUPRIM_ERROR_VALUE, "set the module's binding",
                     run(env, kernel, out, whole(s.buffers[m - 1])));
        gpuprim_kernel_destroy(env->gp, kernel);

        /* A module that the kernel does not use does no harm there. */
        kernel = kernel_of(env, module, "", "void main() { words[0] = 7u; }");
        assert_ok(env, run(env, kernel, out, whole(0)));
        assert_int_equal(test_read_word(env, out), 7);
        gpuprim_kernel_destroy(env->gp, kernel);
    }
    structures_destroy(env, &s);
}

static void the_dispatcher_refuses_another_structure_or_a_part_of_one(void **state) {
    test_env *env = *state;
    structures s = structures_build(env);
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        gpuprim_kernel *kernel = kernel_of(
            env, (gpuprim_glsl_desc){.module = m, .prefix = "m", .binding = 1}, "", main_for(m));
        gpuprim_view out = test_view(env, NULL, 2, 4);
        uint32_t own = s.buffers[m - 1], other = s.buffers[m % MODULES];
        assert_error(env, GPUPRIM_ERROR_VALUE, " is bound there",
                     run(env, kernel, out, whole(other)));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, other);
        assert_error(env, GPUPRIM_ERROR_VALUE, " is bound there", run(env, kernel, out, whole(0)));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, 0);
        assert_error(env, GPUPRIM_ERROR_MISSING, "nothing", run(env, kernel, out, whole(0)));
        if (m != GPUPRIM_MODULE_RAY_TREE) {
            assert_error(env, GPUPRIM_ERROR_VALUE, "only a part",
                         run(env, kernel, out, (gpuprim_binding){.view = {own, 256, 16}}));
            assert_error(
                env, GPUPRIM_ERROR_VALUE, "only a part",
                run(env, kernel, out, (gpuprim_binding){.view.buffer = own, .item_count = POINTS}));
        }
        assert_ok(env, run(env, kernel, out, whole(own)));
        assert_found(env, out, m, true);
        gpuprim_kernel_destroy(env->gp, kernel);
    }
    structures_destroy(env, &s);
}

static void in_a_hosts_program_the_wrong_buffer_is_never_complete(void **state) {
    test_env *env = *state;
    structures s = structures_build(env);
    const uint32_t buffers[] = {s.buffers[0],
                                s.buffers[1],
                                s.buffers[2],
                                s.buffers[3],
                                test_view_at(env, (uint32_t[256]){0}, 256, 4, 0, 0).buffer,
                                test_view_at(env, NULL, 256, 4, 0, 0).buffer};
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        const char *parts[] = {host_gl_version_line(), NULL, output_block, main_for(m)};
        assert_ok(env, gpuprim_glsl(env->gp,
                                    &(gpuprim_glsl_desc){.module = m, .prefix = "m", .binding = 1},
                                    &parts[1]));
        GLuint program = program_of(parts, 4);
        for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
            assert_found(env, run_program(env, program, buffers[i]), m, i + 1 == m);
        }
        glDeleteProgram(program);
    }
    structures_destroy(env, &s);
}

/* ---- Macros ---- */

static void leading_macros_are_the_kernels_alone(void **state) {
    test_env *env = *state;
    const char preamble[] =
        "#define radius 0.1\n#define k 8\n# define count 3u // three\n"
        "#define size \\\n  4u\n#define slot 5\n#define end 6\n#define item 7\n"
        "#define origin vec3(0.0)\n#define position(i) (i)\n#define y 9\n"
        "#define box 1\n#define node 2\n#define ray 3\n#define distance 4\n#define walk 5\n"
        "#ifndef t\n#define t 1u\n#define triangle 2u\n#else\n#define triangle 0u\n#endif\n"
        "#if 0\n#define GL_never\n#endif\n"
        "#define gone 1\n#undef gone\n";
    const char check[] = "#if k != 8 || defined(gone)\n#error\n#endif\n"
                         "const uint sum = count + size + t + triangle;\n"
                         "const uint sum_is_10[sum == 10u ? 1 : -1] = uint[](0u);\n";
    structures s = structures_build(env);
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        char *body = test_array(env, TEXT_SIZE, 1);
        snprintf(body, TEXT_SIZE, "%s%s", check, main_for(m));
        gpuprim_kernel *kernel = kernel_of(
            env, (gpuprim_glsl_desc){.module = m, .prefix = "m", .binding = 1}, preamble, body);
        gpuprim_view out = test_view(env, NULL, 2, 4);
        assert_ok(env, run(env, kernel, out, whole(s.buffers[m - 1])));
        assert_found(env, out, m, true);
        gpuprim_kernel_destroy(env->gp, kernel);
    }
    structures_destroy(env, &s);
}

static void a_macro_may_still_name_the_hook(void **state) {
    test_env *env = *state;
    structures s = structures_build(env);
    char *body = test_array(env, TEXT_SIZE, 1);
    snprintf(body, TEXT_SIZE, "bool never(uint i, vec2 w, float t) { return false; }\n%s",
             ray_main);
    for (gpuprim_module m = GPUPRIM_MODULE_RAY_TREE; m <= GPUPRIM_MODULE_BVH; m++) {
        const gpuprim_glsl_desc module = {m, "m", .binding = 1, .accept = "hook"};
        gpuprim_kernel *kernel = kernel_of(env, module, "#define hook never\n", body);
        gpuprim_view out = test_view(env, NULL, 2, 4);
        assert_ok(env, run(env, kernel, out, whole(s.buffers[m - 1])));
        assert_view_equal(env, out, (uint32_t[]){0, 2}, 2, 4);
        gpuprim_kernel_destroy(env->gp, kernel);
    }
    structures_destroy(env, &s);
}

/* ---- Blocks with instance names, which crash ANGLE beside `precise` ---- */

static const char named_block[] =
    "layout(local_size_x = 1) in;\n"
    "layout(std430, binding = 0) buffer block { uint values[]; } results;\n"
    "#define words results.values\n";

static void a_shader_with_a_module_may_write_to_a_named_block(void **state) {
    test_env *env = *state;
    structures s = structures_build(env);
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        const gpuprim_glsl_desc module = {.module = m, .prefix = "m", .binding = 1};
        char *text = test_array(env, TEXT_SIZE, 1);
        snprintf(text, TEXT_SIZE, "%s%s", named_block, main_for(m));
        const gpuprim_kernel_desc desc = {.source = text, .modules = &module, .module_count = 1};
        gpuprim_kernel *kernel = NULL;
        assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
        gpuprim_view out = test_view(env, NULL, 2, 4);
        assert_ok(env, run(env, kernel, out, whole(s.buffers[m - 1])));
        assert_found(env, out, m, true);
        gpuprim_kernel_destroy(env->gp, kernel);

        const char *parts[] = {host_gl_version_line(), NULL, text};
        assert_ok(env, gpuprim_glsl(env->gp, &module, &parts[1]));
        GLuint program = program_of(parts, 3);
        assert_found(env, run_program(env, program, s.buffers[m - 1]), m, true);
        glDeleteProgram(program);
    }
    structures_destroy(env, &s);
}

static void every_stage_compiles_with_a_module_and_a_named_block(void **state) {
    test_env *env = *state;
    static const struct {
        GLenum stage;
        const char *text;
    } shaders[] = {{GL_COMPUTE_SHADER, "layout(local_size_x = 1) in;\n"
                                       "struct pair { uint a, b; };\n"
                                       "layout(binding = 2) buffer block { pair p[2]; } pairs[2];\n"
                                       "void main() { pairs[1].p[0].b++; }\n"},
                   {GL_VERTEX_SHADER,
                    "out block { vec2 uv; } to_next;\n"
                    "void main() { to_next.uv = vec2(0.5); gl_Position = vec4(1.0); }\n"},
                   {GL_FRAGMENT_SHADER, "layout(binding = 2) buffer block { float sum; } totals;\n"
                                        "void main() { totals.sum += gl_FragCoord.x; }\n"}};
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        for (size_t i = 0; i < sizeof shaders / sizeof *shaders; i++) {
            const char *parts[] = {host_gl_version_line(), NULL, shaders[i].text};
            const gpuprim_glsl_desc module = {.module = m, .prefix = "m"};
            assert_ok(env, gpuprim_glsl(env->gp, &module, &parts[1]));
            GLuint program = glCreateProgram();
            test_attach_shader(program, shaders[i].stage, parts, 3);
            glDeleteProgram(program);
        }
    }
}

/* ---- GLSL ES 3.10 ---- */

static bool has_gpu_shader5(void) {
    return strstr((const char *)glGetString(GL_EXTENSIONS), "_gpu_shader5") != NULL;
}

static void modules_serve_glsl_es_3_10(void **state) {
    test_env *env = *state;
    if (!env->info.es) {
        skip_because("this needs GPUPRIM_TEST_ES=1");
    }
    if (!has_gpu_shader5()) {
        skip_because("the driver lacks EXT_gpu_shader5 and OES_gpu_shader5");
    }
    structures s = structures_build(env);
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_BVH; m++) {
        const gpuprim_glsl_desc module = {.module = m, .prefix = "m", .binding = 1};
        gpuprim_kernel *kernel =
            kernel_of(env, module, "#version 310 es\nprecision mediump int;\n", main_for(m));
        gpuprim_view out = test_view(env, NULL, 2, 4);
        assert_ok(env, run(env, kernel, out, whole(s.buffers[m - 1])));
        assert_found(env, out, m, true);
        gpuprim_kernel_destroy(env->gp, kernel);

        /* In the host's own program, and behind another module. */
        const char *parts[] = {"#version 310 es\n", NULL, NULL, output_block, main_for(m)};
        const gpuprim_glsl_desc first = {.module = GPUPRIM_MODULE_GRID, .prefix = "first"};
        assert_ok(env, gpuprim_glsl(env->gp, &first, &parts[1]));
        assert_ok(env, gpuprim_glsl(env->gp, &module, &parts[2]));
        GLuint program = program_of(parts, 5);
        assert_found(env, run_program(env, program, s.buffers[m - 1]), m, true);
        glDeleteProgram(program);
    }
    structures_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dispatcher_refuses_a_module_at_the_kernels_own_binding),
        cmocka_unit_test(the_dispatcher_refuses_another_structure_or_a_part_of_one),
        cmocka_unit_test(in_a_hosts_program_the_wrong_buffer_is_never_complete),
        cmocka_unit_test(leading_macros_are_the_kernels_alone),
        cmocka_unit_test(a_macro_may_still_name_the_hook),
        cmocka_unit_test(a_shader_with_a_module_may_write_to_a_named_block),
        cmocka_unit_test(every_stage_compiles_with_a_module_and_a_named_block),
        cmocka_unit_test(modules_serve_glsl_es_3_10),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
