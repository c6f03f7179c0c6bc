/* Runs a program's tests on each path, and checks what each test leaves behind. */
#include "harness.h"

#include "allocate.h"
#include "exit_status.h"
#include "gpuprim/headless.h"
#include "resources.h"
#include "selection.h"
#include "strict.h"

#include <glad/gl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CONTEXTS = 256,
    DECOY_SIZE = 4096
};

static test_env env_of_path;
static gpuprim_context *contexts[MAX_CONTEXTS]; /* the current test's own */
static size_t context_count;
static size_t finished_count; /* tests that ran to their end, with no skip or failure */

static unsigned long number_from_environment(const char *name, unsigned long otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoul(text, NULL, 0) : otherwise;
}

static strict_rules rules_for(gpuprim_limits limits) {
    return (strict_rules){.limits = limits,
                          .group = host_gl_wants_small() ? STRICT_SMALL_GROUP : (strict_group){0}};
}

/* ---- What tests call ---- */

static void check_strict(const char *file, int line) {
    const char *violation = strict_checkpoint();
    if (violation) {
        print_error("strict mode: %s\n", violation);
        _fail(file, line);
    }
}

/* The library cannot clear its message, but the text is a writable array in the context. */
void test_forget_messages(test_env *env) {
    *(char *)gpuprim_error_message(env->gp) = '\0';
    for (size_t i = 0; i < context_count; i++) {
        *(char *)gpuprim_error_message(contexts[i]) = '\0';
    }
}

void test_check_status(test_env *env, gpuprim_status got, gpuprim_status expected,
                       const char *message_part, const char *file, int line) {
    /* The call may have been on any of the test's contexts; the others' messages are empty. */
    bool found = strstr(gpuprim_error_message(env->gp), message_part) != NULL;
    for (size_t i = 0; i < context_count && !found; i++) {
        found = strstr(gpuprim_error_message(contexts[i]), message_part) != NULL;
    }
    if (got != expected || !found) {
        print_error("expected \"%s\" with \"%s\" in the message, got \"%s\"\n",
                    gpuprim_status_text(expected), message_part, gpuprim_status_text(got));
        print_error("last message: %s\n", gpuprim_error_message(env->gp));
        for (size_t i = 0; i < context_count; i++) {
            print_error("of test context %zu: %s\n", i, gpuprim_error_message(contexts[i]));
        }
        _fail(file, line);
    }
    check_strict(file, line);
}

/* The recorder cannot tell contexts apart, so it holds them all to the loosest one's limits. */
static void allow_for(const gpuprim_context *gp, const gpuprim_context_desc *desc) {
    strict_rules *rules = strict_current_rules();
    gpuprim_info info;
    gpuprim_get_info(gp, &info);
    if (info.limits.block_size > rules->limits.block_size) {
        rules->limits.block_size = info.limits.block_size;
    }
    if (info.limits.block_alignment < rules->limits.block_alignment) {
        rules->limits.block_alignment = info.limits.block_alignment;
    }
    if (info.limits.group_count > rules->limits.group_count) {
        rules->limits.group_count = info.limits.group_count;
    }
    rules->may_change_state |= desc->skip_state_restore;
}

gpuprim_context *test_context(test_env *env, const gpuprim_context_desc *desc) {
    (void)env;
    assert_true(context_count < MAX_CONTEXTS);
    gpuprim_message message;
    gpuprim_context_desc with_message = *desc;
    with_message.out_message = &message;
    gpuprim_context *gp = NULL;
    if (gpuprim_create(&with_message, &gp) != GPUPRIM_OK) {
        fail_msg("%s", message.text);
    }
    contexts[context_count++] = gp;
    allow_for(gp, desc);
    return gp;
}

static uint32_t take_faults(gpuprim_context *gp) {
    strict_rules *rules = strict_current_rules();
    bool steady = rules->steady;
    rules->steady = false;
    uint32_t faults = 0;
    if (gpuprim_faults_read(gp, &faults) != GPUPRIM_OK ||
        (faults != 0 && gpuprim_faults_clear(gp) != GPUPRIM_OK)) {
        fail_msg("%s", gpuprim_error_message(gp));
    }
    rules->steady = steady;
    return faults;
}

uint32_t test_take_faults(test_env *env) {
    return take_faults(env->gp);
}

const char *test_data_path(test_env *env, const char *file) {
    const char *folder = getenv("GPUPRIM_DATA");
    if (!folder || !*folder) {
        skip_because("GPUPRIM_DATA does not name a folder with %s", file);
        return NULL;
    }
    size_t size = strlen(folder) + strlen(file) + 2;
    char *path = test_array(env, size, 1);
    snprintf(path, size, "%s/%s", folder, file);
    return path;
}

void test_steady_state(test_env *env, bool on) {
    (void)env;
    strict_current_rules()->steady = on;
    check_strict(__FILE__, __LINE__);
}

/* ---- Around each test ---- */

/* Binds a buffer everywhere. Otherwise a library that left a binding at 0 would seem to have
 * restored it. */
static void bind_decoy(test_env *env) {
    GLuint decoy = test_view_at(env, NULL, 0, 4, DECOY_SIZE, 0).buffer;
    for (GLuint i = 0; i < 8; i++) {
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, i, decoy, 256 * (GLintptr)i, 256);
    }
    const GLenum targets[] = {GL_SHADER_STORAGE_BUFFER, GL_UNIFORM_BUFFER, GL_COPY_READ_BUFFER,
                              GL_COPY_WRITE_BUFFER, GL_DISPATCH_INDIRECT_BUFFER};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        glBindBuffer(targets[i], decoy);
    }
}

void test_release(test_env *env) {
    const char *damage = resources_find_damage();
    if (damage) {
        fail_msg("%s", damage);
    }
    check_strict(__FILE__, __LINE__);
    resources_free();
    bind_decoy(env);
}

static void check_no_faults(gpuprim_context *gp) {
    uint32_t faults = take_faults(gp);
    if (faults != 0) {
        fail_msg("unclaimed faults 0x%X: %s", faults, gpuprim_fault_text(faults));
    }
}

static void run_checked(void **state) {
    const struct CMUnitTest *test = *state;
    test_env *env = &env_of_path;
    env->rng.state = number_from_environment("GPUPRIM_TEST_SEED", 0);
    for (const char *c = test->name; *c; c++) {
        env->rng.state = rng_u64(&env->rng) + (unsigned char)*c;
    }
    env->parameter = test->initial_state;
    bind_decoy(env);

    void *test_state = env;
    test->test_func(&test_state);

    test_release(env);
    check_no_faults(env->gp);
    for (size_t i = 0; i < context_count; i++) {
        check_no_faults(contexts[i]);
    }
    check_strict(__FILE__, __LINE__);
    finished_count++;
}

static void run_unchecked(void **state) {
    const struct CMUnitTest *test = *state;
    test->test_func(&(void *){test->initial_state});
    finished_count++;
}

/* This runs after a test that failed or skipped too, so that the next one starts clean. */
static int clean_up(void **state) {
    (void)state;
    test_env *env = &env_of_path;
    strict_end_injection();
    strict_current_rules()->steady = false;
    while (context_count > 0) {
        gpuprim_destroy(contexts[--context_count]);
    }
    gpuprim_set_prepare_mode(env->gp, false);
    gpuprim_set_timing(env->gp, false);
    gpuprim_faults_clear(env->gp);
    strict_checkpoint();
    resources_free();
    *strict_current_rules() = rules_for(env->info.limits);
    return 0;
}

/* ---- Paths ---- */

static bool cuts_loops(const test_env *env) {
    const char *mesa = strstr(env->info.gl_version, "Mesa ");
    return env->software && mesa && strtoul(mesa + strlen("Mesa "), NULL, 10) < 25;
}

/* A run that is meant for some driver or subgroup width must not pass on another. */
static bool is_expected_driver(const test_env *env) {
    const char *renderer = getenv("GPUPRIM_TEST_EXPECT_RENDERER");
    unsigned long lanes = number_from_environment("GPUPRIM_TEST_EXPECT_LANES", 0);
    bool khr = GLAD_GL_KHR_shader_subgroup != 0;
    if (env->info.es != host_gl_wants_es()) {
        print_error("expected %s\n", env->info.es ? "desktop OpenGL" : "OpenGL ES");
    } else if (renderer && !strstr((const char *)glGetString(GL_RENDERER), renderer)) {
        print_error("expected a renderer with \"%s\" in its name\n", renderer);
    } else if (lanes != 0 && !env->desc.portable && env->info.subgroup_size != lanes) {
        print_error("expected the tuned path with %lu lanes, not %u\n", lanes,
                    env->info.subgroup_size);
    } else if (number_from_environment("GPUPRIM_TEST_EXPECT_KHR", khr) != khr) {
        print_error("expected a driver %s KHR_shader_subgroup\n", khr ? "without" : "with");
    } else {
        return true;
    }
    return false;
}

/* Runs each test inside `runner`, and returns the number of failures. */
static int run_group(const char *name, const selection *s, CMUnitTestFunction runner,
                     CMFixtureFunction teardown) {
    struct CMUnitTest *group = allocate(s->count, sizeof *group);
    for (size_t i = 0; i < s->count; i++) {
        group[i] = (struct CMUnitTest){.name = s->tests[i].name,
                                       .test_func = runner,
                                       .teardown_func = teardown,
                                       .initial_state = &s->tests[i]};
    }
    const int failures = _cmocka_run_group_tests(name, group, s->count, NULL, NULL);
    free(group);
    return failures;
}

/* Returns the number of failures. */
static int run_path(bool portable, const selection *s) {
    bool strict = number_from_environment("GPUPRIM_TEST_STRICT", 1) != 0;
    unsigned long effort = number_from_environment("GPUPRIM_TEST_EFFORT", 1);
    test_env *env = &env_of_path;
    *env = (test_env){.desc = {.get_proc_address = strict_get_proc_address,
                               .portable = portable,
                               .limits = strict ? STRICT_LIMITS : (gpuprim_limits){0},
                               .test_junk_scratch = strict},
                      .effort = effort > 0 ? (uint32_t)effort : 1};
    env->desc.limits.shared_size = host_gl_limits().shared_size;
    *strict_current_rules() = rules_for(STRICT_LIMITS);

    gpuprim_message message;
    gpuprim_context_desc desc = env->desc;
    desc.out_message = &message;
    if (gpuprim_create(&desc, &env->gp) != GPUPRIM_OK) {
        print_error("%s\n", message.text);
        return 1;
    }
    gpuprim_get_info(env->gp, &env->info);
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    env->llvmpipe = strstr(renderer, "llvmpipe") != NULL;
    env->software = env->llvmpipe || strstr(renderer, "SwiftShader");
    env->loop_limit = cuts_loops(env);
    strict_current_rules()->limits = env->info.limits;

    const char *path = env->info.tuned ? "tuned" : "portable";
    print_message("%s path, %s limits%s, on %s, %s\n", path, strict ? "least" : "full",
                  host_gl_wants_small() ? ", small groups" : "", env->info.renderer,
                  env->info.gl_version);
    int failures = 0;
    if (!is_expected_driver(env)) {
        failures = 1;
    } else if (s->tuned && !portable && !env->info.tuned) {
        print_message("skipped: this driver has no tuned path\n");
    } else {
        failures = run_group(path, s, run_checked, clean_up);
    }

    gpuprim_destroy(env->gp);
    const char *violation = strict_checkpoint();
    if (failures == 0 && (violation || strict_live_objects() != 0)) {
        print_error("strict mode, after gpuprim_destroy: %u GL objects leaked; %s\n",
                    strict_live_objects(), violation ? violation : "no other violation");
        failures++;
    }
    return failures;
}

static int run_paths(const selection *s, bool once) {
    gpuprim_message message;
    gpuprim_headless *headless = NULL;
    const gpuprim_headless_desc desc = {
        .debug = true, .out_message = &message, .es = host_gl_wants_es()};
    if (gpuprim_headless_create(&desc, &headless) != GPUPRIM_OK) {
        print_error("%s\n", message.text);
        return 1;
    }
    host_gl_load(gpuprim_headless_get_proc_address, desc.es);
    strict_start();

    int failures = 0;
    if (s->tuned || !s->portable) {
        failures += run_path(false, s);
    }
    bool same_again = !env_of_path.info.tuned || (once && env_of_path.software);
    if (s->portable || (!s->tuned && !same_again)) {
        failures += run_path(true, s);
    }
    gpuprim_headless_destroy(headless);
    return failures;
}

/* ---- Programs ---- */

typedef enum program_kind {
    ON_EACH_PATH,
    ONCE,
    WITHOUT_CONTEXT
} program_kind;

static int run_program(selection s, program_kind kind) {
    int status = EXIT_USAGE;
    if (s.count > 0) {
        const int failures = kind == WITHOUT_CONTEXT ? run_group("tests", &s, run_unchecked, NULL)
                                                     : run_paths(&s, kind == ONCE);
        status = failures != 0 ? EXIT_FAILURE : finished_count == 0 ? EXIT_SKIPPED : EXIT_SUCCESS;
    }
    free(s.tests);
    return status;
}

int test_main(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    return run_program(select_tests(argc, argv, tests, count), ON_EACH_PATH);
}

int test_main_once(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    return run_program(select_tests(argc, argv, tests, count), ONCE);
}

int test_main_without_context(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    return run_program(select_tests(argc, argv, tests, count), WITHOUT_CONTEXT);
}
