#include "check.h"
#include "offscreen.h"
#include "window.h"

demo_offscreen demo_offscreen_create(const char *device, bool es) {
    if (device) {
        demo_fail("--device needs gpuprim::headless, which this build does not have");
    }
    gpuprim_message why;
    const demo_window_desc desc = {.title = "", .width = 1, .height = 1, .es = es, .hidden = true};
    GLFWwindow *window = demo_window_create(&desc, &why);
    if (!window) {
        demo_fail("this build has no gpuprim::headless, and cannot open a hidden window: %s",
                  why.text);
    }
    return (demo_offscreen){window, glfwGetProcAddress};
}

void demo_offscreen_destroy(demo_offscreen offscreen) {
    glfwDestroyWindow(offscreen.context);
    glfwTerminate();
}
