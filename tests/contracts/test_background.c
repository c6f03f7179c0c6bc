/* Compiles that nobody waits for: background prepare mode, and a call's kernels side by side. */
#include "harness/strict.h"
#include "operations.h"

#include <glad/gl.h>

#include <stdio.h>
#include <string.h>

static const operation_options small = {.size = 300, .gpu_counts = true};

/* ---- A driver whose compiler threads finish when the test says so ---- */

static struct {
    bool has_threads;
    GLuint thread_limit;
    uint32_t limit_changes;
    bool busy;
    uint32_t links, waits;
    uint32_t links_after_a_wait;
} driver;

static const GLubyte *GLAD_API_PTR get_string(GLenum name) {
    static char version[256];
    if (name != GL_VERSION || !driver.has_threads) {
        return glGetString(name);
    }
    snprintf(version, sizeof version, "%s", (const char *)glGetString(name));
    char *mesa = strstr(version, "Mesa");
    if (mesa) {
        *mesa = 'm';
    }
    return (const GLubyte *)version;
}

static void GLAD_API_PTR get_integer(GLenum name, GLint *value) {
    if (name == GL_MAX_SHADER_COMPILER_THREADS_KHR) {
        *value = driver.has_threads ? 4 : 0;
    } else {
        glGetIntegerv(name, value);
    }
}

static void GLAD_API_PTR limit_threads(GLuint count) {
    driver.thread_limit = count;
    driver.limit_changes++;
}

static void GLAD_API_PTR link_program(GLuint program) {
    driver.links++;
    driver.links_after_a_wait += driver.waits > 0;
    ((PFNGLLINKPROGRAMPROC)strict_get_proc_address("glLinkProgram"))(program);
}

static void GLAD_API_PTR get_program(GLuint program, GLenum name, GLint *value) {
    if (name == GL_COMPLETION_STATUS_KHR) {
        *value = !driver.busy;
    } else {
        driver.waits++;
        glGetProgramiv(program, name, value);
    }
}

static void GLAD_API_PTR get_shader(GLuint shader, GLenum name, GLint *value) {
    driver.waits++;
    glGetShaderiv(shader, name, value);
}

static gpuprim_proc simulated_table(const char *name) {
    if (strcmp(name, "glMaxShaderCompilerThreadsKHR") == 0) {
        return (gpuprim_proc)limit_threads;
    }
    return strcmp(name, "glGetString") == 0      ? (gpuprim_proc)get_string
           : strcmp(name, "glGetIntegerv") == 0  ? (gpuprim_proc)get_integer
           : strcmp(name, "glLinkProgram") == 0  ? (gpuprim_proc)link_program
           : strcmp(name, "glGetProgramiv") == 0 ? (gpuprim_proc)get_program
           : strcmp(name, "glGetShaderiv") == 0  ? (gpuprim_proc)get_shader
                                                 : strict_get_proc_address(name);
}

static void forget_counts(void) {
    driver.links = driver.waits = driver.links_after_a_wait = 0;
}

static gpuprim_context *simulated_context(test_env *env, bool has_threads) {
    if (has_threads && !GLAD_GL_KHR_parallel_shader_compile) {
        skip_because("the driver lacks KHR_parallel_shader_compile");
    }
    driver.has_threads = has_threads;
    driver.limit_changes = 0;
    driver.busy = false;
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = simulated_table;
    gpuprim_context *gp = test_context(env, &desc);
    forget_counts();
    return gp;
}

/* ---- Steps ---- */

static uint32_t poll(test_env *env, gpuprim_context *gp) {
    uint32_t left = UINT32_MAX;
    assert_ok(env, gpuprim_prepare_poll(gp, &left));
    return left;
}

static void prepare_in_background(const operation *op) {
    const uint64_t dispatches = strict_dispatch_count();
    forget_counts();
    assert_ok(op->env, gpuprim_set_background_prepare_mode(op->gp, true));
    assert_ok(op->env, operation_run(op));
    assert_ok(op->env, gpuprim_set_background_prepare_mode(op->gp, false));
    assert_int_equal(driver.waits, 0);
    assert_int_equal(strict_dispatch_count(), dispatches);
}

/* Begins a sort with a GPU count, which takes several kernels on every device. */
static operation *begin_sort(test_env *env, gpuprim_context *gp) {
    for (size_t index = 0; index < operation_count(); index++) {
        if (strstr(operation_name(index), "sort_pairs")) {
            return operation_begin(env, gp, index, small);
        }
    }
    fail();
    return NULL;
}

static void assert_usual_result(test_env *env, const operation *op) {
    operation *usual = begin_sort(env, env->gp);
    assert_ok(env, operation_run(usual));
    assert_true(operation_digest(op) == operation_digest(usual));
    operation_end(usual);
}

/* ---- Tests ---- */

static void without_threads_each_poll_compiles_one_kernel(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = simulated_context(env, false);
    uint32_t polls = 0;
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, gp, index, small);
        if (op->creates) {
            operation_end(op);
            continue;
        }
        prepare_in_background(op);
        assert_int_equal(driver.links, 0);
        for (uint32_t left = UINT32_MAX; left > 0; polls += driver.links) {
            forget_counts();
            left = poll(env, gp);
            assert_in_range(driver.links, left > 0, 1);
        }
        test_steady_state(env, !op->blocks);
        assert_ok(env, operation_run(op));
        test_steady_state(env, false);
        operation_end(op);
        test_release(env);
    }
    assert_true(polls >= operation_count());
    assert_int_equal(driver.limit_changes, 0);
}

static void with_threads_a_poll_takes_only_what_is_done(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = simulated_context(env, true);
    operation *op = begin_sort(env, gp);
    gpuprim_info before, after;
    gpuprim_get_info(gp, &before);
    driver.busy = true;
    prepare_in_background(op);
    const uint32_t kernels = driver.links;
    assert_true(kernels > 1);
    assert_int_equal(poll(env, gp), kernels);
    assert_int_equal(driver.waits, 0);
    gpuprim_get_info(gp, &after);
    assert_int_equal(after.program_count, before.program_count);

    driver.busy = false;
    for (uint32_t left = kernels; left > 0;) {
        const uint32_t before_poll = left;
        left = poll(env, gp);
        assert_true(left < before_poll);
    }
    gpuprim_get_info(gp, &after);
    assert_int_equal(after.program_count, before.program_count + kernels);
    test_steady_state(env, true);
    assert_ok(env, operation_run(op));
    test_steady_state(env, false);
    assert_usual_result(env, op);
    operation_end(op);
}

static void background_mode_wakes_the_threads_once_and_keeps_their_limit(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = simulated_context(env, true);
    const gpuprim_fill_desc fill = {.count.max = 1, .out_values = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_fill(gp, &fill));
    assert_int_equal(driver.limit_changes, 0);

    operation *op = begin_sort(env, gp);
    prepare_in_background(op);
    prepare_in_background(op);
    assert_int_equal(driver.limit_changes, 1);
    assert_int_equal(driver.thread_limit, 4);
    operation_end(op);
}

static void a_calls_kernels_compile_side_by_side(void **state) {
    test_env *env = *state;
    operation *op = begin_sort(env, simulated_context(env, true));
    forget_counts();
    assert_ok(env, operation_run(op));
    assert_true(driver.links > 1);
    assert_int_equal(driver.links_after_a_wait, 0);
    operation_end(op);
}

/* The kernels for smaller counts stay unfinished, and the harness checks that none leaks. */
static void a_call_waits_for_the_kernels_that_it_needs(void **state) {
    test_env *env = *state;
    for (int has_threads = 0; has_threads <= 1; has_threads++) {
        operation *op = begin_sort(env, simulated_context(env, has_threads));
        driver.busy = true;
        prepare_in_background(op);
        assert_ok(env, operation_run(op));
        assert_usual_result(env, op);
        operation_end(op);

        op = begin_sort(env, simulated_context(env, has_threads));
        prepare_in_background(op);
        operation_end(op);
    }
}

static void a_poll_reports_a_failed_compile_once(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = simulated_context(env, false);
    operation *op = begin_sort(env, gp);
    prepare_in_background(op);
    uint32_t left = 0;
    strict_inject(STRICT_FAIL_COMPILE, 0);
    assert_error(env, GPUPRIM_ERROR_COMPILE, "injected", gpuprim_prepare_poll(gp, &left));
    assert_true(strict_end_injection());
    for (; left > 0; left--) {
        assert_int_equal(poll(env, gp), left - 1);
    }
    assert_ok(env, operation_run(op));
    assert_usual_result(env, op);
    operation_end(op);
}

static void either_function_ends_either_mode(void **state) {
    test_env *env = *state;
    gpuprim_status (*const set[])(gpuprim_context *, bool) = {gpuprim_set_prepare_mode,
                                                              gpuprim_set_background_prepare_mode};
    for (size_t i = 0; i < 2; i++) {
        const gpuprim_view word = test_view(env, (uint32_t[]){1}, 1, 4);
        const gpuprim_fill_desc fill = {.value = 7, .count.max = 1, .out_values = word};
        assert_ok(env, set[i](env->gp, true));
        assert_ok(env, gpuprim_fill(env->gp, &fill));
        assert_view_equal(env, word, (uint32_t[]){1}, 1, 4);
        assert_ok(env, set[1 - i](env->gp, false));
        assert_ok(env, gpuprim_fill(env->gp, &fill));
        assert_view_equal(env, word, (uint32_t[]){7}, 1, 4);
        assert_int_equal(set[i](NULL, true), GPUPRIM_ERROR_MISSING);
    }
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_kernels_left is null",
                 gpuprim_prepare_poll(env->gp, NULL));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_threads_each_poll_compiles_one_kernel),
        cmocka_unit_test(with_threads_a_poll_takes_only_what_is_done),
        cmocka_unit_test(background_mode_wakes_the_threads_once_and_keeps_their_limit),
        cmocka_unit_test(a_calls_kernels_compile_side_by_side),
        cmocka_unit_test(a_call_waits_for_the_kernels_that_it_needs),
        cmocka_unit_test(a_poll_reports_a_failed_compile_once),
        cmocka_unit_test(either_function_ends_either_mode),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
