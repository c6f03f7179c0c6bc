/* A context's creation and settings: limits, old and odd drivers, faults, scratch and timings. */
#include "harness.h"

#include "gpuprim/array.h"
#include "harness/pose.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <string.h>

/* ---- Creation ---- */

static void check_refused(gpuprim_context_desc desc, gpuprim_status status, const char *part) {
    uint32_t objects = strict_live_objects();
    gpuprim_message message = {""};
    desc.out_message = &message;
    gpuprim_context *gp = (gpuprim_context *)&message;
    assert_int_equal(gpuprim_create(&desc, &gp), status);
    assert_null(gp);
    if (!strstr(message.text, part)) {
        fail_msg("no \"%s\" in \"%s\"", part, message.text);
    }
    assert_int_equal(strict_live_objects(), objects);
}

static void bad_descriptors_are_refused(void **state) {
    const test_env *env = *state;
    const struct {
        gpuprim_limits limits;
        const char *message;
    } cases[] = {{{.block_size = 100}, "block_size is 100"},
                 {{.block_alignment = 48}, "block_alignment is 48"},
                 {{.block_alignment = 512}, "block_alignment is 512"},
                 {{.shared_size = 16383}, "shared_size is 16383"},
                 {{.group_count = 15}, "group_count is 15"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_context_desc desc = env->desc;
        desc.limits = cases[i].limits;
        check_refused(desc, GPUPRIM_ERROR_VALUE, cases[i].message);
    }
    check_refused((gpuprim_context_desc){0}, GPUPRIM_ERROR_MISSING, "get_proc_address");
    gpuprim_context *gp;
    assert_int_equal(gpuprim_create(NULL, &gp), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_create(&env->desc, NULL), GPUPRIM_ERROR_MISSING);
}

static gpuprim_proc no_driver(const char *name) {
    (void)name;
    return NULL;
}

static void old_gl_is_refused(void **state) {
    const char *versions[] = {"3.3.0", "4.1 Metal", "4.2.0", "OpenGL ES 3.1",
                              "OpenGL ES 3.0 (WebGL 2.0)"};
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        check_refused(pose_begin(*state, (pose){.version = versions[i]}), GPUPRIM_ERROR_UNSUPPORTED,
                      versions[i]);
    }
    check_refused((gpuprim_context_desc){.get_proc_address = no_driver}, GPUPRIM_ERROR_UNSUPPORTED,
                  "OpenGL");
}

static void too_small_a_device_is_refused_with_its_limit(void **state) {
#define LIMIT(name, value)                                                                         \
    { name, value, #name " is " #value }
    const struct {
        GLenum name;
        GLint value;
        const char *message;
    } cases[] = {LIMIT(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, 127),
                 LIMIT(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 127),
                 LIMIT(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, 4),
                 LIMIT(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, 7),
                 LIMIT(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, 16383)};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        check_refused(pose_begin(*state, (pose){.integers = {{cases[i].name, cases[i].value}}}),
                      GPUPRIM_ERROR_UNSUPPORTED, cases[i].message);
    }
}

static gpuprim_proc plain_wgl(const char *name) {
    bool old = strcmp(name, "glGetString") == 0 || strcmp(name, "glGetIntegerv") == 0;
    return old ? NULL : strict_get_proc_address(name);
}

static void a_loader_without_gl_1_1_is_told_the_remedy(void **state) {
    (void)state;
    check_refused((gpuprim_context_desc){.get_proc_address = plain_wgl}, GPUPRIM_ERROR_UNSUPPORTED,
                  "opengl32.dll");
}

static gpuprim_scan_desc scan_of_ones(test_env *env, uint32_t n) {
    uint32_t *ones = test_array(env, n, 4);
    for (uint32_t i = 0; i < n; i++) {
        ones[i] = 1;
    }
    gpuprim_view values = test_view(env, ones, n, 4);
    return (gpuprim_scan_desc){.values = values,
                               .type = GPUPRIM_U32,
                               .count.max = n,
                               .out_values = values,
                               .out_total = test_view(env, NULL, 1, 4)};
}

static void check_works(test_env *env, gpuprim_context *gp) {
    gpuprim_scan_desc scan = scan_of_ones(env, 50000);
    assert_ok(env, gpuprim_scan(gp, &scan));
    assert_int_equal(test_read_word(env, scan.out_total), 50000);
}

static gpuprim_info info_of(const gpuprim_context *gp) {
    gpuprim_info info;
    assert_int_equal(gpuprim_get_info(gp, &info), GPUPRIM_OK);
    return info;
}

static void a_driver_with_no_extension_takes_the_portable_path(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = pose_as(
        env, (pose){"Plain", .version = env->info.es ? "OpenGL ES 3.2" : "4.3.0", .lacks = "GL_"});
    if (env->info.es) {
        assert_error(env, GPUPRIM_ERROR_UNSUPPORTED, "EXT_disjoint_timer_query",
                     gpuprim_set_timing(gp, true));
    }
    assert_ok(env, gpuprim_set_timing(gp, !env->info.es));
    assert_false(info_of(gp).tuned);
    assert_int_equal(info_of(gp).subgroup_size, 0);
    check_works(env, gp);
}

static void a_driver_whose_subgroups_do_not_compile_takes_the_portable_path(void **state) {
    test_env *env = *state;
    for (strict_failure kind = STRICT_FAIL_COMPILE; kind <= STRICT_FAIL_LINK; kind++) {
        strict_inject(kind, 0);
        gpuprim_context *gp = test_context(env, &env->desc);
        assert_int_equal(strict_end_injection(), env->info.tuned);
        assert_false(info_of(gp).tuned);
        assert_string_equal(gpuprim_error_message(gp), "");
        check_works(env, gp);
    }
}

static void creation_survives_each_failed_allocation(void **state) {
    const test_env *env = *state;
    for (uint32_t step = 0; step < (env->info.tuned ? 2u : 1u); step++) {
        strict_inject(STRICT_FAIL_ALLOCATION, step);
        check_refused(env->desc, GPUPRIM_ERROR_MEMORY, "GPU memory");
    }
}

static void limits_can_be_lowered_but_not_raised(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    strict_current_rules()->group = (strict_group){0}; /* these contexts choose their own */
    desc.limits = (gpuprim_limits){0};
    gpuprim_limits device = info_of(test_context(env, &desc)).limits;
    desc.limits = (gpuprim_limits){SIZE_MAX, 1, UINT32_MAX, UINT32_MAX};
    gpuprim_limits raised = info_of(test_context(env, &desc)).limits;
    assert_memory_equal(&raised, &device, sizeof device);

    desc.limits = (gpuprim_limits){65536, 256, 16384, 16};
    gpuprim_context *gp = test_context(env, &desc);
    gpuprim_limits lowered = info_of(gp).limits;
    assert_memory_equal(&lowered, &desc.limits, sizeof lowered);
    gpuprim_scan_desc scan = scan_of_ones(env, 16385);
    assert_error(env, GPUPRIM_ERROR_LIMIT, "65540 bytes", gpuprim_scan(gp, &scan));
    scan.count.max--;
    assert_ok(env, gpuprim_scan(gp, &scan));
    assert_int_equal(test_read_word(env, scan.out_total), 16384);
}

static void null_contexts_and_outputs_are_refused(void **state) {
    test_env *env = *state;
    uint32_t word;
    const gpuprim_timing *timings;
    const gpuprim_status statuses[] = {
        gpuprim_get_info(NULL, &(gpuprim_info){0}),
        gpuprim_get_info(env->gp, NULL),
        gpuprim_set_prepare_mode(NULL, true),
        gpuprim_scratch_release(NULL),
        gpuprim_faults_read(NULL, &word),
        gpuprim_faults_read(env->gp, NULL),
        gpuprim_faults_poll(NULL, &word),
        gpuprim_faults_poll(env->gp, NULL),
        gpuprim_faults_clear(NULL),
        gpuprim_set_timing(NULL, true),
        gpuprim_timings_read(NULL, &timings, &word),
        gpuprim_timings_read(env->gp, NULL, &word),
        gpuprim_timings_poll(env->gp, &timings, NULL),
        gpuprim_buffer_download_collect(NULL, 1, &word),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        assert_int_equal(statuses[i], GPUPRIM_ERROR_MISSING);
    }
    assert_non_null(strstr(gpuprim_error_message(NULL), "null"));
    gpuprim_destroy(NULL);
}

static void every_status_and_fault_has_its_own_text(void **state) {
    (void)state;
#define CHECK_TEXT(status, text) assert_string_equal(gpuprim_status_text(status), text);
    GPUPRIM_STATUS_LIST(CHECK_TEXT)
    assert_non_null(gpuprim_status_text((gpuprim_status)1000));
    for (uint32_t a = 1; a <= GPUPRIM_FAULT_SUBGROUP_WIDTH; a *= 2) {
        for (uint32_t b = 2 * a; b <= 2 * GPUPRIM_FAULT_SUBGROUP_WIDTH; b *= 2) {
            assert_string_not_equal(gpuprim_fault_text(a), gpuprim_fault_text(b));
            assert_string_equal(gpuprim_fault_text(a | b), gpuprim_fault_text(a));
        }
    }
}

/* ---- Faults ---- */

static void clamp_a_count(test_env *env) {
    gpuprim_scan_desc scan = scan_of_ones(env, 10);
    scan.count = test_gpu_count(env, 11, 10);
    assert_ok(env, gpuprim_scan(env->gp, &scan));
    assert_int_equal(test_read_word(env, scan.out_total), 10);
}

static void faults_stay_until_cleared_and_in_their_own_context(void **state) {
    test_env *env = *state;
    clamp_a_count(env);
    check_works(env, test_context(env, &env->desc));
    check_works(env, env->gp);
    assert_ok(env, gpuprim_scratch_release(env->gp));
    for (int reading = 0; reading < 2; reading++) {
        uint32_t faults = 0;
        assert_ok(env, gpuprim_faults_read(env->gp, &faults));
        assert_int_equal(faults, GPUPRIM_FAULT_COUNT_CLAMPED);
    }
    assert_ok(env, gpuprim_faults_clear(env->gp));
    assert_int_equal(test_take_faults(env), 0);
}

static uint32_t poll_next_frame(test_env *env) {
    glFinish();
    uint32_t faults = GPUPRIM_NONE;
    assert_ok(env, gpuprim_faults_poll(env->gp, &faults));
    return faults;
}

static void polling_never_waits_and_a_clear_drops_what_is_in_flight(void **state) {
    test_env *env = *state;
    assert_int_equal(poll_next_frame(env), 0);
    clamp_a_count(env);
    test_steady_state(env, true);
    poll_next_frame(env);
    assert_int_equal(poll_next_frame(env), GPUPRIM_FAULT_COUNT_CLAMPED);
    assert_ok(env, gpuprim_faults_clear(env->gp));
    assert_int_equal(poll_next_frame(env), 0);
    assert_int_equal(poll_next_frame(env), 0);
}

/* ---- Scratch and timings ---- */

static void scratch_is_reported_and_released(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    assert_int_equal(info_of(gp).scratch_size, 0);
    gpuprim_scan_desc scan = scan_of_ones(env, 200000);
    assert_ok(env, gpuprim_scan(gp, &scan));
    assert_in_range(info_of(gp).scratch_size, 1, 200000 * 4 / 100 + 4096);
    uint32_t programs = info_of(gp).program_count;
    assert_ok(env, gpuprim_scratch_release(gp));
    assert_int_equal(info_of(gp).scratch_size, 0);
    assert_int_equal(info_of(gp).program_count, programs);
    check_works(env, gp);
}

static uint32_t runs_timed(test_env *env, bool wait) {
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0, runs = 0;
    assert_ok(env, (wait ? gpuprim_timings_read : gpuprim_timings_poll)(env->gp, &timings, &count));
    for (uint32_t i = 0; i < count; i++) {
        assert_true(timings[i].milliseconds > 0 || env->software);
        assert_true(timings[i].milliseconds >= 0 && timings[i].milliseconds < 60000);
        assert_true(i == 0 || strcmp(timings[i].name, timings[0].name) != 0);
        runs += timings[i].runs;
    }
    return runs;
}

static void check_timings(test_env *env) {
    gpuprim_scan_desc scan = scan_of_ones(env, 50000);
    assert_ok(env, gpuprim_scan(env->gp, &scan));
    assert_int_equal(runs_timed(env, true), 0);

    assert_ok(env, gpuprim_set_timing(env->gp, true));
    uint64_t start = strict_dispatch_count();
    for (int call = 0; call < 30; call++) {
        assert_ok(env, gpuprim_scan(env->gp, &scan));
    }
    uint32_t polled = runs_timed(env, false);
    uint64_t passes = strict_dispatch_count() - start;
    assert_int_equal(polled + runs_timed(env, true), passes);
    assert_int_equal(runs_timed(env, true), 0);

    test_steady_state(env, true);
    assert_ok(env, gpuprim_scan(env->gp, &scan));
    glFinish();
    assert_int_equal(runs_timed(env, false), passes / 30);
    test_steady_state(env, false);
}

/* llvmpipe is timed in a way of its own, so it also runs under another name. */
static void each_pass_is_timed_once(void **state) {
    check_timings(*state);
    test_env renamed = *(test_env *)*state;
    renamed.desc = pose_begin(*state, (pose){.vendor = "Plain"});
    renamed.gp = test_context(&renamed, &renamed.desc);
    check_timings(&renamed);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_descriptors_are_refused),
        cmocka_unit_test(old_gl_is_refused),
        cmocka_unit_test(too_small_a_device_is_refused_with_its_limit),
        cmocka_unit_test(a_loader_without_gl_1_1_is_told_the_remedy),
        cmocka_unit_test(a_driver_with_no_extension_takes_the_portable_path),
        cmocka_unit_test(a_driver_whose_subgroups_do_not_compile_takes_the_portable_path),
        cmocka_unit_test(creation_survives_each_failed_allocation),
        cmocka_unit_test(limits_can_be_lowered_but_not_raised),
        cmocka_unit_test(null_contexts_and_outputs_are_refused),
        cmocka_unit_test(every_status_and_fault_has_its_own_text),
        cmocka_unit_test(faults_stay_until_cleared_and_in_their_own_context),
        cmocka_unit_test(polling_never_waits_and_a_clear_drops_what_is_in_flight),
        cmocka_unit_test(scratch_is_reported_and_released),
        cmocka_unit_test(each_pass_is_timed_once),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
