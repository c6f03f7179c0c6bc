/* Runs every operation with the driver or the C library failing at each step in turn, and in steady
 * state, where it may need nothing of either. The linker sends the library's allocations here. */
#include "harness/strict.h"
#include "operations.h"

#include <stdlib.h>
#include <string.h>

static const operation_options small = {.size = 300, .gpu_counts = true};

/* ---- Host memory ---- */

static bool watching;
static uint32_t allocations, failing_allocation;

static bool must_fail(void) {
    return watching && allocations++ == failing_allocation;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size) {
    return must_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return must_fail() ? NULL : __real_realloc(memory, size);
}

static gpuprim_status run_watched(const operation *op, uint32_t failing) {
    allocations = 0;
    failing_allocation = failing;
    watching = true;
    gpuprim_status status = operation_run(op);
    watching = false;
    return status;
}

/* ---- Failures ---- */

typedef struct failure {
    bool in_driver;
    strict_failure kind;
    gpuprim_status status;
    const char *message;
} failure;

/* Whether the call got as far as the step that was to fail. */
static bool run_failing(const operation *op, const failure *f, uint32_t step,
                        gpuprim_status *out_status) {
    test_forget_messages(op->env);
    if (f->in_driver) {
        strict_inject(f->kind, step);
        *out_status = operation_run(op);
        return strict_end_injection();
    }
    *out_status = run_watched(op, step);
    return allocations > step;
}

/* A call keeps what it had compiled or reserved when it failed, so the next has fewer steps. The
 * count starts again whenever that happens. */
static uint32_t fail_each_step(const operation *op, const failure *f) {
    uint64_t before = operation_digest(op);
    uint32_t failures = 0, most_objects = strict_live_objects();
    gpuprim_status status;
    for (uint32_t step = 0; run_failing(op, f, step, &status); failures++) {
        if (status != f->status || operation_digest(op) != before) {
            fail_msg("%s, failed at step %u, wrote something or gave \"%s\"; last message: %s",
                     op->name, step, gpuprim_status_text(status), gpuprim_error_message(op->gp));
        }
        test_check_status(op->env, status, f->status, f->message, __FILE__, __LINE__);
        step = strict_live_objects() > most_objects ? 0 : step + 1;
        most_objects = step == 0 ? strict_live_objects() : most_objects;
        assert_in_range(failures, 0, 5000);
    }
    assert_ok(op->env, status);
    return failures;
}

static void check_every_operation(test_env *env, const failure *f) {
    uint32_t failures = 0;
    gpuprim_context *gp = test_context(env, &env->desc);
    for (size_t index = 0; index < operation_count(); index++) {
        operation *reference = operation_begin(env, env->gp, index, small);
        assert_ok(env, operation_run(reference));

        operation *op = operation_begin(env, gp, index, small);
        assert_ok(env, gpuprim_scratch_release(gp));
        failures += fail_each_step(op, f);
        if (operation_digest(op) != operation_digest(reference)) {
            fail_msg("%s gives another result after it has failed", op->name);
        }
        operation_end(op);
        operation_end(reference);
        test_release(env);
    }
    assert_true(failures >= operation_count() / 2);
}

static void gpu_memory_runs_out(void **state) {
    check_every_operation(
        *state, &(failure){true, STRICT_FAIL_ALLOCATION, GPUPRIM_ERROR_MEMORY, "GPU memory"});
}

static void host_memory_runs_out(void **state) {
    check_every_operation(*state,
                          &(failure){.status = GPUPRIM_ERROR_MEMORY, .message = "host memory"});
}

static void a_compile_fails(void **state) {
    check_every_operation(*state,
                          &(failure){true, STRICT_FAIL_COMPILE, GPUPRIM_ERROR_COMPILE, "injected"});
}

static void a_link_fails(void **state) {
    check_every_operation(
        *state, &(failure){true, STRICT_FAIL_LINK, GPUPRIM_ERROR_COMPILE, "failed to link"});
}

/* ---- Steady state ---- */

static void run_steadily(const operation *op) {
    test_steady_state(op->env, !op->blocks);
    gpuprim_info before, after;
    gpuprim_get_info(op->gp, &before);
    gpuprim_status status = run_watched(op, UINT32_MAX);
    gpuprim_get_info(op->gp, &after);
    const char *violation = strict_checkpoint();
    if (violation || allocations > 0 || after.program_count != before.program_count ||
        after.scratch_size != before.scratch_size) {
        fail_msg("%s: %u host allocations, %u new programs; %s", op->name, allocations,
                 after.program_count - before.program_count, violation ? violation : "");
    }
    assert_ok(op->env, status);
    test_steady_state(op->env, false);
}

static void prepare_mode_runs_nothing_and_leaves_nothing_to_do(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, gp, index, small);
        uint64_t dispatches = strict_dispatch_count();
        assert_ok(env, gpuprim_scratch_release(gp));
        assert_ok(env, gpuprim_set_prepare_mode(gp, true));
        assert_ok(env, operation_run(op));
        assert_ok(env, gpuprim_set_prepare_mode(gp, false));
        assert_int_equal(strict_dispatch_count(), dispatches);
        if (!op->creates) {
            run_steadily(op);
            assert_true(strict_dispatch_count() > dispatches);
        }
        operation_end(op);
        test_release(env);
    }
}

static void preparing_for_many_items_covers_fewer(void **state) {
    test_env *env = *state;
    const operation_options large = {.size = env->software ? 20000 : 200000};
    gpuprim_context *gp = test_context(env, &env->desc);
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, gp, index, large);
        for (const operation_field *f = op->fields; f < op->fields + op->field_count; f++) {
            if (strcmp(f->name, "count") != 0 || op->fixed_count) {
                continue;
            }
            assert_ok(env, gpuprim_scratch_release(gp));
            assert_ok(env, gpuprim_set_prepare_mode(gp, true));
            assert_ok(env, operation_run(op));

            /* Prepare mode is enough: it allocates and compiles whatever a real call would. */
            for (gpuprim_count *count = f->address; count->max > 0;) {
                count->max = count->max * 2 / 3;
                run_steadily(op);
            }
            assert_ok(env, gpuprim_set_prepare_mode(gp, false));
        }
        operation_end(op);
        test_release(env);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gpu_memory_runs_out),
        cmocka_unit_test(host_memory_runs_out),
        cmocka_unit_test(a_compile_fails),
        cmocka_unit_test(a_link_fails),
        cmocka_unit_test(prepare_mode_runs_nothing_and_leaves_nothing_to_do),
        cmocka_unit_test(preparing_for_many_items_covers_fewer),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
