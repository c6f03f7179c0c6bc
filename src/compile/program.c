#include "compile/program.h"

#include "gl/table.h"

enum {
    UNIFORM_BINDINGS = 36 /* the fewest that any driver has */
};

gp_compilation gp_compilation_open(const gp_driver *driver, gp_source source, const char *name) {
    return (gp_compilation){.name = name, .source = source, .program = driver->gl.CreateProgram()};
}

/* Asks for no status, since that would wait. */
void gp_compilation_start(const gp_driver *driver, gp_compilation *compilation) {
    const GladGLContext *gl = &driver->gl;
    const char *text = compilation->source.text;
    compilation->shader = gl->CreateShader(GL_COMPUTE_SHADER);
    gl->ShaderSource(compilation->shader, 1, &text, NULL);
    gl->CompileShader(compilation->shader);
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

void gp_program_delete(const gp_driver *driver, uint32_t program) {
    driver->gl.DeleteProgram(program);
}

static uint32_t block_property(const GladGLContext *gl, GLuint program, GLenum kind, GLuint index,
                               GLenum property) {
    GLint value = 0;
    gl->GetProgramResourceiv(program, kind, index, 1, &property, 1, NULL, &value);
    return (uint32_t)value;
}

/* A bit for each binding below 64 that has a block or, with `surely_used`, one that the driver says
 * the code refers to. Mesa overlooks some references. */
static uint64_t bindings_of(const GladGLContext *gl, GLuint program, GLenum kind,
                            bool surely_used) {
    GLint blocks = 0;
    gl->GetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &blocks);
    uint64_t mask = 0;
    for (GLuint i = 0; i < (GLuint)blocks; i++) {
        uint32_t binding = block_property(gl, program, kind, i, GL_BUFFER_BINDING);
        if (binding < 64 && (!surely_used || block_property(gl, program, kind, i,
                                                            GL_REFERENCED_BY_COMPUTE_SHADER))) {
            mask |= UINT64_C(1) << binding;
        }
    }
    return mask;
}

static GLuint free_binding_below(GLuint binding, uint64_t taken) {
    do {
        binding--;
    } while (binding > 0 && (taken >> binding & 1));
    return binding;
}

/* Gives the block's size, or 0 if the program does without it. */
static uint32_t place_uniform_block(const GladGLContext *gl, GLuint program, const char *name,
                                    GLuint binding) {
    GLuint index = gl->GetProgramResourceIndex(program, GL_UNIFORM_BLOCK, name);
    if (index == GL_INVALID_INDEX) {
        return 0;
    }
    gl->UniformBlockBinding(program, index, binding);
    return block_property(gl, program, GL_UNIFORM_BLOCK, index, GL_BUFFER_DATA_SIZE);
}

gp_interface gp_program_inspect(const gp_driver *driver, uint32_t program) {
    const GladGLContext *gl = &driver->gl;
    uint64_t taken = bindings_of(gl, program, GL_UNIFORM_BLOCK, false);
    gp_host_uniforms uniforms = {.args_location = gl->GetUniformLocation(program, "gpuprim_args"),
                                 .count_binding = free_binding_below(UNIFORM_BINDINGS, taken)};
    uniforms.params_binding = free_binding_below(uniforms.count_binding, taken);
    place_uniform_block(gl, program, "gpuprim_count_block", uniforms.count_binding);
    uniforms.params_size =
        place_uniform_block(gl, program, "gpuprim_params_block", uniforms.params_binding);

    GLint size[3] = {1, 1, 1};
    gl->GetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, size);
    return (gp_interface){
        .threads = (uint32_t)(size[0] * size[1] * size[2]),
        .storage_mask = (uint8_t)bindings_of(gl, program, GL_SHADER_STORAGE_BLOCK, true),
        .uniforms = uniforms,
    };
}

uint32_t gp_program_blocks_at(const gp_driver *driver, uint32_t program, uint32_t storage_binding) {
    const GladGLContext *gl = &driver->gl;
    const GLenum kind = GL_SHADER_STORAGE_BLOCK;
    GLint blocks = 0;
    gl->GetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &blocks);
    uint32_t count = 0;
    for (GLuint i = 0; i < (GLuint)blocks; i++) {
        count += block_property(gl, program, kind, i, GL_BUFFER_BINDING) == storage_binding;
    }
    return count;
}
