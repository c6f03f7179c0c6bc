/* Compiles the kernels in the given files for a Radeon. The driver prints statistics on stderr if
 * AMD_DEBUG asks for them, and this program prints each file's name before its statistics. */
#include "gpuprim/headless.h"

#include <glad/gl.h>

#include <stdio.h>
#include <stdlib.h>

static bool compile(const char *path) {
    static char text[1 << 20];
    (void)fprintf(stderr, "File: %s\n", path);
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);

    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, (const char *[]){text});
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        glGetProgramInfoLog(program, sizeof text, NULL, text);
        (void)fprintf(stderr, "%s\n", text);
    }
    glDeleteProgram(program);
    return linked;
}

int main(int argc, char **argv) {
    gpuprim_message message;
    gpuprim_headless *headless = NULL;
    /* A debug context compiles synchronously, so the lines come in order. */
    const gpuprim_headless_desc desc = {
        .device = "radeonsi, navi21", .debug = true, .out_message = &message};
    if (gpuprim_headless_create(&desc, &headless) != GPUPRIM_OK) {
        (void)fprintf(stderr, "%s\n", message.text);
        return EXIT_FAILURE;
    }
    gladLoadGL(gpuprim_headless_get_proc_address);
    (void)fprintf(stderr, "Renderer: %s\n", (const char *)glGetString(GL_RENDERER));
    bool compiled = true;
    for (int i = 1; i < argc; i++) {
        compiled = compile(argv[i]) && compiled;
    }
    gpuprim_headless_destroy(headless);
    return compiled ? EXIT_SUCCESS : EXIT_FAILURE;
}
