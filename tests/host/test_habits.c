/* Kernels written from habit give the right answer, or a refusal that names the cause. Beside each
 * refusal are its near neighbours, which are correct and must run. */
#include "harness.h"

#include "gpuprim/gpuprim.h"
#include "gpuprim/headless.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <stdio.h>
#include <string.h>

#define ONE "layout(local_size_x = 1) in;\n"
#define BLOCK(binding, name)                                                                       \
    "layout(std430, binding = " #binding ") buffer " #name "_block { uint " #name "[]; };\n"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    TEXT_SIZE = 2048
};

/* The kernel that `create` made last, and that `run` runs. */
static gpuprim_kernel *kernel;

static void drop_kernel(test_env *env) {
    gpuprim_kernel_destroy(env->gp, kernel);
    kernel = NULL;
}

/* A failed test may have left `kernel` pointing into a context that is gone. */
static test_env *begin(void **state) {
    kernel = NULL;
    return *state;
}

static gpuprim_status create(test_env *env, const char *start, const char *rest) {
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s%s", start, rest);
    drop_kernel(env);
    return gpuprim_kernel_create(env->gp, &(gpuprim_kernel_desc){text, .name = "mine"}, &kernel);
}

static gpuprim_status run(test_env *env, gpuprim_pass pass) {
    pass.kernel = kernel;
    pass.count.max = pass.count.max != 0 ? pass.count.max : 1;
    return gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1});
}

static gpuprim_view zeros(test_env *env, uint32_t items) {
    return test_view(env, test_array(env, items, 4), items, 4);
}

static gpuprim_view word(test_env *env, uint32_t value) {
    return test_view_at(env, (uint32_t[]){value, 0, 0, 0}, 4, 4, 0, 0);
}

/* The first word at binding 0, after one item has run. */
static uint32_t result_of(test_env *env, gpuprim_pass pass) {
    pass.bindings[0].view = zeros(env, 1);
    assert_ok(env, run(env, pass));
    return test_read_word(env, pass.bindings[0].view);
}

/* A context on the driver's own GL table, for kernels that go past what strict mode allows. */
static test_env plain_env(test_env *env) {
    test_env plain = *env;
    plain.desc.get_proc_address = gpuprim_headless_get_proc_address;
    plain.gp = test_context(&plain, &plain.desc);
    return plain;
}

static void unbind_storage(void) {
    for (GLuint i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, 0);
    }
}

/* ---- GL's built-in IDs ---- */

static void an_image_of_items_runs_once_by_its_global_id(void **state) {
    test_env *env = begin(state);
    const uint32_t n = 2048 * 2048;
    assert_ok(env, create(env, "layout(local_size_x = 64) in;\n" BLOCK(0, runs),
                          "void main() { atomicAdd(runs[gl_GlobalInvocationID.x], 1u); }"));
    const gpuprim_view runs = zeros(env, n);
    assert_ok(env, run(env, (gpuprim_pass){.bindings = {{runs, 4, n}}, .count.max = n}));
    uint32_t *ones = test_array(env, n, 4);
    for (uint32_t i = 0; i < n; i++) {
        ones[i] = 1;
    }
    assert_view_equal(env, runs, ones, n, 4);
    drop_kernel(env);
}

static void the_ids_are_those_of_one_unfolded_dispatch(void **state) {
    test_env low = *begin(state);
    low.desc.limits.group_count = 16;
    low.gp = test_context(&low, &low.desc);
    assert_ok(&low, create(&low, "layout(local_size_x = 4) in;\n" BLOCK(0, ids),
                           "void main() {\n"
                           "    if (gpuprim_item() >= gpuprim_item_count()) return;\n"
                           "    for (uint k = 0u, at = 9u * gpuprim_item(); k < 3u; k++) {\n"
                           "        ids[at + k] = gl_GlobalInvocationID[k];\n"
                           "        ids[at + 3u + k] = gl_WorkGroupID[k];\n"
                           "        ids[at + 6u + k] = gl_NumWorkGroups[k];\n"
                           "    }\n"
                           "}\n"));
    const uint32_t sizes[] = {1, 64, 65, 1025, 5001};
    for (size_t round = 0; round < 2 * COUNT_OF(sizes); round++) {
        const uint32_t n = sizes[round / 2];
        const gpuprim_view ids = zeros(&low, 9 * n);
        const gpuprim_count count =
            round % 2 ? test_gpu_count(&low, n, 2 * n + 9) : (gpuprim_count){.max = n};
        assert_ok(&low, run(&low, (gpuprim_pass){.bindings = {{.view = ids}}, .count = count}));
        uint32_t(*expected)[9] = test_array(&low, n, sizeof *expected);
        for (uint32_t i = 0; i < n; i++) {
            memcpy(expected[i], (uint32_t[]){i, 0, 0, i / 4, 0, 0, (n + 3) / 4, 1, 1}, 36);
        }
        assert_view_equal(&low, ids, expected, 9 * n, 4);
    }
    drop_kernel(&low);
}

#define SQUARE "layout(local_size_x = 16, local_size_y = 16) in;\n" BLOCK(0, runs)

static void ids_that_are_taken_for_a_position_are_refused(void **state) {
    test_env *env = begin(state);
    const struct {
        const char *start, *position, *named;
    } cases[] = {
        {SQUARE, "gl_GlobalInvocationID.xy", "gl_GlobalInvocationID"},
        {SQUARE, "uvec2(gl_GlobalInvocationID.x, 0)", "gl_GlobalInvocationID"},
        {SQUARE, "16u * gl_WorkGroupID.xy + gl_LocalInvocationID.xy", "gl_WorkGroupID"},
        {SQUARE, "uvec2(0, gl_NumWorkGroups.y)", "gl_NumWorkGroups"},
        {SQUARE "#define ID gl_GlobalInvocationID\n", "ID.xy", "gl_GlobalInvocationID"},
        {"layout(local_size_x = 4, local_size_z = 4) in;\n" BLOCK(0, runs),
         "gl_GlobalInvocationID.xz", "gl_GlobalInvocationID"},
        {ONE BLOCK(0, runs), "gl_GlobalInvocationID.xy", "gl_GlobalInvocationID"},
        {ONE BLOCK(0, runs), "uvec2(gl_WorkGroupID)", "gl_WorkGroupID"},
    };
    const gpuprim_pass pass = {.bindings = {{.view = zeros(env, 1024)}}, .count.max = 1024};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char body[TEXT_SIZE / 2];
        snprintf(body, sizeof body, "void main() { uvec2 p = %s; runs[32u * p.y + p.x] = 1u; }",
                 cases[i].position);
        assert_ok(env, create(env, cases[i].start, body));
        assert_error(env, GPUPRIM_ERROR_VALUE, cases[i].named, run(env, pass));
        assert_non_null(strstr(gpuprim_error_message(env->gp), "an extent"));
    }
    drop_kernel(env);
}

static void a_square_group_may_number_its_tiles(void **state) {
    test_env *env = begin(state);
    assert_ok(env, create(env, SQUARE,
                          "// not gl_GlobalInvocationID.xy\n"
                          "uvec2 never_called() { return gl_GlobalInvocationID.xy; }\n"
                          "void main() {\n"
                          "#if 0\n"
                          "    runs[gl_WorkGroupID.y] = 0u;\n"
                          "#endif\n"
                          "    atomicAdd(runs[gl_WorkGroupID.x], gl_NumWorkGroups.x);\n"
                          "}\n"));
    const gpuprim_view runs = zeros(env, 3);
    assert_ok(env, run(env, (gpuprim_pass){.bindings = {{.view = runs}}, .count.max = 3 * 256}));
    assert_view_equal(env, runs, (uint32_t[]){768, 768, 768}, 3, 4);
    drop_kernel(env);
}

/* ---- Uniforms ---- */

typedef struct declared_value {
    const char *declaration, *value;
} declared_value;

static gpuprim_status create_writing(test_env *env, declared_value what) {
    char rest[TEXT_SIZE / 2];
    snprintf(rest, sizeof rest, "%s\nvoid main() { result[0] = uint(%s); }", what.declaration,
             what.value);
    return create(env, ONE BLOCK(0, result), rest);
}

static void a_uniform_that_nothing_can_set_is_refused(void **state) {
    test_env *env = begin(state);
    const declared_value cases[] = {
        {"uniform uint scale;", "scale"},
        {"uniform bool scale;", "scale"},
        {"layout(location = 3) uniform mat4 scale;", "scale[1].y"},
        {"uniform vec2 other, scale[3];", "scale[2].x"},
        {"struct S { float a, b; }; uniform S scale;", "scale.b"},
        {"uniform float scale; // scale = 2.0;\nfloat f() { float scale = 1.0; return scale; }",
         "scale + f()"},
        {"#define DECLARE(name) uniform int name;\nDECLARE(scale)", "scale"},
        {"#if 0\nuniform float scale = 2.0;\n#else\nuniform float scale;\n#endif", "scale"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_error(env, GPUPRIM_ERROR_VALUE, "uniform scale", create_writing(env, cases[i]));
        assert_non_null(strstr(gpuprim_error_message(env->gp), "GPUPRIM_PARAMS"));
        assert_null(kernel);
    }
    if (!env->info.es) {
        const declared_value choice = {"subroutine uint kind(); subroutine uniform kind pick;\n"
                                       "subroutine(kind) uint a() { return 1u; }\n"
                                       "subroutine(kind) uint b() { return 2u; }",
                                       "pick()"};
        test_env plain = plain_env(env); /* glslang has no subroutines */
        assert_error(&plain, GPUPRIM_ERROR_VALUE, "uniform pick", create_writing(&plain, choice));
    }
}

static void a_uniform_may_be_unused_or_have_an_initial_value(void **state) {
    test_env *env = begin(state);
    const declared_value cases[] = {
        {"uniform mat4 unused; float f() { return unused[0].x; }", "7"},
        {"uniform uint unused, seven = 7u;", "seven"},
        {"uniform float zero = 0.0;", "zero + 7.0"},
        {"uniform int pair[2] /* a list */ = int[](0, 7);", "pair[0] + pair[1]"},
        {"struct S { float a, b; }; uniform S s = S(0.0, 7.0);", "s.a + s.b"},
        {"#define DECLARE(name, value) uniform int name = value;\nDECLARE(seven, 7)", "seven"},
        {"#ifdef GL_ES\nuniform int seven;\n#else\nuniform int seven = 7;\n#endif", "seven"},
    };
    /* GLSL ES has no initial values. */
    for (size_t i = 0; i < (env->info.es ? 1 : COUNT_OF(cases)); i++) {
        assert_ok(env, create_writing(env, cases[i]));
        assert_int_equal(result_of(env, (gpuprim_pass){0}), 7);
    }
    drop_kernel(env);
}

static void params_must_reach_the_end_of_the_last_member(void **state) {
    test_env *env = begin(state);
    const struct {
        declared_value block;
        uint32_t size; /* by the rules of std140 */
    } cases[] = {
        {{"GPUPRIM_PARAMS { float a, b, last; };", "last"}, 12},
        {{"GPUPRIM_PARAMS { float a; vec3 last; } p;", "p.last.z"}, 28},
        {{"GPUPRIM_PARAMS { vec4 a; float last[3]; };", "last[2]"}, 52},
        {{"GPUPRIM_PARAMS { mat3 last; };", "last[2].z"}, 44},
        {{"GPUPRIM_PARAMS { mat3x2 last[2]; };", "last[1][2].y"}, 88},
        {{"GPUPRIM_PARAMS { layout(row_major) mat3x2 last; };", "last[2].y"}, 28},
        {{"struct S { bool a; vec2 last; }; GPUPRIM_PARAMS { S s[2]; };", "s[1].last.y"}, 32},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(env, create_writing(env, cases[i].block));
        float params[32] = {0};
        params[cases[i].size / 4 - 1] = 7;
        gpuprim_pass pass = {.params = params, .params_size = cases[i].size};
        assert_int_equal(result_of(env, pass), 7);
        pass.bindings[0].view = zeros(env, 1);
        pass.params_size -= 4;
        assert_error(env, GPUPRIM_ERROR_VALUE, "last", run(env, pass));
    }
    drop_kernel(env);
}

/* ---- Views ---- */

static void a_block_that_would_start_early_needs_gpuprim_word(void **state) {
    test_env *env = begin(state);
    const struct {
        const char *main;
        bool refused;
    } cases[] = {
        {"void main() { to[0] = 7u; }", true},
        {"void main() { to[0] = from[gpuprim_word(0u, 0u)]; }", true},
        {"uint unused() { return gpuprim_word(1u, 0u); }\nvoid main() { to[0] = 7u; }", true},
        {"void main() { to[gpuprim_word(1u, 0u)] = from[0]; }", false},
        {"uint at(uint b) { return gpuprim_word(b, 0u); }\nvoid main() { to[at(1u)] = 7u; }",
         false},
        {"void main() { to[gpuprim_word(from[0] - 6u, 0u)] = 7u; }", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(env, create(env, ONE BLOCK(0, from) BLOCK(1, to) BLOCK(2, idle), cases[i].main));
        const gpuprim_view to = test_view_at(env, NULL, 1, 4, 12, 0);
        const gpuprim_pass pass = {
            .bindings = {{.view = word(env, 7)}, {.view = to}, {.view = to}}};
        if (cases[i].refused) {
            assert_error(env, GPUPRIM_ERROR_VALUE, "gpuprim_word(1u", run(env, pass));
        } else {
            assert_ok(env, run(env, pass));
            assert_int_equal(test_read_word(env, to), 7);
        }
    }
    drop_kernel(env);
}

static const char fill_quads[] = "layout(std430, binding = 0) buffer block { uvec4 quads[]; };\n"
                                 "void main() { quads[gpuprim_item()] = uvec4(1, 2, 3, 4); }";

static void a_binding_with_no_item_count_runs_to_the_buffers_last_byte(void **state) {
    test_env *env = begin(state);
    assert_ok(env, create(env, ONE, fill_quads));
    uint32_t buffer = 0;
    assert_ok(env, gpuprim_buffer_create(env->gp, &(gpuprim_buffer_desc){.size = 32}, &buffer));
    const gpuprim_view quads = {buffer, 0, 16};
    assert_ok(env, run(env, (gpuprim_pass){.bindings = {{.view = quads}}, .count.max = 2}));
    assert_view_equal(env, quads, (uint32_t[]){1, 2, 3, 4, 1, 2, 3, 4}, 2, 16);
    gpuprim_buffer_destroy(env->gp, buffer);
    drop_kernel(env);
}

static void items_that_are_smaller_than_the_blocks_are_refused(void **state) {
    test_env *env = begin(state);
    gpuprim_pass pass = {.bindings = {{zeros(env, 16), .item_count = 4}}, .count.max = 4};
    assert_ok(env, create(env, ONE, fill_quads));
    assert_error(env, GPUPRIM_ERROR_VALUE, "item_size", run(env, pass));
    pass.bindings[0].view.stride = 16;
    assert_error(env, GPUPRIM_ERROR_VALUE, "item_size", run(env, pass));
    pass.bindings[0].view.stride = 0;
    pass.bindings[0].item_count = 16; /* in words */
    assert_ok(env, run(env, pass));
    assert_int_equal(((uint32_t *)test_read(env, pass.bindings[0].view, 16, 4))[15], 4);

    assert_ok(env, create(env, ONE "layout(std430, binding = 0) buffer block { vec3 points[]; };\n",
                          "void main() { points[gpuprim_item()] = vec3(1.0); }"));
    pass.bindings[0] = (gpuprim_binding){zeros(env, 16), .item_size = 12};
    assert_error(env, GPUPRIM_ERROR_VALUE, "16 bytes apart", run(env, pass));
    pass.bindings[0].view.stride = 16;
    assert_ok(env, run(env, pass));
    assert_int_equal(((uint32_t *)test_read(env, pass.bindings[0].view, 4, 12))[11], 0x3F800000);
    drop_kernel(env);
}

/* ---- Bindings ---- */

static void a_block_in_use_needs_a_buffer(void **state) {
    test_env *env = begin(state);
    const char *const sources[] = {
        BLOCK(3, to) "void main() { to[gpuprim_item()] = 1u; }",
        BLOCK(3, to) "void main() { to[5000u + gpuprim_item()] = to[5000]; }",
        BLOCK(3, from) "void main() { result[0] = from[gpuprim_item()]; }",
        BLOCK(3, bins) "void main() { atomicAdd(bins[gpuprim_item()], 1u); }",
        "layout(std430, binding = 3) buffer block { uint total; } named;\n"
        "void main() { atomicCompSwap(named.total, 0u, 1u); }",
        "struct S { vec3 a; uint b; };\n"
        "#define OUTPUT(name) layout(std430, binding = 3) writeonly buffer block { S name[]; };\n"
        "OUTPUT(to)\nvoid main() { to[gpuprim_item()].b = 1u; }",
    };
    unbind_storage();
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_ok(env, create(env, ONE BLOCK(0, result), sources[i]));
        assert_error(env, GPUPRIM_ERROR_MISSING, "passes[0].bindings[3]",
                     run(env, (gpuprim_pass){.bindings = {{.view = zeros(env, 1)}}}));
    }
    drop_kernel(env);
}

static void a_block_that_is_only_declared_needs_none(void **state) {
    test_env *env = begin(state);
    unbind_storage();
    assert_ok(env, create(env, ONE BLOCK(0, result) BLOCK(1, a) BLOCK(2, b) BLOCK(3, c) BLOCK(4, d),
                          "layout(std140, binding = 5) uniform idle { uint e; };\n"
                          "const bool debugging = false;\n"
                          "void never_called() { a[0] = e; }\n"
                          "void main() {\n"
                          "    if (debugging) b[gpuprim_item()] = 1u;\n"
                          "#if 0\n"
                          "    c[0] = 1u;\n"
                          "#endif\n"
                          "    uvec2 d = uvec2(7);\n"
                          "    result[0] = d[1];\n"
                          "}\n"));
    assert_int_equal(result_of(env, (gpuprim_pass){0}), 7);
    drop_kernel(env);
}

static void what_the_library_left_bound_is_not_the_hosts(void **state) {
    test_env env = test_roomy_env(begin(state));
    /* This context restores no state, so any operation leaves the control buffer at binding 0. */
    const gpuprim_view keys = zeros(&env, 4);
    assert_ok(&env,
              gpuprim_sort(env.gp, &(gpuprim_sort_desc){
                                       .keys = keys, .key_type = GPUPRIM_U32, .count.max = 4}));
    assert_ok(&env, create(&env, ONE BLOCK(0, to), "void main() { to[7u] = 1u; }"));
    assert_error(&env, GPUPRIM_ERROR_MISSING, "passes[0].bindings[0]",
                 run(&env, (gpuprim_pass){0}));
    drop_kernel(&env);
}

static void blocks_that_only_the_host_can_bind_need_a_buffer(void **state) {
    test_env *env = begin(state);
    const struct {
        declared_value what;
        GLenum target;
    } cases[] = {
        {{"layout(std140, binding = 0) uniform settings { uint seven; };", "seven"},
         GL_UNIFORM_BUFFER},
        {{"layout(binding = 0) uniform atomic_uint settings;", "atomicCounterIncrement(settings)"},
         GL_ATOMIC_COUNTER_BUFFER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(env, create_writing(env, cases[i].what));
        glBindBufferBase(cases[i].target, 0, 0);
        const gpuprim_pass pass = {
            .bindings = {{.view = zeros(env, 1)}}, .params = &(uint32_t){7}, .params_size = 4};
        assert_error(env, GPUPRIM_ERROR_MISSING, "settings", run(env, pass));
        glBindBufferBase(cases[i].target, 0, word(env, 7).buffer);
        assert_int_equal(result_of(env, pass), 7);
    }
    drop_kernel(env);
}

#define SAMPLER "uniform highp usampler2D "
#define IMAGE "uniform readonly highp uimage2D "
#define FETCH(name) "texelFetch(" name ", ivec2(0), 0).x"
#define LOAD(name) "imageLoad(" name ", ivec2(0)).x"

static void two_with_no_binding_are_refused(void **state) {
    test_env *env = begin(state);
    assert_error(env, GPUPRIM_ERROR_VALUE, "layout(binding",
                 create(env, ONE "buffer In { uint from[]; };\nbuffer Out { uint to[]; };\n",
                        "void main() { to[gpuprim_item()] = from[gpuprim_item()] + 1u; }"));
    const declared_value cases[] = {
        {"layout(std430) buffer lost { uint a[]; };", "a[gpuprim_item()]"},
        {"uniform lost { uint a; };\nlayout(binding = 0) uniform placed { uint b; };", "a + b"},
        {"layout(std140) uniform lost { uint a; } pair[2];", "pair[0].a + pair[1].a"},
        {SAMPLER "lost_a, lost_b;", FETCH("lost_a") "+" FETCH("lost_b")},
        {SAMPLER "lost[2];", FETCH("lost[0]") "+" FETCH("lost[1]")},
        {"layout(r32ui) " IMAGE "lost; // binding = 1\nlayout(r32ui, binding = 0) " IMAGE "b;",
         LOAD("lost") "+" LOAD("b")},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_error(env, GPUPRIM_ERROR_VALUE, "lost", create_writing(env, cases[i]));
    }
}

static void one_of_a_kind_may_have_no_binding_and_two_may_share_one(void **state) {
    test_env *env = begin(state);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R32UI, 1, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, &(uint32_t){2});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, word(env, 3).buffer);
    const declared_value cases[] = {
        {SAMPLER "a, idle;\nlayout(r32ui) " IMAGE "b;\nlayout(std140) uniform block { uint c; };\n"
                 "layout(std430) buffer unused { uint d[]; };",
         FETCH("a") "+" LOAD("b") "+ c"},
        {"#define AT(n) layout(binding = n)\nAT(0) " SAMPLER "a;\nAT(0) " SAMPLER "b;",
         FETCH("a") "+" FETCH("b") "+ 3u"},
        {"layout(binding = 0) " SAMPLER "a[2];", FETCH("a[0]") "+ 5u"},
        {"layout(binding = 0, std430) buffer again { int same[]; };", "same[gpuprim_item()] + 7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(env, create_writing(env, cases[i]));
        assert_int_equal(result_of(env, (gpuprim_pass){0}), 7);
    }
    glDeleteTextures(1, &texture);
    drop_kernel(env);
}

/* ---- Loops ---- */

static void a_loop_that_mesa_cuts_sets_the_fault(void **state) {
    test_env *env = begin(state);
    assert_ok(env, create(env,
                          ONE BLOCK(0, a) BLOCK(1, b) BLOCK(2, c) BLOCK(3, d) BLOCK(4, e) //
                          BLOCK(5, f) BLOCK(6, g) BLOCK(7, h),
                          "void main() {\n"
                          "    for (uint i = 0u; i < b[0]; i++) atomicAdd(a[0], 1u);\n"
                          "    if (b[0] > 1u) return;\n"
                          "    c[1] = d[0] + e[0] + f[0] + g[0] + h[0];\n"
                          "}\n"));
    for (uint32_t trips = 1000; trips <= 100000; trips *= 100) {
        gpuprim_pass pass = {0};
        for (size_t b = 1; b < GPUPRIM_MAX_BINDINGS; b++) {
            pass.bindings[b].view = word(env, trips);
        }
        const bool cut = result_of(env, pass) != trips;
        assert_int_equal(cut, env->loop_limit && trips > 65535);
        assert_int_equal(test_take_faults(env), cut ? GPUPRIM_FAULT_LOOP_CUT : 0);
    }
    drop_kernel(env);
}

static void the_last_storage_binding_is_the_hosts_too(void **state) {
    test_env *env = begin(state);
    test_env plain = plain_env(env);
    GLint bindings = 0;
    glGetIntegerv(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, &bindings);
    char start[TEXT_SIZE / 2];
    snprintf(start, sizeof start,
             ONE BLOCK(0, sum) "layout(std430, binding = %d) buffer last { uint trips; };\n",
             bindings - 1);
    assert_ok(&plain, create(&plain, start,
                             "void main() { for (uint i = 0u; i < trips; i++) sum[0] += i; }"));
    assert_error(&plain, GPUPRIM_ERROR_MISSING, "nothing",
                 run(&plain, (gpuprim_pass){.bindings = {{.view = zeros(env, 1)}}}));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, (GLuint)bindings - 1, word(env, 5).buffer);
    assert_int_equal(result_of(&plain, (gpuprim_pass){0}), 10);
    assert_int_equal(test_take_faults(&plain), 0);
    drop_kernel(&plain);
}

/* ---- GLSL ES ---- */

static void the_librarys_text_keeps_its_precision(void **state) {
    test_env *env = begin(state);
    const uint32_t n = 70000;
    assert_ok(env, create(env,
                          "precision mediump int;\nprecision lowp float;\n"
                          "layout(local_size_x = 16) in;\n"
                          "layout(std430, binding = 0) buffer block { highp uint items[]; };\n",
                          "void main() { items[gpuprim_word(0u, gpuprim_item())] = "
                          "gl_GlobalInvocationID.x + gl_NumWorkGroups.x; }"));
    const gpuprim_view items = zeros(env, n);
    assert_ok(env, run(env, (gpuprim_pass){.bindings = {{.view = items}}, .count.max = n}));
    uint32_t *expected = test_array(env, n, 4);
    for (uint32_t i = 0; i < n; i++) {
        expected[i] = i + n / 16;
    }
    assert_view_equal(env, items, expected, n, 4);
    drop_kernel(env);
}

/* Like the strictest compilers, takes #version only as the very first thing. */
static void GLAD_API_PTR strict_source(GLuint shader, GLsizei count, const GLchar *const *texts,
                                       const GLint *lengths) {
    const char *refusal = "#error #version must come first\n";
    glShaderSource(shader, count, strncmp(texts[0], "#version", 8) == 0 ? texts : &refusal,
                   lengths);
}

static gpuprim_proc with_strict_source(const char *name) {
    return strcmp(name, "glShaderSource") == 0 ? (gpuprim_proc)strict_source
                                               : strict_get_proc_address(name);
}

static void comments_and_blank_lines_may_come_before_the_version(void **state) {
    test_env strict = *begin(state), *env = &strict;
    strict.desc.get_proc_address = with_strict_source;
    strict.gp = test_context(env, &strict.desc);
    const char *const openings[] = {"\n\n", "\r\n\t ", "// \xC2\xA9 me\r\n\r\n",
                                    "/* a\n#version 100\n*/ ", "\xEF\xBB\xBF// a \\\nb\n"};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        char start[TEXT_SIZE / 2];
        snprintf(start, sizeof start, "%s%s" ONE BLOCK(0, result), openings[i],
                 host_gl_version_line());
        assert_ok(env, create(env, start, "void main() { result[0] = 7u; }"));
        assert_int_equal(result_of(env, (gpuprim_pass){0}), 7);
        assert_error(env, GPUPRIM_ERROR_COMPILE, i == 1 ? "mine:5" : "mine:6",
                     create(env, start, "void main() { oops; }"));
    }
    drop_kernel(env);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_of_items_runs_once_by_its_global_id),
        cmocka_unit_test(ids_that_are_taken_for_a_position_are_refused),
        cmocka_unit_test(a_square_group_may_number_its_tiles),
        cmocka_unit_test(a_uniform_that_nothing_can_set_is_refused),
        cmocka_unit_test(a_uniform_may_be_unused_or_have_an_initial_value),
        cmocka_unit_test(params_must_reach_the_end_of_the_last_member),
        cmocka_unit_test(a_block_that_would_start_early_needs_gpuprim_word),
        cmocka_unit_test(a_binding_with_no_item_count_runs_to_the_buffers_last_byte),
        cmocka_unit_test(items_that_are_smaller_than_the_blocks_are_refused),
        cmocka_unit_test(a_block_in_use_needs_a_buffer),
        cmocka_unit_test(a_block_that_is_only_declared_needs_none),
        cmocka_unit_test(blocks_that_only_the_host_can_bind_need_a_buffer),
        cmocka_unit_test(two_with_no_binding_are_refused),
        cmocka_unit_test(one_of_a_kind_may_have_no_binding_and_two_may_share_one),
        cmocka_unit_test(a_loop_that_mesa_cuts_sets_the_fault),
        cmocka_unit_test(the_last_storage_binding_is_the_hosts_too),
        cmocka_unit_test(the_librarys_text_keeps_its_precision),
        cmocka_unit_test(comments_and_blank_lines_may_come_before_the_version),
        cmocka_unit_test(the_ids_are_those_of_one_unfolded_dispatch),
        cmocka_unit_test(what_the_library_left_bound_is_not_the_hosts),
    };
    return test_main_once(argc, argv, tests, COUNT_OF(tests));
}
