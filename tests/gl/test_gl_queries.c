/* What the library asks of GL, through a table that counts questions or changes their answers. */
#include "harness.h"

#include "gpuprim/gpuprim.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <string.h>

#define STRICT(type, name) ((type)strict_get_proc_address(name))

/* ---- Counting ---- */

static struct questions { uint32_t about_state, about_buffers; } asked;

static void GLAD_API_PTR count_integer(GLenum name, GLint *value) {
    /* These two decide whether and how a call can run, and are not restored. */
    asked.about_state += name != GL_TRANSFORM_FEEDBACK_ACTIVE && name != GL_DEBUG_GROUP_STACK_DEPTH;
    glGetIntegerv(name, value);
}

static void GLAD_API_PTR count_indexed_integer(GLenum name, GLuint index, GLint *value) {
    asked.about_state++;
    glGetIntegeri_v(name, index, value);
}

static GLboolean GLAD_API_PTR count_is_buffer(GLuint buffer) {
    asked.about_buffers++;
    return glIsBuffer(buffer);
}

static gpuprim_proc counting_table(const char *name) {
    return strcmp(name, "glGetIntegerv") == 0     ? (gpuprim_proc)count_integer
           : strcmp(name, "glGetIntegeri_v") == 0 ? (gpuprim_proc)count_indexed_integer
           : strcmp(name, "glIsBuffer") == 0      ? (gpuprim_proc)count_is_buffer
                                                  : strict_get_proc_address(name);
}

static gpuprim_context *counted_context(test_env *env, bool skips_restore) {
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = counting_table;
    desc.skip_state_restore = skips_restore;
    desc.test_junk_scratch = false;
    return test_context(env, &desc);
}

/* Keys, values and their count share one buffer. */
static void a_call_asks_about_a_buffer_once_and_about_no_state_that_it_leaves(void **state) {
    test_env *env = *state;
    for (int skips = 0; skips < 2; skips++) {
        gpuprim_context *gp = counted_context(env, skips);
        const gpuprim_view words = test_view(env, (uint32_t[]){9, 0, 4, 1, 7, 2, 3}, 7, 4);
        const gpuprim_sort_desc sort = {.keys = {words.buffer, words.offset, 8},
                                        .key_type = GPUPRIM_U32,
                                        .values = {words.buffer, words.offset + 4, 8},
                                        .count = {3, words.buffer, words.offset + 24}};
        assert_ok(env, gpuprim_sort(gp, &sort));
        asked = (struct questions){0};
        assert_ok(env, gpuprim_sort(gp, &sort));
        assert_int_equal(asked.about_buffers, 1);
        assert_int_equal(asked.about_state == 0, skips);
        assert_view_equal(env, words, (uint32_t[]){4, 1, 7, 2, 9, 0, 3}, 7, 4);
    }
    glUseProgram(0);
}

/* ---- Timestamps of 36 bits, each a millisecond after the last ---- */

static uint64_t now;

static uint64_t next_stamp(void) {
    now += 1000000;
    return now % (UINT64_C(1) << 36);
}

static void GLAD_API_PTR short_counter(GLenum target, GLenum name, GLint *value) {
    (void)target;
    assert_int_equal(name, GL_QUERY_COUNTER_BITS);
    *value = 36;
}

static void GLAD_API_PTR wrapping_clock(GLenum name, GLint64 *value) {
    glGetInteger64v(name, value);
    *value = name == GL_TIMESTAMP ? (GLint64)next_stamp() : *value;
}

static void GLAD_API_PTR wrapping_result(GLuint query, GLenum name, GLuint64 *value) {
    STRICT(PFNGLGETQUERYOBJECTUI64VPROC, "glGetQueryObjectui64v")(query, name, value);
    *value = next_stamp();
}

static gpuprim_proc wrapping_table(const char *name) {
    return strstr(name, "glGetQueryiv")            ? (gpuprim_proc)short_counter
           : strcmp(name, "glGetInteger64v") == 0  ? (gpuprim_proc)wrapping_clock
           : strstr(name, "glGetQueryObjectui64v") ? (gpuprim_proc)wrapping_result
                                                   : strict_get_proc_address(name);
}

static void a_pass_is_timed_across_a_wrap_of_the_timestamps(void **state) {
    test_env *env = *state;
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = wrapping_table;
    gpuprim_context *gp = test_context(env, &desc);
    assert_ok(env, gpuprim_set_timing(gp, true));
    now = (UINT64_C(1) << 36) - 1500000;
    const gpuprim_fill_desc fill = {.count.max = 1, .out_values = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_fill(gp, &fill));
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0;
    assert_ok(env, gpuprim_timings_read(gp, &timings, &count));
    assert_int_equal(count, 1);
    assert_float_equal(timings->milliseconds, 1, 1e-6);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_asks_about_a_buffer_once_and_about_no_state_that_it_leaves),
        cmocka_unit_test(a_pass_is_timed_across_a_wrap_of_the_timestamps),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
