/* Runs a program's tests on each path, and checks what each test leaves behind. */
#include "harness.h"

#include "gpuprim/headless.h"
#include "resources.h"
#include "strict.h"

#include <glad/gl.h>

#include <fnmatch.h>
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

static unsigned long number_from_environment(const char *name, unsigned long otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoul(text, NULL, 0) : otherwise;
}

/* ---- What tests call ---- */

static void check_strict(const char *file, int line) {
    const char *violation = strict_checkpoint();
    if (violation) {
        print_error("strict mode: %s\n", violation);
        _fail(file, line);
    }
}

/* The text is an array in the context, and no function of the library empties it. */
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
        print_message("skipped: GPUPRIM_DATA does not name a folder with %s\n", file);
        skip();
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

/* With nothing bound, setting a binding to 0 would pass for restoring it. */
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
}

/* Also after a test that failed or skipped, so that the next starts clean. */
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
    *strict_current_rules() = (strict_rules){.limits = env->info.limits};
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

/* The number of failures. */
static int run_path(bool portable, const struct CMUnitTest *tests, size_t count) {
    bool strict = number_from_environment("GPUPRIM_TEST_STRICT", 1) != 0;
    unsigned long effort = number_from_environment("GPUPRIM_TEST_EFFORT", 1);
    test_env *env = &env_of_path;
    *env = (test_env){.desc = {.get_proc_address = strict_get_proc_address,
                               .portable = portable,
                               .limits = strict ? STRICT_LIMITS : (gpuprim_limits){0},
                               .test_junk_scratch = strict},
                      .effort = effort > 0 ? (uint32_t)effort : 1};
    *strict_current_rules() = (strict_rules){.limits = STRICT_LIMITS};

    gpuprim_message message;
    gpuprim_context_desc desc = env->desc;
    desc.out_message = &message;
    if (gpuprim_create(&desc, &env->gp) != GPUPRIM_OK) {
        print_error("%s\n", message.text);
        return 1;
    }
    gpuprim_get_info(env->gp, &env->info);
    env->software = strstr((const char *)glGetString(GL_RENDERER), "llvmpipe") != NULL;
    env->loop_limit = cuts_loops(env);
    strict_current_rules()->limits = env->info.limits;

    const char *path = env->info.tuned ? "tuned" : "portable";
    print_message("%s path, %s limits, on %s, %s\n", path, strict ? "least" : "full",
                  env->info.renderer, env->info.gl_version);
    int failures =
        !is_expected_driver(env) ? 1 : _cmocka_run_group_tests(path, tests, count, NULL, NULL);

    gpuprim_destroy(env->gp);
    const char *violation = strict_checkpoint();
    if (failures == 0 && (violation || strict_live_objects() != 0)) {
        print_error("strict mode, after gpuprim_destroy: %u GL objects leaked; %s\n",
                    strict_live_objects(), violation ? violation : "no other violation");
        failures++;
    }
    return failures;
}

static bool has_argument(int argc, char **argv, const char *word) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], word) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_selected(int argc, char **argv, const char *name) {
    bool any_pattern = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "tuned") != 0 && strcmp(argv[i], "portable") != 0) {
            any_pattern = true;
            if (strstr(name, argv[i]) || fnmatch(argv[i], name, 0) == 0) {
                return true;
            }
        }
    }
    return !any_pattern;
}

static int run_paths(int argc, char **argv, const struct CMUnitTest *tests, size_t count,
                     bool once) {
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

    bool tuned = has_argument(argc, argv, "tuned");
    bool portable = has_argument(argc, argv, "portable");
    int failures = 0;
    if (tuned || !portable) {
        failures += run_path(false, tests, count);
    }
    bool same_again = !env_of_path.info.tuned || (once && env_of_path.software);
    if (portable || (!tuned && !same_again)) {
        failures += run_path(true, tests, count);
    }
    gpuprim_headless_destroy(headless);
    return failures;
}

static int run_selected(int argc, char **argv, const struct CMUnitTest *tests, size_t count,
                        bool once) {
    struct CMUnitTest *selected = calloc(count, sizeof *selected);
    size_t selected_count = 0;
    for (size_t i = 0; selected && i < count; i++) {
        if (is_selected(argc, argv, tests[i].name)) {
            selected[selected_count++] = (struct CMUnitTest){.name = tests[i].name,
                                                             .test_func = run_checked,
                                                             .teardown_func = clean_up,
                                                             .initial_state = (void *)&tests[i]};
        }
    }
    int failures = 1;
    if (selected_count == 0) {
        print_error("no test has such a name\n");
    } else {
        failures = run_paths(argc, argv, selected, selected_count, once);
    }
    free(selected);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int test_main(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    return run_selected(argc, argv, tests, count, false);
}

int test_main_once(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    return run_selected(argc, argv, tests, count, true);
}
