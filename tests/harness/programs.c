/* Programs that a test compiles as a host would. */
#include "harness.h"

#include <glad/gl.h>

void test_attach_shader(uint32_t program, uint32_t stage, const char *const *sources,
                        size_t count) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, (GLsizei)count, sources, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[2048];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fail_msg("%s", log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

uint32_t test_fullscreen_program(const char *const *fragment_sources, size_t count) {
    const char *vertex = "#version 430\n"
                         "void main() {\n"
                         "    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1,\n"
                         "                       gl_VertexID == 2 ? 3 : -1, 0, 1);\n"
                         "}\n";
    GLuint program = glCreateProgram();
    test_attach_shader(program, GL_VERTEX_SHADER, &vertex, 1);
    test_attach_shader(program, GL_FRAGMENT_SHADER, fragment_sources, count);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    assert_true(linked);
    return program;
}
