/* What takes the place of `precise` on ANGLE, and the refusal of kernels that would crash there. */
#include "harness.h"

#include "compile/rounding.h"
#include "compile/source.h"
#include "gpuprim/dispatch.h"
#include "host/tokens.h"

#include <glad/gl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A context that takes the driver for ANGLE. */
static gpuprim_context *context_as_angle(test_env *env) {
    const char *alias = getenv("GPUPRIM_TEST_RENDERER");
    char before[128];
    snprintf(before, sizeof before, "%s", alias ? alias : "");
    setenv("GPUPRIM_TEST_RENDERER", "ANGLE", 1);
    gpuprim_context *gp = test_context(env, &env->desc);
    setenv("GPUPRIM_TEST_RENDERER", before, 1);
    return gp;
}

/* ---- The modules ---- */

/* Compares without spaces, and with R for gp_rounded. */
static void assert_becomes(const char *text, const char *expected) {
    gp_error error = {0};
    char *copy = gp_replace_precise(&error, text);
    assert_non_null(copy);
    char brief[256] = "";
    for (size_t from = 0, to = 0; copy[from] && to + 1 < sizeof brief; from++) {
        if (strncmp(&copy[from], "gp_rounded", strlen("gp_rounded")) == 0) {
            brief[to++] = 'R';
            from += strlen("gp_rounded") - 1;
        } else if (copy[from] != ' ') {
            brief[to++] = copy[from];
        }
    }
    free(copy);
    assert_string_equal(brief, expected);
}

static void each_operation_is_rounded_in_its_order(void **state) {
    (void)state;
    assert_becomes("precise T x = a - b - c;", "Tx=R(R(R(a)-R(b))-R(c));");
    assert_becomes("precise T x = a+b/c*d;", "Tx=R(R(a)+R(R(R(b)/R(c))*R(d)));");
    assert_becomes("precise T x = -a * -b;", "Tx=R(R(-a)*R(-b));");
    assert_becomes("precise T x = 1.5e-3 - size-v.e+2.;",
                   "Tx=R(R(R(R(1.5e-3)-R(size))-R(v.e))+R(2.));");
    assert_becomes("precise T x = f(a, -b, g()).y * v[i + 1];",
                   "Tx=R(R(f(R(a),R(-b),R(g())).y)*R(v[i+1]));");
    assert_becomes("{\n  precise T x =\n a;\n\n  precise T y = b; // c\n}",
                   "{\nTx=R(\na);\n\nTy=R(b);//c\n}");
}

static void what_is_not_understood_keeps_its_precise(void **state) {
    (void)state;
    assert_becomes("precise T x = a > b ? c : d + e;", "preciseTx=a>b?c:d+e;");
    assert_becomes("precise T x = a, y = b;", "preciseTx=a,y=b;");
    assert_becomes("precise T x; x = a + b;", "preciseTx;x=a+b;");
    assert_becomes("// precise T x = a;", "//preciseTx=a;");
}

static void no_module_has_precise_on_angle(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = context_as_angle(env);
    for (gpuprim_module m = GPUPRIM_MODULE_GRID; m <= GPUPRIM_MODULE_GROUP; m++) {
        const gpuprim_glsl_desc desc = {
            .module = m, .prefix = "m", .group_size = m == GPUPRIM_MODULE_GROUP ? 64 : 0};
        const char *text = NULL;
        assert_ok(env, gpuprim_glsl(gp, &desc, &text));
        assert_false(gp_has_word(text, "precise"));
    }
}

/* A compiler that is free to simplify or fuse gets each of these wrong. */
static void no_compiler_merges_the_operations(void **state) {
    test_env *env = *state;
    static const char text[] =
        "layout(local_size_x = 1) in;\n"
        "layout(std430, binding = 0) buffer block { float v[]; };\n"
        "void main() {\n"
        "    float big = v[0], a = v[1], square = v[2], zero = v[3];\n"
        "    precise float lost = (a + big) - big;\n"
        "    precise float unfused = a * a - square;\n"
        "    precise float factored = big * a - big * square;\n"
        "    precise float positive = zero + 0.0;\n"
        "    v[0] = lost, v[1] = unfused, v[2] = factored, v[3] = positive;\n"
        "}\n";
    const volatile float big = 1e9f, a = 1.0f + 0x1p-12f, square = a * a;
    const volatile float first = big * a, second = big * square;
    const float given[] = {big, a, square, -0.0f}, expected[] = {0.0f, 0.0f, first - second, 0.0f};

    gp_error error = {0};
    gp_source helper = {.error = &error};
    gp_source_include(&helper, "lib/rounded.glsl");
    char *copy = gp_replace_precise(&error, text);
    assert_false(gp_has_word(copy, "precise"));
    GLuint program = glCreateProgram();
    test_attach_shader(program, GL_COMPUTE_SHADER,
                       (const char *[]){host_gl_version_line(), helper.text, copy}, 3);
    free(copy);
    gp_source_free(&helper);

    gpuprim_view values = test_view_at(env, given, 4, 4, 0, 0);
    glLinkProgram(program);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, values.buffer);
    glUseProgram(program);
    glDispatchCompute(1, 1, 1);
    glUseProgram(0);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glDeleteProgram(program);
    assert_view_equal(env, values, expected, 4, 4);
}

/* ---- A kernel's own `precise` ---- */

static gpuprim_status create(gpuprim_context *gp, const char *body) {
    char text[1024];
    snprintf(text, sizeof text,
             "layout(local_size_x = 1) in;\n"
             "layout(std430, binding = 0) buffer plain { float values[]; };\n"
             "layout(std430, binding = 1) buffer named { uint count; float values[]; } sums;\n"
             "layout(std430, binding = 2) readonly restrict buffer read { float scale; } given;\n"
             "#define SET(place, value) place = value\n"
             "void main() {\n%s\n}\n",
             body);
    gpuprim_kernel *kernel = NULL;
    gpuprim_status status =
        gpuprim_kernel_create(gp, &(gpuprim_kernel_desc){.source = text}, &kernel);
    gpuprim_kernel_destroy(gp, kernel);
    return status;
}

/* The refusal depends on the compiler's errors, so of other drivers only llvmpipe poses as ANGLE.
 */
static void only_a_kernel_that_would_crash_angle_is_refused(void **state) {
    test_env *env = *state;
    static const char *const crashing[] = {
        "precise float x = values[0] * 2.0; sums.values[0] = x;",
        "precise float x = values[0] * 2.0; values[0] = x; sums.count++;",
        "precise float x = given.scale; SET(sums.values[1], x);"};
    static const char *const harmless[] = {
        "sums.values[0] = values[0]; // precise",
        "#if 0\nprecise\n#endif\nfloat x = values[0]; sums.values[0] = x;",
        "precise float x = sums.values[0] * given.scale; values[0] = x;",
        "precise float x = values[0];\n#if 0\nsums.count = 0u;\n#endif\nvalues[1] = x;",
        "precise float x = values[0]; atomicAdd(sums.count, uint(x));",
        "precise float x = values[0]; atomicCompSwap(sums.count, 0u, uint(x));"};
    gpuprim_context *gp = env->software ? context_as_angle(env) : env->gp;
    const bool refuses = env->software || strstr(env->info.renderer, "ANGLE");
    for (size_t i = 0; i < sizeof crashing / sizeof *crashing; i++) {
        assert_error(env, refuses ? GPUPRIM_ERROR_UNSUPPORTED : GPUPRIM_OK,
                     refuses ? "without an instance name" : "", create(gp, crashing[i]));
    }
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        assert_ok(env, create(gp, harmless[i]));
    }
    assert_error(env, GPUPRIM_ERROR_COMPILE, "misspelt",
                 create(gp, "precise float x = misspelt; sums.values[0] = x;"));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_is_rounded_in_its_order),
        cmocka_unit_test(what_is_not_understood_keeps_its_precise),
        cmocka_unit_test(no_module_has_precise_on_angle),
        cmocka_unit_test(no_compiler_merges_the_operations),
        cmocka_unit_test(only_a_kernel_that_would_crash_angle_is_refused),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
