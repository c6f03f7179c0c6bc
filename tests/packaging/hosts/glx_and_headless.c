/* A windowed program that also asks for a headless context: the refusal, and then its remedy. */
#include <gpuprim/headless.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <stdio.h>
#include <string.h>

int main(void) {
    GLFWwindow *window = glfwInit() ? glfwCreateWindow(64, 64, "host", NULL, NULL) : NULL;
    if (!window) {
        return 1;
    }
    glfwMakeContextCurrent(window);
    gpuprim_message message;
    const gpuprim_headless_desc desc = {.out_message = &message};
    gpuprim_headless *headless = NULL;
    uint32_t devices = 0;
    bool refused = gpuprim_headless_create(&desc, &headless) == GPUPRIM_ERROR_STATE &&
                   strstr(message.text, "GLX") && strstr(message.text, "release") &&
                   gpuprim_headless_list_devices(0, NULL, &devices) == GPUPRIM_ERROR_STATE;
    printf("%s\n", message.text);

    glfwMakeContextCurrent(NULL);
    bool made = gpuprim_headless_create(&desc, &headless) == GPUPRIM_OK;
    gpuprim_headless_destroy(headless);
    glfwTerminate();
    return refused && made ? 0 : 1;
}
