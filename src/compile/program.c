#include "compile/program.h"

#include "gl/table.h"

gp_compilation gp_compilation_open(const gp_driver *driver, gp_source source, const char *name) {
    return (gp_compilation){.name = name, .source = source, .program = driver->gl.CreateProgram()};
}

static GLuint start_shader(const GladGLContext *gl, const char *text) {
    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    return shader;
}

/* Does not ask for the compile or link status, since that would wait for the compiler. */
void gp_compilation_start(const gp_driver *driver, gp_compilation *compilation) {
    const GladGLContext *gl = &driver->gl;
    compilation->shader = start_shader(gl, compilation->source.text);
    gl->AttachShader(compilation->program, compilation->shader);
    gl->LinkProgram(compilation->program);
}

bool gp_compilation_is_done(const gp_driver *driver, const gp_compilation *compilation) {
    GLint done = compilation->shader != 0;
    if (done && driver->gl.KHR_parallel_shader_compile) {
        driver->gl.GetProgramiv(compilation->program, GL_COMPLETION_STATUS_KHR, &done);
    }
    return done;
}

static void report_failure(const GladGLContext *gl, const gp_compilation *compilation) {
    char log[1536] = "";
    GLint compiled = GL_FALSE;
    gl->GetShaderiv(compilation->shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        gl->GetProgramInfoLog(compilation->program, sizeof log, NULL, log);
    } else {
        gl->GetShaderInfoLog(compilation->shader, sizeof log, NULL, log);
    }
    char explained[sizeof log];
    gp_source_explain(&compilation->source, log, explained, sizeof explained);
    gp_report(compilation->source.error, GPUPRIM_ERROR_COMPILE, "%s failed to %s: %s",
              compilation->name, compiled ? "link" : "compile", explained);
}

uint32_t gp_compilation_finish(const gp_driver *driver, gp_compilation *compilation) {
    const GladGLContext *gl = &driver->gl;
    if (compilation->shader == 0) {
        gp_compilation_start(driver, compilation);
    }
    GLint linked = GL_FALSE;
    gl->GetProgramiv(compilation->program, GL_LINK_STATUS, &linked);
    if (!linked) {
        report_failure(gl, compilation);
        gp_compilation_drop(driver, compilation, true);
        return 0;
    }
    gl->ObjectLabel(GL_PROGRAM, compilation->program, -1, compilation->name);
    gl->DetachShader(compilation->program, compilation->shader);
    gl->DeleteShader(compilation->shader);
    gp_source_free(&compilation->source);
    return compilation->program;
}

void gp_compilation_drop(const gp_driver *driver, gp_compilation *compilation, bool is_current) {
    if (is_current) {
        driver->gl.DeleteProgram(compilation->program);
        driver->gl.DeleteShader(compilation->shader);
    }
    gp_source_free(&compilation->source);
}

uint32_t gp_compile(const gp_driver *driver, gp_source source, const char *name) {
    if (gp_failed(source.error)) {
        gp_source_free(&source);
        return 0;
    }
    gp_compilation compilation = gp_compilation_open(driver, source, name);
    return gp_compilation_finish(driver, &compilation);
}

bool gp_compiles(const gp_driver *driver, const char *text) {
    GLuint shader = start_shader(&driver->gl, text);
    GLint compiled = GL_FALSE;
    driver->gl.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    driver->gl.DeleteShader(shader);
    return compiled;
}

void gp_program_delete(const gp_driver *driver, uint32_t program) {
    driver->gl.DeleteProgram(program);
}
