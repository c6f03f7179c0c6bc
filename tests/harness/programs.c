/* Programs that a test compiles as a host would. */
#include "harness.h"

#include <glad/gl.h>

static void attach(GLuint program, GLenum stage, const char *const *sources, GLsizei count) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, sources, NULL);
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
    attach(program, GL_VERTEX_SHADER, &vertex, 1);
    attach(program, GL_FRAGMENT_SHADER, fragment_sources, (GLsizei)count);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    assert_true(linked);
    return program;
}
