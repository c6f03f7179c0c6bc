/* The interface for writing GPU test programs. A program looks like this:
 *
 *     static void sorts_three_keys(void **state) {
 *         test_env *env = *state;
 *         gpuprim_view keys = test_view(env, (uint32_t[]){3, 1, 2}, 3, 4);
 *         assert_ok(env, gpuprim_sort(env->gp, &(gpuprim_sort_desc){...}));
 *         assert_view_equal(env, keys, (uint32_t[]){1, 2, 3}, 3, 4);
 *     }
 *
 *     int main(int argc, char **argv) {
 *         const struct CMUnitTest tests[] = {cmocka_unit_test(sorts_three_keys)};
 *         return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
 *     }
 *
 * After each test the harness frees what the test took from it, and fails the test if a guard byte
 * changed, a fault was left unclaimed, or strict mode saw a violation. A GL object that the
 * library still holds after the last test fails the program. Tests may call GL through <glad/gl.h>.
 */
#ifndef GPUPRIM_TESTS_HARNESS_H
#define GPUPRIM_TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gpuprim/core.h"
#include "host_gl.h"
#include "random.h"

typedef struct test_env {
    gpuprim_context *gp;       /* lives through all tests of one path */
    gpuprim_context_desc desc; /* gp's descriptor; change a copy to make another context */
    gpuprim_info info;
    bool software;   /* llvmpipe or SwiftShader */
    bool llvmpipe;   /* so the library has its smallest thresholds, as in src/core/tuning.h */
    bool loop_limit; /* a Mesa that cuts long loops short */
    uint32_t effort; /* 1, or GPUPRIM_TEST_EFFORT: property tests multiply their rounds by it */
    rng rng;         /* seeded anew for each test, from its name and GPUPRIM_TEST_SEED */
    const void *parameter; /* the test's initial_state, for one function that is several tests */
} test_env;

/* Runs the tests on the tuned path, then on the portable one. Tests have no fixtures. Arguments:
 *
 *     tuned, portable   only that path. `tuned` runs nothing on a driver that has no such path
 *     WORD              only the tests that have it in their name, or that match it as a glob
 *     -WORD             not those tests
 *
 * Returns main's exit status, which is EXIT_SKIPPED if every test was skipped. */
int test_main(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

/* The same, for tests of code that does not depend on the path. They run once on llvmpipe. On a GPU
 * they run on both paths, since the tuning and the scan of a work group can differ there. */
int test_main_once(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

/* The same, for tests that make their own GL contexts. They get no test_env, and run once. */
int test_main_without_context(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

/* Ends the test as skipped, with a reason as for printf. The test must be listed under MAY_SKIP in
 * tests/Needs.cmake, which gives it a ctest entry of its own. */
#define skip_because(...)                                                                          \
    do {                                                                                           \
        print_message("skipped: " __VA_ARGS__);                                                    \
        print_message("\n");                                                                       \
        skip();                                                                                    \
    } while (0)

/* Another context on the same GL context, destroyed after the test. */
gpuprim_context *test_context(test_env *env, const gpuprim_context_desc *desc);

/* Zeroed host memory, freed after the test. */
void *test_array(test_env *env, size_t items, size_t item_size);

/* Every byte of a test buffer that is not an item, and every item given no data, starts as this. */
#define TEST_GUARD 0xA5A5A5A5u

/* A packed, 256-aligned view with guard bytes around it. `data` may be null. */
gpuprim_view test_view(test_env *env, const void *data, size_t items, size_t item_size);

/* The same at exactly this offset and stride; the gaps between items are guarded too. */
gpuprim_view test_view_at(test_env *env, const void *data, size_t items, size_t item_size,
                          size_t offset, size_t stride);

/* A count whose value is on the GPU. */
gpuprim_count test_gpu_count(test_env *env, uint32_t value, uint32_t max);

/* The items, packed, in memory that is freed after the test. */
void *test_read(test_env *env, gpuprim_view view, size_t items, size_t item_size);
uint32_t test_read_word(test_env *env, gpuprim_view view);

/* A copy of `env` whose context has the device's whole block size and restores no state. */
test_env test_roomy_env(test_env *env);

/* Reads the named storage block as the last pass of a test_roomy_env context left it bound. */
const uint32_t *test_read_last_bound(test_env *env, const char *block, size_t count);

/* Fails the test, with the driver's log, if the shader does not compile. */
void test_attach_shader(uint32_t program, uint32_t stage, const char *const *sources, size_t count);

/* A program, for the test to delete, whose first three vertices cover the viewport. */
uint32_t test_fullscreen_program(const char *const *fragment_sources, size_t count);

/* Draws a square of side * side pixels with such a program, and gives the uvec4 of each. */
void *test_draw_words(test_env *env, const char *const *fragment_sources, size_t count,
                      uint32_t side);

/* An unfiltered texture at unit 0, for the test to delete. A texel is four floats, or four bytes.
 */
uint32_t test_bind_texture(uint32_t width, uint32_t height, bool of_floats, const void *texels);

/* Reads the fault mask and clears it. */
uint32_t test_take_faults(test_env *env);

/* Frees the views and memory taken so far, after checking the guards: for long loops. */
void test_release(test_env *env);

/* The path of a file under GPUPRIM_DATA. Skips the test, saying why, if the variable is unset. */
const char *test_data_path(test_env *env, const char *file);

/* While on, strict mode fails the test on any allocation, compile or wait by the library. */
void test_steady_state(test_env *env, bool on);

/* Empties the message of each context, so that the next one seen is new. */
void test_forget_messages(test_env *env);

void test_check_status(test_env *env, gpuprim_status got, gpuprim_status expected,
                       const char *message_part, const char *file, int line);
void test_check_view(test_env *env, gpuprim_view view, const void *expected, size_t items,
                     size_t item_size, const char *file, int line);

#define assert_ok(env, ...) test_check_status(env, __VA_ARGS__, GPUPRIM_OK, "", __FILE__, __LINE__)

/* assert_error(env, status, "part of the message", call) wants the message from that very call. */
#define assert_error(env, status, message_part, ...)                                               \
    (test_forget_messages(env),                                                                    \
     test_check_status(env, __VA_ARGS__, status, message_part, __FILE__, __LINE__))

/* assert_view_equal(env, view, expected, items, item_size) names the first item that differs. */
#define assert_view_equal(env, ...) test_check_view(env, __VA_ARGS__, __FILE__, __LINE__)

#endif
