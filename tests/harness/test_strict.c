/* Shows that each check of strict mode and the harness can fail, by playing a careless library. */
#include "harness.h"

#include "harness/resources.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <string.h>

/* A GL function as the library gets it. */
#define LIBRARY(name) ((__typeof__(gl##name))strict_get_proc_address("gl" #name))

#define assert_violation(part) check_violation(part, __FILE__, __LINE__)

static void check_violation(const char *part, const char *file, int line) {
    const char *violation = strict_checkpoint();
    if (part ? !violation || !strstr(violation, part) : violation != NULL) {
        print_error("expected \"%s\", got \"%s\"\n", part ? part : "", violation ? violation : "");
        _fail(file, line);
    }
}

static const char writer[] = "layout(local_size_x = 1) in;\n"
                             "layout(std430, binding = 0) buffer block { uint words[]; };\n"
                             "void main() { words[gl_WorkGroupID.x % 3u] = 1u; }\n";

/* As the host: binds a program that writes three ones to storage binding 0, and a buffer there. */
static GLuint bind_writer(test_env *env) {
    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 2,
                                            (const char *[]){host_gl_version_line(), writer});
    glUseProgram(program);
    glDeleteProgram(program);
    GLuint buffer = test_view_at(env, (uint32_t[256]){1, 1, 1}, 256, 4, 0, 0).buffer;
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, buffer);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    return buffer;
}

static void barrier(GLbitfield bits) {
    LIBRARY(MemoryBarrier)(bits);
}

static void dispatch(void) {
    LIBRARY(DispatchCompute)(3, 1, 1);
}

static void dispatch_indirect(void) {
    LIBRARY(DispatchComputeIndirect)(0);
}

static void read_back(void) {
    LIBRARY(GetBufferSubData)(GL_COPY_READ_BUFFER, 0, 4, &(uint32_t){0});
}

static void update(void) {
    LIBRARY(BufferSubData)(GL_COPY_READ_BUFFER, 0, 4, &(uint32_t){1});
}

static void copy(void) {
    GLenum target = GL_COPY_READ_BUFFER;
    LIBRARY(CopyBufferSubData)(target, target, 0, 16, 4);
}

static void each_access_needs_its_own_barrier(void **state) {
    const struct {
        void (*access)(void);
        GLbitfield bit;
    } cases[] = {{dispatch, GL_SHADER_STORAGE_BARRIER_BIT},
                 {dispatch_indirect, GL_COMMAND_BARRIER_BIT},
                 {read_back, GL_BUFFER_UPDATE_BARRIER_BIT},
                 {update, GL_BUFFER_UPDATE_BARRIER_BIT},
                 {copy, GL_BUFFER_UPDATE_BARRIER_BIT}};
    bind_writer(*state);
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        bool careless = i % 2;
        GLbitfield bit = cases[i / 2].bit;
        barrier(GL_ALL_BARRIER_BITS);
        dispatch();
        GLbitfield others =
            GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT;
        barrier(careless ? others & ~bit : others);
        cases[i / 2].access();
        barrier(GL_ALL_BARRIER_BITS);
        assert_violation(careless ? "after a shader's write" : NULL);
    }
    glUseProgram(0);
}

static void dispatch_as(const char *kernel) {
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    glObjectLabel(GL_PROGRAM, (GLuint)program, -1, kernel);
    dispatch();
}

static void only_listed_pairs_may_overlap(void **state) {
    const char *const radix = "array/sort/radix.comp";
    const char *const small = "array/sort/small.comp";
    const char *const plan = "array/sort/buckets_plan.comp";
    const char *const runs[][3] = {{small, plan}, {plan, small}, {radix, small, plan}};
    bind_writer(*state);
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        barrier(GL_ALL_BARRIER_BITS);
        for (size_t k = 0; k < 3 && runs[i][k]; k++) {
            dispatch_as(runs[i][k]);
        }
        barrier(GL_ALL_BARRIER_BITS);
        assert_violation(i > 0 ? "after a shader's write" : NULL);
    }
    glUseProgram(0);
}

static void a_call_needs_a_barrier_at_each_end(void **state) {
    bind_writer(*state);
    dispatch();
    barrier(GL_ALL_BARRIER_BITS);
    assert_violation("a shader of the host's");

    barrier(GL_ALL_BARRIER_BITS);
    dispatch();
    barrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    assert_violation("not ready for the host");
    glUseProgram(0);
}

static void dispatch_on_range(GLuint buffer, GLintptr offset, GLsizeiptr size) {
    GLint previous = 0;
    glGetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, 0, &previous);
    barrier(GL_ALL_BARRIER_BITS);
    LIBRARY(BindBufferRange)(GL_SHADER_STORAGE_BUFFER, 0, buffer, offset, size);
    dispatch();
    LIBRARY(BindBufferBase)(GL_SHADER_STORAGE_BUFFER, 0, (GLuint)previous);
    barrier(GL_ALL_BARRIER_BITS);
}

static void limits_are_enforced(void **state) {
    GLuint buffer = bind_writer(*state);
    strict_current_rules()->limits =
        (gpuprim_limits){.block_size = 512, .block_alignment = 512, .group_count = 16};
    dispatch_on_range(buffer, 0, 512);
    assert_violation(NULL);
    dispatch_on_range(buffer, 0, 516);
    assert_violation("a block of 516 bytes");
    dispatch_on_range(buffer, 256, 16);
    assert_violation("at offset 256");
    strict_current_rules()->limits.block_size = 2048;
    dispatch_on_range(buffer, 512, 1024);
    assert_violation("ends at byte 1536");

    barrier(GL_ALL_BARRIER_BITS);
    LIBRARY(DispatchCompute)(1, 17, 1);
    barrier(GL_ALL_BARRIER_BITS);
    assert_violation("1 x 17 x 1 work groups");
    glUseProgram(0);
}

static void indirect_groups_are_counted_on_llvmpipe(void **state) {
    test_env *env = *state;
    if (!env->llvmpipe) {
        skip_because("the renderer is not llvmpipe");
    }
    bind_writer(env);
    strict_current_rules()->limits.group_count = 16;
    glBufferSubData(GL_DISPATCH_INDIRECT_BUFFER, 0, 4, &(uint32_t){17});
    barrier(GL_ALL_BARRIER_BITS);
    dispatch_indirect();
    barrier(GL_ALL_BARRIER_BITS);
    assert_violation("17 x 1 x 1 work groups");
    glUseProgram(0);
}

static void a_ninth_binding_is_refused(void **state) {
    (void)state;
    const char *source = "layout(local_size_x = 1) in;\n"
                         "layout(std430, binding = 8) buffer block { uint word; };\n"
                         "void main() { if (gl_WorkGroupID.x > 9u) word = 1u; }\n";
    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 2,
                                            (const char *[]){host_gl_version_line(), source});
    glUseProgram(program);
    dispatch();
    assert_violation("storage binding 8");
    glUseProgram(0);
    glDeleteProgram(program);
}

static void state_left_changed_is_seen(void **state) {
    GLuint buffer = bind_writer(*state);
    LIBRARY(BindBuffer)(GL_COPY_WRITE_BUFFER, buffer);
    assert_violation("GL_COPY_WRITE_BUFFER");

    /* The same buffer, but no longer all of it. */
    LIBRARY(BindBufferRange)(GL_SHADER_STORAGE_BUFFER, 0, buffer, 0, 16);
    assert_violation("GL_SHADER_STORAGE_BUFFER[0]");

    /* An indexed binding put back, but not the generic one that it overwrote. */
    LIBRARY(BindBufferBase)(GL_UNIFORM_BUFFER, 3, buffer);
    LIBRARY(BindBufferBase)(GL_UNIFORM_BUFFER, 3, 0);
    assert_violation("GL_UNIFORM_BUFFER was");

    LIBRARY(UseProgram)(0);
    assert_violation("GL_CURRENT_PROGRAM");

    LIBRARY(PushDebugGroup)(GL_DEBUG_SOURCE_THIRD_PARTY, 0, -1, "left open");
    assert_violation("debug groups");

    /* A change by the host in between does not hide the violation. */
    LIBRARY(BindBuffer)(GL_ARRAY_BUFFER, buffer);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    LIBRARY(BindBuffer)(GL_ARRAY_BUFFER, 0);
    assert_violation("GL_ARRAY_BUFFER");
}

static void steady_state_forbids_allocations_and_compiles(void **state) {
    test_env *env = *state;
    test_steady_state(env, true);
    GLuint buffer = 0;
    LIBRARY(GenBuffers)(1, &buffer);
    LIBRARY(DeleteBuffers)(1, &buffer);
    assert_violation("an allocation");

    GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
    glShaderSource(shader, 2, (const char *[]){host_gl_version_line(), writer}, NULL);
    LIBRARY(CompileShader)(shader);
    glDeleteShader(shader);
    assert_violation("a compile");
}

static void steady_state_forbids_waits(void **state) {
    test_env *env = *state;
    bind_writer(env);
    test_steady_state(env, true);
    LIBRARY(Finish)();
    assert_violation("glFinish");

    barrier(GL_ALL_BARRIER_BITS);
    copy();
    read_back();
    assert_violation("a wait for a buffer's contents");

    /* Once the library has seen a fence pass, a read does not count as a wait. */
    for (GLuint64 timeout = 0; timeout < 2; timeout++) {
        barrier(GL_ALL_BARRIER_BITS);
        copy();
        GLsync fence = LIBRARY(FenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFinish();
        LIBRARY(ClientWaitSync)(fence, 0, timeout);
        LIBRARY(DeleteSync)(fence);
        read_back();
        assert_violation(timeout > 0 ? "a wait for a fence" : NULL);
    }

    GLuint query = 0;
    glGenQueries(1, &query);
    LIBRARY(QueryCounter)(query, GL_TIMESTAMP);
    LIBRARY(GetQueryObjectui64v)(query, GL_QUERY_RESULT, &(GLuint64){0});
    glDeleteQueries(1, &query);
    assert_violation("a wait for a query");
    glUseProgram(0);
}

static void gl_errors_and_the_hosts_error_state_are_watched(void **state) {
    (void)state;
    LIBRARY(UseProgram)(0xFFFFFF);
    assert_violation("GL error");
    LIBRARY(GetError)();
    assert_violation("glGetError");
    assert_int_equal(glGetError(), GL_INVALID_VALUE);
    LIBRARY(DebugMessageCallback)(NULL, NULL);
    assert_violation("glDebugMessageCallback");
}

static void live_objects_are_counted(void **state) {
    (void)state;
    uint32_t before = strict_live_objects();
    GLuint buffer = 0, query = 0;
    LIBRARY(GenBuffers)(1, &buffer);
    LIBRARY(GenQueries)(1, &query);
    GLuint shader = LIBRARY(CreateShader)(GL_COMPUTE_SHADER);
    GLuint program = LIBRARY(CreateProgram)();
    GLsync fence = LIBRARY(FenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    assert_int_equal(strict_live_objects(), before + 5);
    LIBRARY(DeleteBuffers)(1, &buffer);
    LIBRARY(DeleteQueries)(1, &query);
    LIBRARY(DeleteShader)(shader);
    LIBRARY(DeleteProgram)(program);
    LIBRARY(DeleteSync)(fence);
    assert_int_equal(strict_live_objects(), before);
}

static void guard_bytes_are_watched_on_every_side(void **state) {
    /* Items lie at bytes 12 to 20 and 24 to 32. */
    for (GLintptr at = 8; at < 36; at++) {
        gpuprim_view view = test_view_at(*state, NULL, 2, 8, 12, 12);
        glBindBuffer(GL_COPY_WRITE_BUFFER, view.buffer);
        glBufferSubData(GL_COPY_WRITE_BUFFER, at, 1, "");
        bool in_item = (at >= 12 && at < 20) || (at >= 24 && at < 32);
        assert_int_equal(resources_find_damage() == NULL, in_item);
        resources_free();
    }
}

static void a_buffer_clear_is_a_violation(void **state) {
    (void)state;
    LIBRARY(ClearBufferSubData)
    (GL_COPY_READ_BUFFER, GL_R32UI, 0, 4, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    assert_violation("buffer clear");
}

static void compile(const char *declarations) {
    const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
    const char *sources[] = {host_gl_version_line(), declarations, "void main() {}\n"};
    glShaderSource(shader, 3, sources, NULL);
    LIBRARY(CompileShader)(shader);
    glDeleteShader(shader);
}

static void the_librarys_work_groups_are_measured(void **state) {
    (void)state;
#define KERNEL(threads) "// kernel: test.comp\nlayout(local_size_x = " #threads ") in;\n"
    strict_current_rules()->group = STRICT_SMALL_GROUP;
    compile(KERNEL(128) "shared uint words[4096];\n#if 0\nshared uint more;\n#endif\n");
    assert_violation(NULL);
    compile(KERNEL(129));
    assert_violation("test.comp has 129 invocations and 0 bytes");
    compile(KERNEL(128) "shared uint words[4096];\nshared bool unused;\n");
    assert_violation("bytes of shared memory");
    compile(KERNEL(1) "const uint N = 513u;\nshared vec3 lows[N], highs[int(N)];\n");
    assert_violation("16416 bytes");
    compile(KERNEL(1) "struct Pair {\n    uint a, b;\n};\nshared Pair pairs[2050];\n");
    assert_violation("16400 bytes");
    compile(KERNEL(1) "shared uint words[UNKNOWN];\n");
    assert_violation("cannot measure test.comp");
    compile("layout(local_size_x = 256) in;\nshared uint of_a_host[8192];\n");
    assert_violation(NULL);
}

static gpuprim_status status_if_forgotten(const gpuprim_context *gp) {
    return *gpuprim_error_message(gp) ? GPUPRIM_ERROR_STATE : GPUPRIM_OK;
}

static void an_old_message_is_gone_before_an_expected_error(void **state) {
    test_env *env = *state;
    gpuprim_context *const both[] = {env->gp, test_context(env, &env->desc)};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(gpuprim_faults_read(both[i], NULL), GPUPRIM_ERROR_MISSING);
        assert_error(env, GPUPRIM_OK, "", status_if_forgotten(both[i]));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_access_needs_its_own_barrier),
        cmocka_unit_test(only_listed_pairs_may_overlap),
        cmocka_unit_test(a_call_needs_a_barrier_at_each_end),
        cmocka_unit_test(limits_are_enforced),
        cmocka_unit_test(indirect_groups_are_counted_on_llvmpipe),
        cmocka_unit_test(a_ninth_binding_is_refused),
        cmocka_unit_test(state_left_changed_is_seen),
        cmocka_unit_test(steady_state_forbids_allocations_and_compiles),
        cmocka_unit_test(steady_state_forbids_waits),
        cmocka_unit_test(gl_errors_and_the_hosts_error_state_are_watched),
        cmocka_unit_test(live_objects_are_counted),
        cmocka_unit_test(guard_bytes_are_watched_on_every_side),
        cmocka_unit_test(a_buffer_clear_is_a_violation),
        cmocka_unit_test(the_librarys_work_groups_are_measured),
        cmocka_unit_test(an_old_message_is_gone_before_an_expected_error),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
