/* A host on WGL: its loaders, its kinds of context, and a context that is not current. */
#include "gpuprim/headless.h"
#include "harness.h"
#include "packaging/hosts/workload.h"

#include <string.h>
#include <windows.h>

/* This is the loader from docs/platforms.md: see wgl.c. */
#define manual_loader gpuprim_headless_get_proc_address

static gpuprim_proc plain_loader(const char *name) {
    return (gpuprim_proc)wglGetProcAddress(name);
}

/* Makes `current` current for the call, and the harness's context current again afterwards. */
static void check_refused(HGLRC current, gpuprim_get_proc_address loader, const char *part) {
    HDC device = wglGetCurrentDC();
    HGLRC own = wglGetCurrentContext();
    assert_true(wglMakeCurrent(device, current));
    gpuprim_message message;
    gpuprim_context *gp;
    gpuprim_status status = gpuprim_create(
        &(gpuprim_context_desc){.get_proc_address = loader, .out_message = &message}, &gp);
    assert_true(wglMakeCurrent(device, own));
    assert_int_equal(status, GPUPRIM_ERROR_UNSUPPORTED);
    assert_null(gp);
    if (!strstr(message.text, part)) {
        fail_msg("expected \"%s\" in \"%s\"", part, message.text);
    }
}

static void plain_wglGetProcAddress_is_told_the_remedy(void **state) {
    (void)state;
    check_refused(wglGetCurrentContext(), plain_loader,
                  "does not find the functions of OpenGL 1.1");
    check_refused(wglGetCurrentContext(), plain_loader, "GetProcAddress on opengl32.dll");
}

static void either_loader_is_told_that_no_context_is_current(void **state) {
    (void)state;
    check_refused(NULL, manual_loader, "no OpenGL context is current");
    check_refused(NULL, plain_loader, "no OpenGL context is current");
}

static void a_host_works_in_an_old_style_context(void **state) {
    (void)state;
    HDC device = wglGetCurrentDC();
    HGLRC own = wglGetCurrentContext();
    HGLRC old_style = wglCreateContext(device);
    assert_non_null(old_style);
    bool worked = wglMakeCurrent(device, old_style) && workload_run(manual_loader, NULL, 1);
    assert_true(wglMakeCurrent(device, own));
    assert_true(wglDeleteContext(old_style));
    assert_true(worked);
}

static void a_call_in_another_context_or_none_is_refused(void **state) {
    test_env *env = *state;
    gpuprim_context *gp =
        test_context(env, &(gpuprim_context_desc){manual_loader, .portable = true});
    const gpuprim_sort_desc sort = {.keys = test_view(env, (uint32_t[]){3, 1, 2}, 3, 4),
                                    .key_type = GPUPRIM_U32,
                                    .count.max = 3};
    HDC device = wglGetCurrentDC();
    HGLRC own = wglGetCurrentContext();
    const HGLRC others[] = {wglCreateContext(device), NULL};
    assert_non_null(others[0]);
    for (size_t i = 0; i < 2; i++) {
        assert_true(wglMakeCurrent(device, others[i]));
        gpuprim_status status = gpuprim_sort(gp, &sort);
        assert_true(wglMakeCurrent(device, own));
        test_check_status(env, status, GPUPRIM_ERROR_STATE, "current", __FILE__, __LINE__);
    }
    assert_true(wglDeleteContext(others[0]));
    assert_view_equal(env, sort.keys, ((uint32_t[]){3, 1, 2}), 3, 4);
    assert_ok(env, gpuprim_sort(gp, &sort));
    assert_view_equal(env, sort.keys, ((uint32_t[]){1, 2, 3}), 3, 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_wglGetProcAddress_is_told_the_remedy),
        cmocka_unit_test(either_loader_is_told_that_no_context_is_current),
        cmocka_unit_test(a_host_works_in_an_old_style_context),
        cmocka_unit_test(a_call_in_another_context_or_none_is_refused),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
