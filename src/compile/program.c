#include "compile/program.h"

#include "gl/table.h"

enum {
    UNIFORM_BINDINGS = 36 /* the fewest that any driver has */
};

static void report(const gp_source *source, const char *name, const char *verb, const char *log) {
    char explained[1536];
    gp_source_explain(source, log, explained, sizeof explained);
    gp_report(source->error, GPUPRIM_ERROR_COMPILE, "%s failed to %s: %s", name, verb, explained);
}

uint32_t gp_compile(const gp_driver *driver, const gp_source *source, const char *name) {
    if (gp_failed(source->error)) {
        return 0;
    }
    const GladGLContext *gl = &driver->gl;
    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    GLuint program = gl->CreateProgram();
    char log[1536] = "";
    GLint done = GL_FALSE;
    const char *text = source->text;
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &done);
    if (done) {
        gl->AttachShader(program, shader);
        gl->LinkProgram(program);
        gl->DetachShader(program, shader);
        gl->GetProgramiv(program, GL_LINK_STATUS, &done);
        if (!done) {
            gl->GetProgramInfoLog(program, sizeof log, NULL, log);
            report(source, name, "link", log);
        }
    } else {
        gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
        report(source, name, "compile", log);
    }
    gl->DeleteShader(shader);
    if (!done) {
        gl->DeleteProgram(program);
        return 0;
    }
    gl->ObjectLabel(GL_PROGRAM, program, -1, name);
    return program;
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
