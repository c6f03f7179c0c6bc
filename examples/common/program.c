/* This is separate from shaders.c, so that code which only computes need not link a GL loader. */
#include "check.h"
#include "shaders.h"

#include <glad/gl.h>
#include <stdlib.h>

enum {
    LOG_SIZE = 2048
};

static const char *first_lines(void) {
    return GLAD_GL_ES_VERSION_3_2 ? "#version 320 es\n"
                                    "precision highp int;\n"
                                    "precision highp float;\n"
                                    "precision highp sampler2DShadow;\n"
                                  : "#version 430\n";
}

static void attach_shader(GLuint program, GLenum stage, const char *file, const char *preamble) {
    char *text = demo_shader_source(file, preamble);
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const GLchar *[]){first_lines(), text}, NULL);
    glCompileShader(shader);
    free(text);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[LOG_SIZE] = "";
        glGetShaderInfoLog(shader, LOG_SIZE, NULL, log);
        demo_fail("%s does not compile: %s", file, log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

uint32_t demo_program(const char *vertex_file, const char *fragment_file,
                      const char *fragment_preamble) {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex_file, NULL);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_file, fragment_preamble);
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[LOG_SIZE] = "";
        glGetProgramInfoLog(program, LOG_SIZE, NULL, log);
        demo_fail("%s and %s do not link: %s", vertex_file, fragment_file, log);
    }
    return program;
}

void demo_enable_point_size(void) {
    if (!GLAD_GL_ES_VERSION_3_2) {
        glEnable(GL_PROGRAM_POINT_SIZE);
    }
}
