/* Programs that were built for another version. tests/packaging has the released programs. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

static void the_library_tells_its_version(void **state) {
    (void)state;
    assert_int_equal(gpuprim_version() >> 16, GPUPRIM_VERSION_MAJOR);
    assert_int_equal(gpuprim_version() >> 8 & 0xFF, GPUPRIM_VERSION_MINOR);
    assert_int_equal(gpuprim_version() & 0xFF, GPUPRIM_VERSION_PATCH);
}

static void other_headers_are_refused_but_for_a_patch(void **state) {
    test_env *env = *state;
    const struct {
        uint32_t version;
        const char *name;
    } others[] = {{0, "0.0"}, {0x000200, "0.2"}, {0x00FF00, "0.255"}, {0x070000, "7.0"}};
    gpuprim_message message;
    gpuprim_context_desc desc = env->desc;
    desc.out_message = &message;
    gpuprim_context *gp = NULL;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        char both[96];
        (void)snprintf(both, sizeof both, "built for libgpuprim %s, but this library is %d.%d",
                       others[i].name, GPUPRIM_VERSION_MAJOR, GPUPRIM_VERSION_MINOR);
        assert_int_equal(gpuprim_create_versioned(others[i].version, &desc, &gp),
                         GPUPRIM_ERROR_UNSUPPORTED);
        assert_non_null(strstr(message.text, both));
        assert_null(gp);
    }
    assert_int_equal(gpuprim_create_versioned(GPUPRIM_VERSION | 0xFF, &desc, &gp), GPUPRIM_OK);
    gpuprim_destroy(gp);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_tells_its_version),
        cmocka_unit_test(other_headers_are_refused_but_for_a_patch),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
