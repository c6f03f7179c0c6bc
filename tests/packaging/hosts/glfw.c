/* A GLFW window, with the loader that the build picks: glad, glad's --mx form, or GLEW. */
#ifdef HOST_GLEW
#include <GL/glew.h>
#else
#include <glad/gl.h>
#endif

#include <GLFW/glfw3.h>

#include <stdbool.h>
#include <stdio.h>

#if defined(HOST_GLEW)
static bool load_gl(void) {
    glewExperimental = GL_TRUE;
    return glewInit() == GLEW_OK;
}
#elif defined(GLAD_OPTION_GL_MX)
static GladGLContext table;
#define GL(function) table.function
static bool load_gl(void) {
    return gladLoadGLContext(&table, glfwGetProcAddress) != 0;
}
#else
static bool load_gl(void) {
    return gladLoadGL(glfwGetProcAddress) != 0;
}
#endif

#include "own_buffers.h"

static void print_error(int code, const char *text) {
    fprintf(stderr, "GLFW error %d: %s\n", code, text);
}

int main(void) {
    glfwSetErrorCallback(print_error);
    if (!glfwInit()) {
        return 1;
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = glfwCreateWindow(64, 64, "host", NULL, NULL);
    glfwMakeContextCurrent(window);
    bool ok = window && load_gl() && workload_run(glfwGetProcAddress, &own_buffers, 1);
    glfwTerminate();
    return ok ? 0 : 1;
}
