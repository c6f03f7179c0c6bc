/* gpuprim::headless, and what gpuprim_create says when no context is current. */
#include "harness.h"

#include "gpuprim/headless.h"

#include <glad/gl.h>

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static gpuprim_headless *create(const gpuprim_headless_desc *desc) {
    gpuprim_headless *headless = NULL;
    assert_int_equal(gpuprim_headless_create(desc, &headless), GPUPRIM_OK);
    assert_true(gladLoadGL(gpuprim_headless_get_proc_address) >= GLAD_MAKE_VERSION(4, 3));
    return headless;
}

static GLint gl_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static void hardware_comes_first_and_is_the_default(void **state) {
    (void)state;
    unsetenv("GPUPRIM_DEVICE");
    gpuprim_headless *headless = create(NULL);
    gpuprim_headless_device devices[32];
    uint32_t total = 0, total_alone = 0;
    assert_int_equal(gpuprim_headless_list_devices(32, devices, &total), GPUPRIM_OK);
    assert_int_equal(gpuprim_headless_list_devices(0, NULL, &total_alone), GPUPRIM_OK);
    assert_in_range(total, 1, 32);
    assert_int_equal(total_alone, total);
    for (uint32_t i = 1; i < total; i++) {
        assert_true(devices[i].software || !devices[i - 1].software);
    }
    /* This also shows that listing left the context current. */
    assert_string_equal((const char *)glGetString(GL_RENDERER), devices[0].name);
    assert_int_equal(devices[0].software, strstr(devices[0].name, "llvmpipe") != NULL);
    gpuprim_headless_destroy(headless);
}

static void a_device_is_chosen_by_index_or_name(void **state) {
    (void)state;
    gpuprim_headless_device device;
    uint32_t total = 0;
    assert_int_equal(gpuprim_headless_list_devices(1, &device, &total), GPUPRIM_OK);
    char part[8] = "";
    for (size_t i = 0; i + 1 < sizeof part; i++) {
        part[i] = (char)toupper((unsigned char)device.name[i + 1]);
    }
    setenv("GPUPRIM_DEVICE", "the descriptor comes first", 1);
    const char *choices[] = {"0", part};
    for (size_t i = 0; i < 2; i++) {
        gpuprim_headless *headless = create(&(gpuprim_headless_desc){.device = choices[i]});
        assert_string_equal((const char *)glGetString(GL_RENDERER), device.name);
        gpuprim_headless_destroy(headless);
    }

    const char *absent[] = {"31", "no such device"};
    for (size_t i = 0; i < 2; i++) {
        setenv("GPUPRIM_DEVICE", absent[i], 1);
        gpuprim_message message;
        gpuprim_headless *headless = (gpuprim_headless *)&message;
        assert_int_equal(
            gpuprim_headless_create(&(gpuprim_headless_desc){.out_message = &message}, &headless),
            GPUPRIM_ERROR_VALUE);
        assert_null(headless);
        assert_non_null(strstr(message.text, absent[i]));
        assert_non_null(strstr(message.text, device.name));
    }
    unsetenv("GPUPRIM_DEVICE");
}

static void the_debug_flag_reaches_gl(void **state) {
    (void)state;
    for (int debug = 0; debug < 2; debug++) {
        gpuprim_headless *headless = create(&(gpuprim_headless_desc){.debug = debug});
        assert_int_equal((gl_integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_DEBUG_BIT) != 0, debug);
        gpuprim_headless_destroy(headless);
    }
}

/* Mesa can be built without OpenGL ES, as conda-forge's is. */
static bool the_current_driver_has_es(void) {
    const int32_t client_apis = 0x308D;
    void *display = EGL(void *, GetCurrentDisplay, void)();
    const char *apis = EGL(const char *, QueryString, void *, int32_t)(display, client_apis);
    return strstr(apis, "OpenGL_ES") != NULL;
}

static void an_es_context_runs_beside_a_desktop_one(void **state) {
    (void)state;
    gpuprim_headless *desktop = create(NULL), *es = NULL;
    if (!the_current_driver_has_es()) {
        gpuprim_headless_destroy(desktop);
        skip_because("the driver has no OpenGL ES");
    }
    assert_int_equal(gpuprim_headless_create(&(gpuprim_headless_desc){.es = true}, &es),
                     GPUPRIM_OK);
    for (int round = 0; round < 4; round++) {
        assert_int_equal(gpuprim_headless_make_current(round % 2 ? es : desktop), GPUPRIM_OK);
        gpuprim_context *gp = NULL;
        gpuprim_info info;
        assert_int_equal(
            gpuprim_create(
                &(gpuprim_context_desc){.get_proc_address = gpuprim_headless_get_proc_address,
                                        .limits = host_gl_limits()},
                &gp),
            GPUPRIM_OK);
        assert_int_equal(gpuprim_get_info(gp, &info), GPUPRIM_OK);
        assert_int_equal(info.es, round % 2);
        assert_int_equal(strstr(info.gl_version, "OpenGL ES 3.2") != NULL, round % 2);
        gpuprim_destroy(gp);
    }
    gpuprim_headless_destroy(es);
    gpuprim_headless_destroy(desktop);
}

static void another_minor_version_is_refused(void **state) {
    (void)state;
    gpuprim_message message;
    const gpuprim_headless_desc desc = {.out_message = &message};
    gpuprim_headless *headless = NULL;
    assert_int_equal(gpuprim_headless_create_versioned(GPUPRIM_VERSION + 0x100, &desc, &headless),
                     GPUPRIM_ERROR_UNSUPPORTED);
    assert_int_equal(gpuprim_headless_create_versioned(0x200, &desc, &headless),
                     GPUPRIM_ERROR_UNSUPPORTED);
    assert_non_null(strstr(message.text, "built for libgpuprim 0.2, but this library is 0."));
    assert_null(headless);
}

static void destroying_one_context_leaves_another_alone(void **state) {
    (void)state;
    gpuprim_headless *first = create(NULL);
    glPixelStorei(GL_PACK_ALIGNMENT, 2);
    gpuprim_headless *second = create(NULL);
    assert_int_equal(gl_integer(GL_PACK_ALIGNMENT), 4);
    assert_int_equal(gpuprim_headless_make_current(first), GPUPRIM_OK);
    gpuprim_headless_destroy(second);
    assert_int_equal(gl_integer(GL_PACK_ALIGNMENT), 2);
    gpuprim_headless_destroy(first);
}

typedef struct handover {
    gpuprim_headless *headless;
    gpuprim_status status;
} handover;

static void *take_and_release(void *argument) {
    handover *h = argument;
    h->status = gpuprim_headless_make_current(h->headless);
    gpuprim_headless_make_current(NULL);
    return NULL;
}

static gpuprim_status take_on_another_thread(gpuprim_headless *headless) {
    handover h = {.headless = headless};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, take_and_release, &h), 0);
    pthread_join(thread, NULL);
    return h.status;
}

static void a_context_moves_between_threads_once_released(void **state) {
    (void)state;
    gpuprim_headless *headless = create(NULL);
    assert_int_equal(take_on_another_thread(headless), GPUPRIM_ERROR_STATE);
    assert_int_equal(gpuprim_headless_make_current(NULL), GPUPRIM_OK);
    assert_int_equal(take_on_another_thread(headless), GPUPRIM_OK);
    gpuprim_headless_destroy(headless);
}

static void the_library_needs_a_current_context(void **state) {
    (void)state;
    gpuprim_headless_destroy(create(NULL));
    gpuprim_message message;
    gpuprim_context *gp = NULL;
    gpuprim_context_desc desc = {.get_proc_address = gpuprim_headless_get_proc_address,
                                 .out_message = &message};
    assert_int_equal(gpuprim_create(&desc, &gp), GPUPRIM_ERROR_UNSUPPORTED);
    assert_non_null(strstr(message.text, "no OpenGL context is current"));
}

static void null_arguments_are_refused_or_ignored(void **state) {
    (void)state;
    assert_int_equal(gpuprim_headless_create(NULL, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_headless_list_devices(0, NULL, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_headless_list_devices(1, NULL, &(uint32_t){0}), GPUPRIM_ERROR_MISSING);
    assert_null(gpuprim_headless_get_proc_address(NULL));
    assert_int_equal(gpuprim_headless_make_current(NULL), GPUPRIM_OK);
    gpuprim_headless_destroy(NULL);
}

static void a_context_is_told_of_resets(void **state) {
    (void)state;
    gpuprim_headless *headless = create(NULL);
    const char *extensions = EGL(const char *, QueryString, void *,
                                 int32_t)(EGL(void *, GetCurrentDisplay, void)(), 0x3055);
    const bool can = strstr(extensions, "EGL_EXT_create_context_robustness") != NULL;
    const GLint strategy = can ? gl_integer(GL_RESET_NOTIFICATION_STRATEGY) : 0;
    gpuprim_headless_destroy(headless);
    if (!can) {
        skip_because("the driver lacks EGL_EXT_create_context_robustness");
    }
    assert_int_equal(strategy, GL_LOSE_CONTEXT_ON_RESET);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hardware_comes_first_and_is_the_default),
        cmocka_unit_test(a_device_is_chosen_by_index_or_name),
        cmocka_unit_test(the_debug_flag_reaches_gl),
        cmocka_unit_test(an_es_context_runs_beside_a_desktop_one),
        cmocka_unit_test(another_minor_version_is_refused),
        cmocka_unit_test(destroying_one_context_leaves_another_alone),
        cmocka_unit_test(a_context_moves_between_threads_once_released),
        cmocka_unit_test(the_library_needs_a_current_context),
        cmocka_unit_test(null_arguments_are_refused_or_ignored),
        cmocka_unit_test(a_context_is_told_of_resets),
    };
    return test_main_without_context(argc, argv, tests, sizeof tests / sizeof *tests);
}
