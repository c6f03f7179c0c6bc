/* The library as a guest: what a renderer has set up is as it was after a call. These tests query
 * GL themselves, and do not rely on strict mode's bookkeeping. */
#include "harness.h"

#include "gpuprim/gpuprim.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <string.h>

enum {
    N = 3000,
    INDEXED_BINDINGS = 36
};

static const GLenum generic_targets[][2] = {
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
    {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING},
};
#define GENERIC_TARGETS (sizeof generic_targets / sizeof *generic_targets)

/* OpenGL ES lacks the last of the generic targets. */
static size_t target_count(void) {
    return GENERIC_TARGETS - host_gl_wants_es();
}

typedef struct snapshot {
    GLint64 program, pipeline, debug_depth;
    GLint64 generic[GENERIC_TARGETS];
    GLint64 storage[8][3];
    GLint64 uniform[INDEXED_BINDINGS][3];
} snapshot;

static snapshot take_snapshot(void) {
    static const GLenum storage[] = {GL_SHADER_STORAGE_BUFFER_BINDING,
                                     GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE};
    static const GLenum uniform[] = {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
                                     GL_UNIFORM_BUFFER_SIZE};
    snapshot s = {0};
    glGetInteger64v(GL_CURRENT_PROGRAM, &s.program);
    glGetInteger64v(GL_PROGRAM_PIPELINE_BINDING, &s.pipeline);
    glGetInteger64v(GL_DEBUG_GROUP_STACK_DEPTH, &s.debug_depth);
    for (size_t i = 0; i < target_count(); i++) {
        glGetInteger64v(generic_targets[i][1], &s.generic[i]);
    }
    for (GLuint i = 0; i < INDEXED_BINDINGS; i++) {
        for (size_t part = 0; part < 3; part++) {
            glGetInteger64i_v(storage[part], i % 8, &s.storage[i % 8][part]);
            glGetInteger64i_v(uniform[part], i, &s.uniform[i][part]);
        }
    }
    return s;
}

/* A buffer that consists of guard bytes, so that the harness sees any write to it. */
static GLuint bystander(test_env *env) {
    return test_view_at(env, NULL, 0, 4, 1024, 0).buffer;
}

static void bind_at_random(test_env *env, GLenum target, GLuint index) {
    uint32_t choice = rng_below(&env->rng, 3);
    if (choice == 0) {
        glBindBufferRange(target, index, bystander(env), 256, 16 + 16 * (GLsizeiptr)index);
    } else {
        glBindBufferBase(target, index, choice == 1 ? bystander(env) : 0);
    }
}

static void scramble_bindings(test_env *env) {
    for (GLuint i = 0; i < INDEXED_BINDINGS; i++) {
        bind_at_random(env, GL_SHADER_STORAGE_BUFFER, i % 8);
        bind_at_random(env, GL_UNIFORM_BUFFER, i);
    }
    for (size_t i = 0; i < target_count(); i++) {
        glBindBuffer(generic_targets[i][0], rng_below(&env->rng, 4) ? bystander(env) : 0);
    }
}

static gpuprim_sort_desc reversed_keys(test_env *env) {
    uint32_t keys[N];
    for (uint32_t i = 0; i < N; i++) {
        keys[i] = N - 1 - i;
    }
    return (gpuprim_sort_desc){.keys = test_view(env, keys, N, 4),
                               .key_type = GPUPRIM_U32,
                               .count = test_gpu_count(env, N, N)};
}

static void run_kernel(test_env *env, gpuprim_context *gp) {
    gpuprim_kernel_desc desc = {.source = "layout(local_size_x = 1) in;\n"
                                          "layout(std430, binding = 7) buffer b { uint word; };\n"
                                          "GPUPRIM_PARAMS { uint value; } params;\n"
                                          "void main() { word = params.value; }\n"};
    gpuprim_kernel *kernel;
    assert_ok(env, gpuprim_kernel_create(gp, &desc, &kernel));
    gpuprim_view word = test_view(env, NULL, 1, 4);
    gpuprim_pass pass = {kernel,
                         {[7] = {.view = word}},
                         test_gpu_count(env, 1, 100000),
                         &(uint32_t){77},
                         .params_size = 4};
    assert_ok(env, gpuprim_dispatch(gp, &(gpuprim_dispatch_desc){&pass, 1}));
    assert_int_equal(test_read_word(env, word), 77);
    gpuprim_kernel_destroy(gp, kernel);
}

/* Exercises each route by which the library reaches GL, starting with a new context. */
static void use_the_library(test_env *env) {
    gpuprim_context *gp = test_context(env, &env->desc);
    assert_ok(env, gpuprim_set_timing(gp, true));
    gpuprim_sort_desc sort = reversed_keys(env);
    assert_ok(env, gpuprim_sort(gp, &sort));
    run_kernel(env, gp);

    uint32_t keys[N], buffer, count;
    gpuprim_download_desc download = {sort.keys.buffer, sort.keys.offset, sizeof keys, keys};
    assert_ok(env, gpuprim_buffer_download(gp, &download));
    for (uint32_t i = 0; i < N; i++) {
        assert_int_equal(keys[i], i);
    }
    assert_ok(env, gpuprim_buffer_create(gp, &(gpuprim_buffer_desc){.size = 8}, &buffer));
    assert_ok(env, gpuprim_buffer_upload(gp, &(gpuprim_upload_desc){buffer, 0, 4, &keys[9]}));
    assert_view_equal(env, (gpuprim_view){.buffer = buffer}, (uint32_t[]){9, 0}, 2, 4);
    gpuprim_buffer_destroy(gp, buffer);

    const gpuprim_timing *timings;
    assert_ok(env, gpuprim_timings_read(gp, &timings, &count));
    assert_true(count >= 2);
    assert_ok(env, gpuprim_faults_poll(gp, &count));
    assert_ok(env, gpuprim_scratch_release(gp));
}

static void check_state_survives(test_env *env) {
    snapshot before = take_snapshot();
    use_the_library(env);
    snapshot after = take_snapshot();
    assert_memory_equal(&after, &before, sizeof before);
}

static GLuint vertex_program(void) {
    const char *source = "layout(location = 0) out float value;\n"
                         "out gl_PerVertex { vec4 gl_Position; };\n"
                         "void main() { value = 1.0; gl_Position = vec4(0.0); }\n";
    GLuint program = glCreateProgram();
    test_attach_shader(program, GL_VERTEX_SHADER, (const char *[]){host_gl_version_line(), source},
                       2);
    test_attach_shader(program, GL_FRAGMENT_SHADER,
                       (const char *[]){host_gl_version_line(), "void main() {}\n"}, 2);
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, GL_TRUE);
    glTransformFeedbackVaryings(program, 1, (const char *[]){"value"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    return program;
}

static void bindings_and_the_program_are_restored(void **state) {
    test_env *env = *state;
    GLuint program = vertex_program(), pipeline;
    glGenProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, program);
    for (uint32_t round = 0; round < 3 * env->effort; round++) {
        scramble_bindings(env);
        glUseProgram(round % 3 == 0 ? program : 0);
        glBindProgramPipeline(round % 3 == 1 ? pipeline : 0);
        check_state_survives(env);
    }
    glDeleteProgramPipelines(1, &pipeline);
    glDeleteProgram(program);
}

static void a_running_timer_and_a_pending_error_are_left_alone(void **state) {
    test_env *env = *state;
    GLuint query;
    glGenQueries(1, &query);
    glBeginQuery(GL_TIME_ELAPSED, query);
    glEnable(0);
    assert_non_null(strict_checkpoint());

    use_the_library(env);

    GLint running = 0;
    glGetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &running);
    assert_int_equal(running, query);
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
    glEndQuery(GL_TIME_ELAPSED);
    glDeleteQueries(1, &query);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void a_full_debug_stack_and_rasterizer_discard_are_no_obstacle(void **state) {
    GLint most = 0;
    glGetIntegerv(GL_MAX_DEBUG_GROUP_STACK_DEPTH, &most);
    for (GLint depth = 1; depth < most; depth++) {
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "the host's");
    }
    glEnable(GL_RASTERIZER_DISCARD);
    check_state_survives(*state);
    glDisable(GL_RASTERIZER_DISCARD);
    for (GLint depth = 1; depth < most; depth++) {
        glPopDebugGroup();
    }
}

static void a_program_deleted_while_in_use_lives_until_the_host_leaves_it(void **state) {
    GLuint program = vertex_program();
    glUseProgram(program);
    glDeleteProgram(program);
    check_state_survives(*state);
    assert_int_equal(take_snapshot().program, program);
    glUseProgram(0);
    run_kernel(*state, ((test_env *)*state)->gp); /* Mesa holds on to it until the next kernel */
    assert_false(glIsProgram(program));
}

/* The fragment stage leaves a gap among its locations. */
static GLuint program_with_subroutines(void) {
    const char *functions = "#version 430\n"
                            "subroutine float kind();\n"
                            "layout(index = 0) subroutine(kind) float zero() { return 0.0; }\n"
                            "layout(index = 1) subroutine(kind) float one() { return 1.0; }\n"
                            "layout(index = 2) subroutine(kind) float two() { return 2.0; }\n";
    const char *vertex = "out gl_PerVertex { vec4 gl_Position; };\n"
                         "subroutine uniform kind f;\n"
                         "void main() { gl_Position = vec4(f()); }\n";
    const char *fragment = "layout(location = 0) subroutine uniform kind f;\n"
                           "layout(location = 2) subroutine uniform kind g;\n"
                           "out vec4 colour;\n"
                           "void main() { colour = vec4(f() + g()); }\n";
    GLuint program = glCreateProgram();
    test_attach_shader(program, GL_VERTEX_SHADER, (const char *[]){functions, vertex}, 2);
    test_attach_shader(program, GL_FRAGMENT_SHADER, (const char *[]){functions, fragment}, 2);
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, GL_TRUE);
    glLinkProgram(program);
    return program;
}

static GLuint subroutine_at(GLenum stage, GLint location) {
    GLuint index = GL_INVALID_INDEX;
    glGetUniformSubroutineuiv(stage, location, &index);
    return index;
}

static void subroutine_uniforms_are_restored(void **state) {
    if (host_gl_wants_es()) {
        skip_because("OpenGL ES has no subroutines");
    }
    GLuint program = program_with_subroutines(), pipeline;
    glGenProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT | GL_FRAGMENT_SHADER_BIT, program);
    for (GLuint round = 0; round < 4; round++) {
        glUseProgram(round < 2 ? program : 0);
        glBindProgramPipeline(round < 2 ? 0 : pipeline);
        const GLuint chosen[3] = {1 + round % 2, 0, 2 - round % 2};
        glUniformSubroutinesuiv(GL_VERTEX_SHADER, 1, &chosen[2]);
        glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 3, chosen);
        check_state_survives(*state);
        assert_int_equal(subroutine_at(GL_VERTEX_SHADER, 0), chosen[2]);
        assert_int_equal(subroutine_at(GL_FRAGMENT_SHADER, 0), chosen[0]);
        assert_int_equal(subroutine_at(GL_FRAGMENT_SHADER, 2), chosen[2]);
    }
    glDeleteProgramPipelines(1, &pipeline);
    glDeleteProgram(program);
}

static void transform_feedback_must_be_paused(void **state) {
    test_env *env = *state;
    GLuint program = vertex_program();
    glUseProgram(program);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, bystander(env));
    gpuprim_sort_desc sort = reversed_keys(env);
    glBeginTransformFeedback(GL_POINTS);
    assert_error(env, GPUPRIM_ERROR_STATE, "transform feedback", gpuprim_sort(env->gp, &sort));
    assert_int_equal(test_read_word(env, sort.keys), N - 1);
    glPauseTransformFeedback();
    check_state_survives(env);
    glResumeTransformFeedback();
    glEndTransformFeedback();
    glUseProgram(0);
    glDeleteProgram(program);
}

static void a_host_can_opt_out_of_the_restore(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.skip_state_restore = true;
    gpuprim_context *gp = test_context(env, &desc);
    gpuprim_sort_desc sort = reversed_keys(env);
    assert_ok(env, gpuprim_sort(gp, &sort));
    assert_int_equal(test_read_word(env, sort.keys), 0);
    assert_int_not_equal(take_snapshot().program, 0);
    run_kernel(env, gp);
    glUseProgram(0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bindings_and_the_program_are_restored),
        cmocka_unit_test(a_running_timer_and_a_pending_error_are_left_alone),
        cmocka_unit_test(a_full_debug_stack_and_rasterizer_discard_are_no_obstacle),
        cmocka_unit_test(a_program_deleted_while_in_use_lives_until_the_host_leaves_it),
        cmocka_unit_test(subroutine_uniforms_are_restored),
        cmocka_unit_test(transform_feedback_must_be_paused),
        cmocka_unit_test(a_host_can_opt_out_of_the_restore),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
