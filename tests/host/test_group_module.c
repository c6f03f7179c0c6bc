/* The group module against serial loops, in kernels of the dispatcher and in a host's programs. */
#include "float_bits.h"
#include "neighbours.h"

#include "gpuprim/dispatch.h"

#include <glad/gl.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    GROUPS = 37,
    TEXT_SIZE = 8192
};

typedef struct shape {
    uint32_t x, y, z;
} shape;

static uint32_t size_of(shape s) {
    return s.x * s.y * s.z;
}

static uint32_t device_limit(GLenum name) {
    GLint limit = 0;
    glGetIntegerv(name, &limit);
    return (uint32_t)limit;
}

static gpuprim_glsl_desc module_of(uint32_t size) {
    return (gpuprim_glsl_desc){.module = GPUPRIM_MODULE_GROUP, .prefix = "g", .group_size = size};
}

/* A shader that runs GROUPS work groups, in which ME numbers all the invocations. */
typedef struct shader {
    shape shape;
    const char *body;
    gpuprim_view views[4];        /* inputs, outputs, counters and a structure */
    gpuprim_glsl_desc modules[3]; /* by default the group module, with the prefix g */
    const char *version;          /* of a host's program; null for a kernel of the dispatcher */
} shader;

static const char *text_of(test_env *env, const shader *s) {
    char *text = test_array(env, TEXT_SIZE, 1);
    snprintf(text, TEXT_SIZE,
             "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n"
             "#define THREADS %uu\n"
             "#define ME (gl_WorkGroupID.x * THREADS + gl_LocalInvocationIndex)\n"
             "layout(std430, binding = 0) readonly buffer Inputs { uint inputs[]; };\n"
             "layout(std430, binding = 1) buffer Outputs { uint outputs[]; };\n"
             "layout(std430, binding = 2) buffer Counters { uint counters[]; };\n%s",
             s->shape.x, s->shape.y, s->shape.z, size_of(s->shape), s->body);
    return text;
}

static void run_as_kernel(test_env *env, const shader *s, uint32_t module_count) {
    const gpuprim_kernel_desc desc = {text_of(env, s), "test", s->modules, module_count};
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    gpuprim_pass pass = {.kernel = kernel, .count.max = GROUPS * size_of(s->shape)};
    for (size_t i = 0; i < 4; i++) {
        pass.bindings[i].view = s->views[i];
    }
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void run_as_program(test_env *env, const shader *s, uint32_t module_count) {
    const char *parts[5] = {s->version};
    for (uint32_t i = 0; i < module_count; i++) {
        assert_ok(env, gpuprim_glsl(env->gp, &s->modules[i], &parts[1 + i]));
    }
    parts[1 + module_count] = text_of(env, s);
    const GLuint program = glCreateProgram();
    test_attach_shader(program, GL_COMPUTE_SHADER, parts, 2 + module_count);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    assert_true(linked);
    for (GLuint i = 0; i < 4; i++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, s->views[i].buffer);
    }
    glUseProgram(program);
    glDispatchCompute(GROUPS, 1, 1);
    glUseProgram(0);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glDeleteProgram(program);
}

static void run(test_env *env, shader s) {
    s.modules[0] = s.modules[0].module ? s.modules[0] : module_of(size_of(s.shape));
    const uint32_t module_count = s.modules[2].module ? 3 : s.modules[1].module ? 2 : 1;
    (s.version ? run_as_program : run_as_kernel)(env, &s, module_count);
}

static gpuprim_view words_view(test_env *env, const void *words, size_t count) {
    return test_view_at(env, words, count, 4, 0, 0);
}

/* ---- Numbers of every type ---- */

typedef enum scalar {
    UINT,
    INT,
    FLOAT
} scalar;

typedef struct number_results {
    uint32_t sum, least, greatest, before, total, broadcast;
} number_results;

static uint32_t add(scalar kind, uint32_t a, uint32_t b) {
    return kind == FLOAT ? bits_of(float_of(a) + float_of(b)) : a + b;
}

static bool is_less(scalar kind, uint32_t a, uint32_t b) {
    return kind == FLOAT ? float_of(a) < float_of(b)
           : kind == INT ? (int32_t)a < (int32_t)b
                         : a < b;
}

/* The results of one component in one work group. Its values lie `stride` apart. */
static void serial_numbers(scalar kind, const uint32_t *values, size_t size, size_t stride,
                           size_t from, number_results *out) {
    number_results all = {.least = values[0], .greatest = values[0]};
    for (size_t i = 0; i < size * stride; i += stride) {
        out[i].before = all.sum;
        all.sum = add(kind, all.sum, values[i]);
        all.least = is_less(kind, values[i], all.least) ? values[i] : all.least;
        all.greatest = is_less(kind, all.greatest, values[i]) ? values[i] : all.greatest;
    }
    for (size_t i = 0; i < size * stride; i += stride) {
        out[i] = (number_results){all.sum,       all.least, all.greatest,
                                  out[i].before, all.sum,   values[from * stride]};
    }
}

static const char *numbers_body(test_env *env, scalar kind, uint32_t components) {
    static const char *const types[3][4] = {{"uint", "uvec2", "uvec3", "uvec4"},
                                            {"int", "ivec2", "ivec3", "ivec4"},
                                            {"float", "vec2", "vec3", "vec4"}};
    char *body = test_array(env, TEXT_SIZE, 1);
    snprintf(body, TEXT_SIZE,
             "#define T %s\n#define N %uu\n#define FROM_BITS %s\n#define TO_BITS %s\n"
             "#define PART(v) v%s\n"
             "void put(uint result, T value) {\n"
             "    for (uint c = 0u; c < N; c++)\n"
             "        outputs[6u * (ME * N + c) + result] = TO_BITS(PART(value));\n"
             "}\n"
             "void main() {\n"
             "    T value, total;\n"
             "    for (uint c = 0u; c < N; c++) PART(value) = FROM_BITS(inputs[ME * N + c]);\n"
             "    put(0u, g_sum(value));\n"
             "    put(1u, g_min(value));\n"
             "    put(2u, g_max(value));\n"
             "    put(3u, g_exclusive_sum(value, total));\n"
             "    put(4u, total);\n"
             "    put(5u, g_broadcast(value, 7u * gl_WorkGroupID.x %% THREADS));\n"
             "}\n",
             types[kind][components - 1], components,
             kind == FLOAT ? "uintBitsToFloat" : types[kind][0],
             kind == FLOAT ? "floatBitsToUint" : "uint", components > 1 ? "[c]" : "");
    return body;
}

static const number_results *run_numbers(test_env *env, shape s, scalar kind, uint32_t components,
                                         const uint32_t *values) {
    const size_t count = (size_t)GROUPS * size_of(s) * components;
    const gpuprim_view out = words_view(env, NULL, 6 * count);
    run(env, (shader){s, numbers_body(env, kind, components),
                      .views = {words_view(env, values, count), out}});
    return test_read(env, out, 6 * count, 4);
}

static void every_type_gives_what_a_serial_loop_does(void **state) {
    test_env *env = *state;
    const size_t size = 64;
    for (scalar kind = UINT; kind <= FLOAT; kind++) {
        for (uint32_t components = 1; components <= 4; components++) {
            const size_t count = GROUPS * size * components;
            uint32_t *values = test_array(env, count, 4);
            for (size_t i = 0; i < count; i++) {
                /* These floats add exactly in any order. */
                values[i] = kind == FLOAT ? bits_of((float)rng_below(&env->rng, 4001) / 4 - 500)
                                          : rng_u32(&env->rng);
            }
            number_results *expected = test_array(env, count, sizeof *expected);
            for (size_t i = 0; i < (size_t)GROUPS * components; i++) {
                const size_t group = i / components;
                const size_t first = group * size * components + i % components;
                serial_numbers(kind, &values[first], size, components, 7 * group % size,
                               &expected[first]);
            }
            assert_memory_equal(run_numbers(env, (shape){64, 1, 1}, kind, components, values),
                                expected, count * sizeof *expected);
            test_release(env);
        }
    }
}

static void min_and_max_skip_nan_and_tell_the_zeros_apart(void **state) {
    test_env *env = *state;
    const uint32_t nan = 0x7FC00000, minus_nan = 0xFF800001, minus_zero = 0x80000000;
    const uint32_t inf = bits_of(INFINITY), minus_inf = bits_of(-INFINITY);
    /* Two values that fill a group in turn, their minimum and their maximum. */
    const uint32_t cases[][4] = {{nan, bits_of(2), bits_of(2), bits_of(2)},
                                 {bits_of(-2), minus_nan, bits_of(-2), bits_of(-2)},
                                 {nan, minus_nan, inf, minus_inf},
                                 {0, minus_zero, minus_zero, 0},
                                 {2, 1, 1, 2}, /* denormals */
                                 {inf, minus_inf, minus_inf, inf}};
    const size_t size = 32, case_count = sizeof cases / sizeof *cases;
    uint32_t *values = test_array(env, GROUPS * size, 4);
    for (size_t i = 0; i < GROUPS * size; i++) {
        values[i] = cases[i / size % case_count][i % 2];
    }
    const number_results *got = run_numbers(env, (shape){32, 1, 1}, FLOAT, 1, values);
    for (size_t i = 0; i < GROUPS * size; i++) {
        assert_int_equal(got[i].least, cases[i / size % case_count][2]);
        assert_int_equal(got[i].greatest, cases[i / size % case_count][3]);
    }
}

static void float_sums_repeat_bit_for_bit(void **state) {
    test_env *env = *state;
    const size_t size = 128;
    uint32_t *values = test_array(env, GROUPS * size, 4);
    for (size_t i = 0; i < GROUPS * size; i++) {
        values[i] = i < size ? bits_of(expf(20 * rng_unit(&env->rng))) : values[i - size];
    }
    const number_results *first = run_numbers(env, (shape){128, 1, 1}, FLOAT, 1, values);
    const number_results *again = run_numbers(env, (shape){128, 1, 1}, FLOAT, 1, values);
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        assert_true(fabs((double)float_of(first[i].before) - sum) <= 1e-5 * sum);
        sum += (double)float_of(values[i]);
    }
    assert_true(fabs((double)float_of(first[0].sum) - sum) <= 1e-5 * sum);
    for (size_t i = 0; i < GROUPS * size; i++) {
        assert_int_equal(again[i].before, first[i % size].before);
        assert_int_equal(again[i].sum, first[0].sum);
        assert_int_equal(again[i].total, first[0].sum);
    }
}

/* ---- Every shape of work group ---- */

enum {
    ROUNDS = 3
};

typedef struct round_results {
    uint32_t before, total, least, slot, key, place, broadcast, broadcast_again;
} round_results;

/* The compiler cannot know the number of rounds. */
static const char rounds_body[] =
    "void main() {\n"
    "    for (uint r = 0u; r < counters[3]; r++) {\n"
    "        uint at = r * gl_NumWorkGroups.x * THREADS + ME, value = inputs[at], total;\n"
    "        uint before = g_exclusive_sum(value, total), least = g_min(value);\n"
    "        uint slot = g_append(counters[r], value % 3u);\n"
    "        uint key = value, place = gl_LocalInvocationIndex;\n"
    "        g_sort(key, place);\n"
    "        uint first = g_broadcast(value, 0u), last = g_broadcast(value, THREADS - 1u);\n"
    "        uint all[] = uint[](before, total, least, slot, key, place, first, last);\n"
    "        for (uint i = 0u; i < 8u; i++) outputs[8u * at + i] = all[i];\n"
    "    }\n"
    "}\n";

static void check_group(const uint32_t *values, const round_results *got, uint32_t size) {
    uint32_t total = 0, least = UINT32_MAX, appended = 0;
    for (uint32_t i = 0; i < size; i++) {
        assert_int_equal(got[i].before, total);
        assert_int_equal(got[i].slot, got[0].slot + appended);
        total += values[i];
        least = values[i] < least ? values[i] : least;
        appended += values[i] % 3;
    }
    for (uint32_t i = 0; i < size; i++) {
        uint32_t place = 0;
        for (uint32_t other = 0; other < size; other++) {
            place += values[other] < values[i] || (values[other] == values[i] && other < i);
        }
        assert_int_equal(got[place].key, values[i]);
        assert_int_equal(got[place].place, i);
        assert_int_equal(got[i].total, total);
        assert_int_equal(got[i].least, least);
        assert_int_equal(got[i].broadcast, values[0]);
        assert_int_equal(got[i].broadcast_again, values[size - 1]);
    }
}

/* Each slot from `first` up to `end` must have been given out once. */
static void check_slots(test_env *env, const uint32_t *values, const round_results *got,
                        size_t count, uint32_t first, uint32_t end) {
    bool *taken = test_array(env, 2 * count, sizeof *taken);
    uint32_t appended = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t slot = got[i].slot; slot < got[i].slot + values[i] % 3; slot++) {
            assert_in_range(slot, first, end - 1);
            assert_false(taken[slot - first]);
            taken[slot - first] = true;
            appended++;
        }
    }
    assert_int_equal(end, first + appended);
}

static void check_rounds(test_env *env, shader s) {
    const uint32_t size = size_of(s.shape), starts[] = {0, 5, 1000000, ROUNDS};
    const size_t count = (size_t)GROUPS * size;
    uint32_t *values = test_array(env, ROUNDS * count, 4);
    for (size_t i = 0; i < ROUNDS * count; i++) {
        /* Any words, then a few at each end of the range, then a descent with ties. */
        values[i] = i < count       ? rng_u32(&env->rng)
                    : i < 2 * count ? rng_below(&env->rng, 6) - 3
                                    : (uint32_t)(ROUNDS * count - i) / 2;
    }
    s.body = rounds_body;
    s.views[0] = words_view(env, values, ROUNDS * count);
    s.views[1] = words_view(env, NULL, count * ROUNDS * 8);
    s.views[2] = words_view(env, starts, 4);
    run(env, s);
    const round_results *got = test_read(env, s.views[1], count * ROUNDS * 8, 4);
    const uint32_t *ends = test_read(env, s.views[2], 4, 4);
    for (size_t first = 0; first < ROUNDS * count; first += size) {
        check_group(&values[first], &got[first], size);
    }
    for (size_t r = 0; r < ROUNDS; r++) {
        check_slots(env, &values[r * count], &got[r * count], count, starts[r], ends[r]);
    }
}

static void calls_in_a_row_and_in_a_loop_work_in_groups_of_any_shape(void **state) {
    test_env *env = *state;
    const shape shapes[] = {{1, 1, 1},    {48, 1, 1}, {100, 1, 1}, {96, 1, 1}, {1024, 1, 1},
                            {1023, 1, 1}, {16, 8, 1}, {5, 3, 1},   {3, 32, 1}, {2, 4, 8}};
    const uint32_t most = device_limit(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (size_of(shapes[i]) <= most) {
            check_rounds(env, (shader){.shape = shapes[i]});
            check_rounds(env, (shader){.shape = shapes[i], .version = host_gl_version_line()});
            test_release(env);
        }
    }
}

static void the_counter_may_be_in_shared_memory(void **state) {
    test_env *env = *state;
    const size_t size = 32;
    const gpuprim_view out = words_view(env, NULL, GROUPS * size);
    const char body[] = "shared uint taken;\n"
                        "void main() {\n"
                        "    if (gl_LocalInvocationIndex == 0u) taken = 5u;\n"
                        "    outputs[ME] = g_append(taken, 1u);\n"
                        "    outputs[ME] += 1000u * g_append(taken, 2u);\n"
                        "}\n";
    run(env, (shader){{32, 1, 1}, body, .views[1] = out});
    const uint32_t *got = test_read(env, out, GROUPS * size, 4);
    for (size_t i = 0; i < GROUPS * size; i++) {
        assert_int_equal(got[i], 5 + i % size + 1000 * (5 + size + 2 * (i % size)));
    }
}

/* ---- In company ---- */

static void it_works_before_and_after_other_modules(void **state) {
    test_env *env = *state;
    const uint32_t points = 50, size = 64;
    structure tree = structure_build(
        env, &(structure_desc){.kind = POINT_TREE, .points = test_uniform_cloud(env, points, 3)});
    gpuprim_point_tree_info info;
    assert_ok(env, gpuprim_point_tree_get_info(env->gp, tree.tree, &info));
    const char body[] = "void main() {\n"
                        "    t_walk walk = t_walk_radius(vec3(0.5), 2.0);\n"
                        "    t_for_each(walk, point) {}\n"
                        "    uint total, before = h_exclusive_sum(walk.count, total);\n"
                        "    outputs[ME] = before + g_sum(total);\n"
                        "}\n";
    const gpuprim_glsl_desc g = module_of(size), t = {GPUPRIM_MODULE_POINT_TREE, "t", .binding = 3};
    const gpuprim_glsl_desc h = {GPUPRIM_MODULE_GROUP, "h", .group_size = size};
    const char *const versions[] = {NULL, env->info.es ? "#version 310 es\n" : "#version 430\n"};
    for (size_t i = 0; i < 4; i++) {
        const gpuprim_view out = words_view(env, NULL, (size_t)GROUPS * size);
        run(env, (shader){{8, 8, 1},
                          body,
                          .views = {[1] = out, [3].buffer = info.buffer},
                          .modules = {i < 2 ? g : t, i < 2 ? t : g, h},
                          .version = versions[i % 2]});
        const uint32_t *got = test_read(env, out, (size_t)GROUPS * size, 4);
        for (uint32_t at = 0; at < GROUPS * size; at++) {
            assert_int_equal(got[at], points * (at % size + size * size));
        }
    }
    structure_destroy(env, &tree);
}

/* The shader takes all the shared memory but what the manual gives for the one function it calls.
 */
static void it_takes_shared_memory_only_for_what_is_called(void **state) {
    test_env *env = *state;
    const uint32_t size = 128;
    const struct {
        const char *call;
        uint32_t bytes, result;
    } uses[] = {{"value = g_sum(uvec4(value)).w", 5 * size + 32, 7 * size},
                {"value = g_broadcast(value + gl_LocalInvocationIndex, 2u)", 8, 9},
                {"uint key = 0u; g_sort(key, value)", 4 * size, 7}};
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "shared uint rest[%u];\n"
                 "void main() {\n"
                 "    uint at = uint(rest.length()) - 1u - gl_LocalInvocationIndex, value = 7u;\n"
                 "    rest[at] = 100u;\n"
                 "    %s;\n"
                 "    outputs[ME] = value + rest[at];\n"
                 "}\n",
                 (device_limit(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE) - uses[i].bytes) / 4,
                 uses[i].call);
        const gpuprim_view out = words_view(env, NULL, (size_t)GROUPS * size);
        run(env, (shader){{size, 1, 1}, body, .views[1] = out, .version = host_gl_version_line()});
        assert_int_equal(test_read_word(env, out), uses[i].result + 100);
    }
}

/* ---- Refusals ---- */

static void another_size_than_the_shaders_is_a_compile_error(void **state) {
    test_env *env = *state;
    static const char *const calls[] = {"g_sum(v)",           "g_min(v)",
                                        "g_max(v)",           "g_exclusive_sum(v, w)",
                                        "g_broadcast(v, 0u)", "g_append(counters[0], v)",
                                        "g_sort(v, w)"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        char body[128], log[4096] = "";
        snprintf(body, sizeof body, "void main() { uint v = ME, w = v; %s; }\n", calls[i]);
        const gpuprim_glsl_desc module = module_of(i % 2 ? 8 : 128);
        const char *parts[] = {host_gl_version_line(), NULL,
                               text_of(env, &(shader){.shape = {8, 8, 1}, .body = body})};
        gpuprim_kernel *kernel = NULL;
        assert_error(env, GPUPRIM_ERROR_COMPILE,
                     "8, but the local size of tiles makes 64 invocations",
                     gpuprim_kernel_create(
                         env->gp, &(gpuprim_kernel_desc){parts[2], "tiles", &module, 1}, &kernel));
        assert_null(kernel);

        assert_ok(env, gpuprim_glsl(env->gp, &module, &parts[1]));
        const GLuint own = glCreateShader(GL_COMPUTE_SHADER);
        glShaderSource(own, 3, parts, NULL);
        glCompileShader(own);
        GLint compiled = GL_TRUE;
        glGetShaderiv(own, GL_COMPILE_STATUS, &compiled);
        glGetShaderInfoLog(own, sizeof log, NULL, log);
        glDeleteShader(own);
        assert_false(compiled);
        if (!strstr(log, "group_size_is_not_the_local_size_of_this_shader")) {
            fail_msg("the log does not name the cause:\n%s", log);
        }
    }
}

static void bad_descriptors_are_refused(void **state) {
    test_env *env = *state;
    const struct {
        gpuprim_glsl_desc desc;
        gpuprim_status status;
        const char *message;
    } cases[] = {
        {module_of(0), GPUPRIM_ERROR_MISSING, "group_size is 0"},
        {module_of(device_limit(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS) + 1), GPUPRIM_ERROR_LIMIT,
         "but this device allows"},
        {{GPUPRIM_MODULE_GRID, "g", .group_size = 64},
         GPUPRIM_ERROR_VALUE,
         "only the group module"},
        {{GPUPRIM_MODULE_GROUP, "g", .accept = "f", .group_size = 64},
         GPUPRIM_ERROR_VALUE,
         "a group module has no such hook"},
        {{GPUPRIM_MODULE_GROUP, .group_size = 64}, GPUPRIM_ERROR_MISSING, "prefix is null"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *text = NULL;
        gpuprim_kernel *kernel = NULL;
        const gpuprim_kernel_desc desc = {"void main() {}", "test", &cases[i].desc, 1};
        assert_error(env, cases[i].status, cases[i].message,
                     gpuprim_glsl(env->gp, &cases[i].desc, &text));
        assert_error(env, cases[i].status, cases[i].message,
                     gpuprim_kernel_create(env->gp, &desc, &kernel));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_gives_what_a_serial_loop_does),
        cmocka_unit_test(min_and_max_skip_nan_and_tell_the_zeros_apart),
        cmocka_unit_test(float_sums_repeat_bit_for_bit),
        cmocka_unit_test(calls_in_a_row_and_in_a_loop_work_in_groups_of_any_shape),
        cmocka_unit_test(the_counter_may_be_in_shared_memory),
        cmocka_unit_test(it_works_before_and_after_other_modules),
        cmocka_unit_test(it_takes_shared_memory_only_for_what_is_called),
        cmocka_unit_test(another_size_than_the_shaders_is_a_compile_error),
        cmocka_unit_test(bad_descriptors_are_refused),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
