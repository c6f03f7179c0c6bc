/* gpuprim::headless on an EGL that cannot list devices, such as ANGLE's. */
#include "harness.h"

#include "gpuprim/headless.h"

#include <glad/gl.h>

#include <string.h>

static gpuprim_get_proc_address real_get_proc_address;
static uint32_t refusals;

static gpuprim_proc get_all_but_query_devices(const char *name) {
    if (strcmp(name, "eglQueryDevicesEXT") == 0) {
        refusals++;
        return NULL;
    }
    return real_get_proc_address(name);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);

void *__wrap_dlsym(void *library, const char *name) {
    void *symbol = __real_dlsym(library, name);
    if (symbol && strcmp(name, "eglGetProcAddress") == 0) {
        const gpuprim_get_proc_address replacement = get_all_but_query_devices;
        memcpy(&real_get_proc_address, &symbol, sizeof symbol);
        memcpy(&symbol, &replacement, sizeof symbol);
    }
    return symbol;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void the_surfaceless_display_is_the_only_device(void **state) {
    (void)state;
    gpuprim_headless_desc desc = {.device = "0", .es = host_gl_wants_es()};
    gpuprim_headless *headless = NULL, *second = NULL;
    assert_int_equal(gpuprim_headless_create(&desc, &headless), GPUPRIM_OK);
    assert_true(refusals > 0);
    host_gl_load(gpuprim_headless_get_proc_address, desc.es);
    assert_non_null(glGetString(GL_RENDERER));

    desc.device = "1";
    assert_int_equal(gpuprim_headless_create(&desc, &second), GPUPRIM_ERROR_VALUE);
    assert_int_equal(gpuprim_headless_make_current(NULL), GPUPRIM_OK);
    assert_null(EGL(void *, GetCurrentContext, void)());
    gpuprim_headless_destroy(headless);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_surfaceless_display_is_the_only_device)};
    return test_main_without_context(argc, argv, tests, sizeof tests / sizeof *tests);
}
