/* The public dispatcher: a host's kernels over views and counts. */
#include "harness.h"

#include "gpuprim/dispatch.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <stdio.h>
#include <string.h>

#define BLOCK(binding, name)                                                                       \
    "layout(std430, binding = " #binding ") buffer " #name "_block { uint " #name "[]; };\n"
#define FOR_EACH_ITEM(statement)                                                                   \
    "void main() {\n"                                                                              \
    "    uint i = gpuprim_item();\n"                                                               \
    "    if (i < gpuprim_item_count()) { " statement " }\n"                                        \
    "}\n"

/* clang-format off */

/* This kernel adds to its output, so that an item that runs twice shows. */
static const char add_source[] =
    "layout(local_size_x = 4, local_size_y = 2) in;\n"
    "layout(std430, binding = 0) buffer block { uint words[]; } target;\n"
    "GPUPRIM_PARAMS { uint first, step; } params;\n"
    FOR_EACH_ITEM("atomicAdd(target.words[gpuprim_word(0u, i)], params.first + params.step * i);");

static const char sum_source[] =
    "layout(local_size_x = 64) in;\n"
    BLOCK(0, a) BLOCK(1, b) BLOCK(2, c) BLOCK(3, d) BLOCK(4, e) BLOCK(5, f) BLOCK(6, g) BLOCK(7, h)
    "#define AT(block, binding) block[gpuprim_word(binding, i)]\n"
    FOR_EACH_ITEM("AT(h, 7u) = AT(a, 0u) + AT(b, 1u) + AT(c, 2u) + AT(d, 3u) + AT(e, 4u) +"
                  "AT(f, 5u) + AT(g, 6u);");

static const char resources_source[] =
    "layout(local_size_x = 1) in;\n"
    BLOCK(0, target) BLOCK(1, own)
    "layout(std140, binding = 0) uniform first { uint first_value; };\n"
    "layout(std140, binding = 35) uniform last { uvec4 last_values[1]; };\n"
    "layout(binding = 1) uniform highp usamplerBuffer texels;\n"
    "layout(binding = 2, r32ui) uniform highp uimageBuffer image;\n"
    "GPUPRIM_PARAMS { uint value; } params;\n"
    FOR_EACH_ITEM("target[gpuprim_word(0u, i)] = own[0] + first_value + last_values[i].x +"
                  "params.value + texelFetch(texels, 0).x + imageLoad(image, 0).x;");

static const char other_binding_source[] =
    "layout(local_size_x = 1) in;\n"
    BLOCK(1, target)
    FOR_EACH_ITEM("target[gpuprim_word(1u, i)] = 9u;");

static const char records_source[] =
    "layout(local_size_x = 16) in;\n"
    "struct record { vec3 position; uint id; };\n"
    "layout(std430, binding = 0) buffer block { record records[]; };\n"
    FOR_EACH_ITEM("records[i].id = uint(records[i].position.z) + uint(records.length());");

/* clang-format on */

static gpuprim_kernel *compile(test_env *env, const char *source) {
    gpuprim_kernel *kernel = NULL;
    gpuprim_kernel_desc desc = {.source = source, .name = "mine"};
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    return kernel;
}

static gpuprim_status run(test_env *env, const gpuprim_pass *passes, uint32_t count) {
    return gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){passes, count});
}

static gpuprim_pass add_pass(const gpuprim_kernel *kernel, gpuprim_view target,
                             const uint32_t params[2], gpuprim_count count) {
    return (gpuprim_pass){.kernel = kernel,
                          .bindings = {{.view = target}},
                          .params = params,
                          .params_size = 2 * sizeof *params,
                          .count = count};
}

static gpuprim_view zeros(test_env *env, uint32_t items) {
    return test_view(env, test_array(env, items, 4), items, 4);
}

/* Each of the first `n` items runs exactly once, and no other. */
static void check_coverage(test_env *env, const gpuprim_kernel *kernel, uint32_t n,
                           gpuprim_count count) {
    gpuprim_view target = zeros(env, count.max);
    gpuprim_pass pass = add_pass(kernel, target, (uint32_t[]){1, 3}, count);
    assert_ok(env, run(env, &pass, 1));
    uint32_t *expected = test_array(env, count.max, 4);
    for (uint32_t i = 0; i < n; i++) {
        expected[i] = 1 + 3 * i;
    }
    assert_view_equal(env, target, expected, count.max, 4);
    test_release(env);
}

static void every_item_runs_once(void **state) {
    test_env *env = *state;
    gpuprim_kernel *kernel = compile(env, add_source);
    const uint32_t sizes[] = {0, 1, 3, 7, 8, 9, 1000, 8 * 65535, 8 * 65535 + 1, 1001000};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        uint32_t n = sizes[i];
        check_coverage(env, kernel, n, (gpuprim_count){.max = n});
        check_coverage(env, kernel, n, test_gpu_count(env, n, n + 100));
    }
    check_coverage(env, kernel, 5, test_gpu_count(env, 5, 1001000));
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void groups_fold_over_three_axes(void **state) {
    test_env low = *(test_env *)*state;
    low.desc.limits.group_count = 16;
    low.gp = test_context(&low, &low.desc);
    strict_current_rules()->limits.group_count = 16;
    gpuprim_kernel *kernel = compile(&low, add_source);
    const uint32_t most = 8 * 16 * 16 * 16;
    const uint32_t edges[] = {8 * 16, 8 * 16 + 1, 8 * 256, 8 * 256 + 1, most - 8, most};
    for (uint32_t round = 0; round < 6 + 20 * low.effort; round++) {
        uint32_t n = round < 6 ? edges[round] : rng_below(&low.rng, most);
        check_coverage(&low, kernel, n, (gpuprim_count){.max = n});
        check_coverage(&low, kernel, n, test_gpu_count(&low, n, most));
    }
    gpuprim_pass pass =
        add_pass(kernel, zeros(&low, most + 1), (uint32_t[2]){0}, (gpuprim_count){.max = most + 1});
    assert_error(&low, GPUPRIM_ERROR_LIMIT, "work groups", run(&low, &pass, 1));
    gpuprim_kernel_destroy(low.gp, kernel);
}

static void a_count_above_its_max_is_clamped(void **state) {
    test_env *env = *state;
    gpuprim_kernel *kernel = compile(env, add_source);
    const uint32_t counts[] = {101, 0x80000000u, 0xFFFFFFFFu};
    for (size_t i = 0; i < 3; i++) {
        check_coverage(env, kernel, 100, test_gpu_count(env, counts[i], 100));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_COUNT_CLAMPED);
    }
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void eight_views_take_any_offset_and_stride(void **state) {
    test_env *env = *state;
    enum {
        N = 70
    };
    gpuprim_pass pass = {.kernel = compile(env, sum_source), .count = test_gpu_count(env, N, N)};
    uint32_t sums[N] = {0};
    for (size_t b = 0; b < GPUPRIM_MAX_BINDINGS; b++) {
        uint32_t values[N];
        for (size_t i = 0; i < N; i++) {
            values[i] = rng_u32(&env->rng);
            sums[i] += b < 7 ? values[i] : 0;
        }
        pass.bindings[b].view = test_view_at(env, values, N, 4, 4 + 140 * b, 4 * b);
        pass.bindings[b].item_count = b % 2 ? N : 0;
    }
    assert_ok(env, run(env, &pass, 1));
    assert_view_equal(env, pass.bindings[7].view, sums, N, 4);
    gpuprim_kernel_destroy(env->gp, (gpuprim_kernel *)pass.kernel);
}

static void an_aligned_view_is_a_block_of_any_layout(void **state) {
    test_env *env = *state;
    gpuprim_kernel *kernel = compile(env, records_source);
    gpuprim_view records = test_view_at(env, (float[]){1, 2, 3, 0, 4, 5, 6, 0}, 2, 16, 512, 0);
    gpuprim_pass pass = {kernel, {{records, .item_size = 16, .item_count = 2}}, .count.max = 2};
    assert_ok(env, run(env, &pass, 1));
    gpuprim_view ids = {records.buffer, records.offset + 12, 16};
    assert_view_equal(env, ids, (uint32_t[]){3 + 2, 6 + 2}, 2, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
}

/* More passes than there are count slots, or room for their params at once. */
static void each_pass_sees_the_counts_and_data_of_those_before(void **state) {
    test_env *env = *state;
    enum {
        STEPS = 300
    };
    gpuprim_kernel *kernel = compile(env, add_source);
    gpuprim_count count = test_gpu_count(env, 0, STEPS);
    gpuprim_view word = {.buffer = count.buffer, .offset = count.offset};
    gpuprim_view target = zeros(env, STEPS);
    gpuprim_pass *passes = test_array(env, 2 * STEPS, sizeof *passes);
    const uint32_t one[2] = {1, 0};
    uint32_t params[STEPS][2] = {{0}}, expected[STEPS] = {0};
    for (uint32_t step = 0; step < STEPS; step++) {
        params[step][0] = rng_u32(&env->rng);
        passes[2 * step] = add_pass(kernel, word, one, (gpuprim_count){.max = 1});
        passes[2 * step + 1] = add_pass(kernel, target, params[step], count);
        for (uint32_t i = 0; i <= step; i++) {
            expected[i] += params[step][0];
        }
    }
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, run(env, passes, 2 * STEPS));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    test_steady_state(env, true);
    assert_ok(env, run(env, passes, 2 * STEPS));
    assert_view_equal(env, target, expected, STEPS, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
}

static GLuint word_buffer(test_env *env, uint32_t value) {
    return test_view_at(env, (uint32_t[]){value, 0, 0, 0}, 4, 4, 0, 0).buffer;
}

static void the_hosts_resources_stay_bound(void **state) {
    test_env *env = *state;
    gpuprim_kernel *other = compile(env, other_binding_source);
    gpuprim_kernel *kernel = compile(env, resources_source);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, word_buffer(env, 1));
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, word_buffer(env, 20));
    glBindBufferBase(GL_UNIFORM_BUFFER, 35, word_buffer(env, 300));
    GLuint textures[2];
    glGenTextures(2, textures);
    glActiveTexture(GL_TEXTURE1);
    for (size_t i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_BUFFER, textures[i]);
        glTexBuffer(GL_TEXTURE_BUFFER, GL_R32UI, word_buffer(env, i ? 50000 : 4000));
    }
    glBindImageTexture(2, textures[0], 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);

    /* The first pass borrows storage binding 1 and the highest uniform bindings. */
    gpuprim_view target = zeros(env, 1);
    const gpuprim_pass passes[] = {
        {other, {[1] = {.view = target}}, .count = test_gpu_count(env, 1, 1)},
        {kernel,
         {{.view = target}},
         test_gpu_count(env, 1, 1),
         &(uint32_t){600000},
         .params_size = 4}};
    assert_ok(env, run(env, passes, 2));
    assert_int_equal(test_read_word(env, target), 654321);

    glDeleteTextures(2, textures);
    glActiveTexture(GL_TEXTURE0);
    gpuprim_kernel_destroy(env->gp, other);
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void any_leading_lines_are_accepted(void **state) {
    test_env *env = *state;
    const char *const es_openings[] = {
        "#version 320 es\n",
        "\xEF\xBB\xBF#version 320 es\r\n\r\n",
        "  #  version 320 es\n// #version 100\n/* a\n# b */\n",
        "#version 320 es\n#extension all : warn\n#define A /* a\nb */ \\\n 1\n",
        "#if 1\n#extension all : warn\n#endif\n#if 0\nnonsense\n#endif\n",
    };
    const char *const openings[] = {
        "#version 430 core\n",
        "\xEF\xBB\xBF#version 430\r\n\r\n",
        "// #version 100\n/* a\n# b */\n  #  version 430\n",
        "#version 430 /* a\nb */\n#extension GL_ARB_compute_shader : enable\n#define A \\\n 1\n",
        "#if 1\n#extension GL_ARB_compute_shader : enable\n#endif\n#if 0\nnonsense\n#endif\n",
    };
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++) {
        char source[1024];
        snprintf(source, sizeof source, "%s%s", (env->info.es ? es_openings : openings)[i],
                 add_source);
        gpuprim_kernel *kernel = compile(env, source);
        check_coverage(env, kernel, 9, (gpuprim_count){.max = 9});
        gpuprim_kernel_destroy(env->gp, kernel);
    }
}

static void compile_errors_name_the_kernel_and_its_line(void **state) {
    test_env *env = *state;
    const struct {
        const char *source, *message;
    } cases[] = {
        {"layout(local_size_x = 1) in;\nvoid main() {\n  undeclared = 1;\n}\n", "mine:3"},
        {env->info.es
             ? "#version 320 es\n#define A 1\n\nlayout(local_size_x = 1) in;\nvoid main() { oops; }"
             : "#version 430\n#define A 1\n\nlayout(local_size_x = 1) in;\nvoid main() { oops; }",
         "mine:5"},
        {"#define A 1\n\n#error stop\nlayout(local_size_x = 1) in;\nvoid main() {}\n", "mine:3"},
        {"layout(local_size_x = 1) in;\n", "mine failed"},
        {"void main() {}\n", "mine failed"},
        {"", "mine failed"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_kernel *kernel = (gpuprim_kernel *)env;
        gpuprim_kernel_desc desc = {.source = cases[i].source, .name = "mine"};
        assert_error(env, GPUPRIM_ERROR_COMPILE, cases[i].message,
                     gpuprim_kernel_create(env->gp, &desc, &kernel));
        assert_null(kernel);
    }
}

static void bad_kernel_descriptors_are_refused(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = env->gp;
    gpuprim_kernel *kernel;
    gpuprim_kernel_desc desc = {0};
    assert_error(env, GPUPRIM_ERROR_MISSING, "source", gpuprim_kernel_create(gp, &desc, &kernel));
    desc.source = "layout(local_size_x = 1) in;\nGPUPRIM_PARAMS { uvec4 v[257]; } params;\n" //
        BLOCK(0, target) FOR_EACH_ITEM("target[i] = params.v[i].x;");
    assert_error(env, GPUPRIM_ERROR_LIMIT, "4112", gpuprim_kernel_create(gp, &desc, &kernel));
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_kernel", gpuprim_kernel_create(gp, &desc, NULL));
    desc.module_count = 1;
    assert_error(env, GPUPRIM_ERROR_MISSING, "modules", gpuprim_kernel_create(gp, &desc, &kernel));
    desc.modules = &(gpuprim_glsl_desc){.prefix = "a"};
    assert_error(env, GPUPRIM_ERROR_MISSING, "modules[0].module",
                 gpuprim_kernel_create(gp, &desc, &kernel));
    gpuprim_kernel_destroy(gp, NULL);
}

static void bad_module_descriptors_are_refused(void **state) {
    test_env *env = *state;
    const gpuprim_module grid = GPUPRIM_MODULE_GRID, rays = GPUPRIM_MODULE_RAY_TREE;
    const struct {
        gpuprim_glsl_desc desc;
        gpuprim_status status;
        const char *message;
    } cases[] = {
        {{.prefix = "a"}, GPUPRIM_ERROR_MISSING, "module"},
        {{(gpuprim_module)99, .prefix = "a"}, GPUPRIM_ERROR_VALUE, "module is 99"},
        {{grid, .prefix = NULL}, GPUPRIM_ERROR_MISSING, "prefix"},
        {{grid, .prefix = ""}, GPUPRIM_ERROR_VALUE, "prefix"},
        {{grid, .prefix = "gl"}, GPUPRIM_ERROR_VALUE, "prefix"},
        {{grid, .prefix = "a_"}, GPUPRIM_ERROR_VALUE, "prefix"},
        {{grid, .prefix = "2d"}, GPUPRIM_ERROR_VALUE, "prefix"},
        {{grid, .prefix = "a b"}, GPUPRIM_ERROR_VALUE, "prefix"},
        {{grid, .prefix = "a", .binding = 100000}, GPUPRIM_ERROR_LIMIT, "binding is 100000"},
        {{grid, .prefix = "a", .max_k = 257}, GPUPRIM_ERROR_VALUE, "max_k is 257"},
        {{grid, .prefix = "a", .accept = "f"}, GPUPRIM_ERROR_VALUE, "accept"},
        {{rays, .prefix = "a", .accept = "f()"}, GPUPRIM_ERROR_VALUE, "accept"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *text = "";
        assert_error(env, cases[i].status, cases[i].message,
                     gpuprim_glsl(env->gp, &cases[i].desc, &text));
        assert_null(text);
    }
}

static void a_used_binding_must_have_a_buffer(void **state) {
    test_env *env = *state;
    gpuprim_kernel *kernel = compile(env, "layout(local_size_x = 1) in;\n" BLOCK(2, unused)
                                              BLOCK(3, used) "void main() { used[0] = 1u; }\n");
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, 0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, 0);
    gpuprim_pass pass = {.kernel = kernel, .count.max = 1};
    assert_error(env, GPUPRIM_ERROR_MISSING, "passes[0].bindings[3]", run(env, &pass, 1));
    pass.bindings[3].view = zeros(env, 1);
    assert_ok(env, run(env, &pass, 1));
    assert_int_equal(test_read_word(env, pass.bindings[3].view), 1);
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void a_bad_last_pass_stops_the_first(void **state) {
    test_env *env = *state;
    test_env other = *env;
    other.gp = test_context(env, &env->desc);
    gpuprim_kernel *kernel = compile(env, add_source), *foreign = compile(&other, add_source);
    gpuprim_view target = zeros(env, 4);
    const gpuprim_pass good =
        add_pass(kernel, target, (uint32_t[]){1, 1}, (gpuprim_count){.max = 4});
    gpuprim_pass passes[2] = {good, good};

#define assert_refused(change, status, message)                                                    \
    passes[1].change;                                                                              \
    assert_error(env, status, "passes[1]" message, run(env, passes, 2));                           \
    passes[1] = good

    assert_refused(kernel = NULL, GPUPRIM_ERROR_MISSING, ".kernel");
    assert_refused(kernel = foreign, GPUPRIM_ERROR_STATE, ".kernel");
    assert_refused(params = NULL, GPUPRIM_ERROR_MISSING, " needs params");
    assert_refused(params_size = 0, GPUPRIM_ERROR_MISSING, " needs params");
    assert_refused(params_size = 4097, GPUPRIM_ERROR_LIMIT, ".params_size");
    assert_refused(count.buffer = 987654, GPUPRIM_ERROR_BUFFER, ".count");
    assert_refused(bindings[5].view.buffer = 987654, GPUPRIM_ERROR_BUFFER, ".bindings[5]");
    assert_refused(bindings[0].view.offset = 2, GPUPRIM_ERROR_ALIGNMENT, ".bindings[0]");
    assert_refused(bindings[0].view.offset = 4096, GPUPRIM_ERROR_RANGE, ".bindings[0]");
    assert_refused(bindings[0].item_size = 6, GPUPRIM_ERROR_ALIGNMENT, ".bindings[0].item_size");
    assert_refused(bindings[0].item_count = 1000, GPUPRIM_ERROR_RANGE, ".bindings[0]");
    assert_error(env, GPUPRIM_ERROR_MISSING, "pass_count", run(env, passes, 0));
    assert_error(env, GPUPRIM_ERROR_MISSING, "passes", run(env, NULL, 1));

    assert_view_equal(env, target, (uint32_t[4]){0}, 4, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_kernel_destroy(other.gp, foreign);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_runs_once),
        cmocka_unit_test(groups_fold_over_three_axes),
        cmocka_unit_test(a_count_above_its_max_is_clamped),
        cmocka_unit_test(eight_views_take_any_offset_and_stride),
        cmocka_unit_test(an_aligned_view_is_a_block_of_any_layout),
        cmocka_unit_test(each_pass_sees_the_counts_and_data_of_those_before),
        cmocka_unit_test(the_hosts_resources_stay_bound),
        cmocka_unit_test(any_leading_lines_are_accepted),
        cmocka_unit_test(compile_errors_name_the_kernel_and_its_line),
        cmocka_unit_test(bad_kernel_descriptors_are_refused),
        cmocka_unit_test(bad_module_descriptors_are_refused),
        cmocka_unit_test(a_used_binding_must_have_a_buffer),
        cmocka_unit_test(a_bad_last_pass_stops_the_first),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
