/* A GLFW window with the context that the demos need. */
#ifndef GPUPRIM_EXAMPLES_WINDOW_H
#define GPUPRIM_EXAMPLES_WINDOW_H

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <gpuprim/core.h>

typedef struct demo_window_desc {
    const char *title;
    uint32_t width, height;
    bool es, hidden;
} demo_window_desc;

/* The window's context is current until glfwTerminate. If no window can be opened, this returns
 * null and gives GLFW's reason. */
GLFWwindow *demo_window_create(const demo_window_desc *desc, gpuprim_message *out_why);

#endif
