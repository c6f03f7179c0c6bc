#include "window.h"

#include <stdio.h>

GLFWwindow *demo_window_create(const demo_window_desc *desc, gpuprim_message *out_why) {
    GLFWwindow *window = NULL;
    if (glfwInit()) {
        glfwWindowHint(GLFW_CLIENT_API, desc->es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, desc->es ? 3 : 4);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, desc->es ? 2 : 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE,
                       desc->es ? GLFW_OPENGL_ANY_PROFILE : GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_VISIBLE, !desc->hidden);
        window = glfwCreateWindow((int)desc->width, (int)desc->height, desc->title, NULL, NULL);
    }
    if (!window) {
        const char *why = NULL;
        glfwGetError(&why);
        (void)snprintf(out_why->text, sizeof out_why->text, "%s",
                       why ? why : "GLFW gave no reason");
        glfwTerminate();
        return NULL;
    }
    glfwMakeContextCurrent(window);
    return window;
}
