/* Programs that a test compiles as a host would, and their textures. */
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
    const char *vertex = "void main() {\n"
                         "    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1,\n"
                         "                       gl_VertexID == 2 ? 3 : -1, 0, 1);\n"
                         "}\n";
    GLuint program = glCreateProgram();
    test_attach_shader(program, GL_VERTEX_SHADER, (const char *[]){host_gl_version_line(), vertex},
                       2);
    test_attach_shader(program, GL_FRAGMENT_SHADER, fragment_sources, count);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    assert_true(linked);
    return program;
}

void *test_draw_words(test_env *env, const char *const *fragment_sources, size_t count,
                      uint32_t side) {
    void *words = test_array(env, (size_t)side * side, sizeof(uint32_t[4]));
    GLuint program = test_fullscreen_program(fragment_sources, count);
    GLuint framebuffer, target, vertex_array;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &target);
    glGenVertexArrays(1, &vertex_array);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32UI, (GLsizei)side, (GLsizei)side);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, (GLsizei)side, (GLsizei)side);
    glBindVertexArray(vertex_array);
    glUseProgram(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glReadPixels(0, 0, (GLsizei)side, (GLsizei)side, GL_RGBA_INTEGER, GL_UNSIGNED_INT, words);

    glUseProgram(0);
    glDeleteProgram(program);
    glDeleteVertexArrays(1, &vertex_array);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &target);
    return words;
}

uint32_t test_bind_texture(uint32_t width, uint32_t height, bool of_floats, const void *texels) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, of_floats ? GL_RGBA32F : GL_RGBA8, (GLsizei)width,
                 (GLsizei)height, 0, GL_RGBA, of_floats ? GL_FLOAT : GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}
