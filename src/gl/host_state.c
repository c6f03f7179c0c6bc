#include "gl/host_state.h"

#include <stdlib.h>

static const GLenum stages[GP_SHADER_STAGES] = {GL_VERTEX_SHADER,          GL_TESS_CONTROL_SHADER,
                                                GL_TESS_EVALUATION_SHADER, GL_GEOMETRY_SHADER,
                                                GL_FRAGMENT_SHADER,        GL_COMPUTE_SHADER};

void gp_state_open(gp_driver *driver) {
    driver->gl.GenProgramPipelines(1, &driver->keeper);
    if (!driver->has.es) {
        size_t most = gp_gl_uint(&driver->gl, GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS);
        driver->subroutines = gp_allocate(driver->error, GP_SHADER_STAGES * most, sizeof(GLuint));
    }
}

void gp_state_close(gp_driver *driver, bool is_current) {
    if (is_current) {
        driver->gl.DeleteProgramPipelines(1, &driver->keeper);
    }
    free(driver->subroutines);
}

gp_range gp_indexed_binding(const GladGLContext *gl, GLenum target, GLuint index) {
    bool uniform = target == GL_UNIFORM_BUFFER;
    GLint name = 0;
    GLint64 start = 0;
    GLint64 size = 0;
    gl->GetIntegeri_v(uniform ? GL_UNIFORM_BUFFER_BINDING : GL_SHADER_STORAGE_BUFFER_BINDING, index,
                      &name);
    if (name != 0) {
        gl->GetInteger64i_v(uniform ? GL_UNIFORM_BUFFER_START : GL_SHADER_STORAGE_BUFFER_START,
                            index, &start);
        gl->GetInteger64i_v(uniform ? GL_UNIFORM_BUFFER_SIZE : GL_SHADER_STORAGE_BUFFER_SIZE, index,
                            &size);
    }
    return (gp_range){(uint32_t)name, (uint64_t)start, (uint64_t)size};
}

void gp_bind_indexed(const GladGLContext *gl, GLenum target, GLuint index, gp_range range) {
    if (range.size == 0) {
        gl->BindBufferBase(target, index, range.buffer);
    } else {
        gl->BindBufferRange(target, index, range.buffer, (GLintptr)range.offset,
                            (GLsizeiptr)range.size);
    }
}

static GLint program_value(const GladGLContext *gl, GLuint program, GLenum name) {
    GLint value = 0;
    gl->GetProgramiv(program, name, &value);
    return value;
}

/* GL refuses to bind a program whose last link failed, so such a program is restored as 0. */
static void save_program(gp_host_state *state) {
    const GladGLContext *gl = state->gl;
    GLuint program = gp_gl_uint(gl, GL_CURRENT_PROGRAM);
    if (program != 0 && program_value(gl, program, GL_LINK_STATUS)) {
        state->program = program;
        state->keeps_program = program_value(gl, program, GL_DELETE_STATUS);
    }
    if (state->keeps_program) {
        gl->ActiveShaderProgram(state->driver->keeper, program);
    }
}

/* Mesa raises an error if asked for the locations of a stage that the program lacks. */
static GLint subroutine_locations(const GladGLContext *gl, GLuint program, GLenum stage) {
    GLint count = 0;
    gl->GetProgramStageiv(program, stage, GL_ACTIVE_SUBROUTINE_UNIFORMS, &count);
    if (count > 0) {
        gl->GetProgramStageiv(program, stage, GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS, &count);
    }
    return count;
}

/* Any change of program resets the subroutine uniforms, those of a bound pipeline too. */
static void save_subroutines(gp_host_state *state) {
    const GladGLContext *gl = state->gl;
    GLuint pipeline = state->program == 0 ? gp_gl_uint(gl, GL_PROGRAM_PIPELINE_BINDING) : 0;
    GLuint *next = state->driver->subroutines;
    for (size_t i = 0; i < GP_SHADER_STAGES; i++) {
        GLint program = (GLint)state->program;
        if (pipeline != 0) {
            gl->GetProgramPipelineiv(pipeline, stages[i], &program);
        }
        GLint count = program != 0 ? subroutine_locations(gl, (GLuint)program, stages[i]) : 0;
        state->subroutine_counts[i] = count;
        for (GLint location = 0; location < count; location++, next++) {
            *next = 0;
            gl->GetUniformSubroutineuiv(stages[i], location, next);
        }
    }
}

static void restore_program(const gp_host_state *state) {
    const GladGLContext *gl = state->gl;
    /* ANGLE lets a deleted program go in spite of the keeper. Ours must not stay in its place. */
    const bool is_gone = state->keeps_program && !gl->IsProgram(state->program);
    gl->UseProgram(is_gone ? 0 : state->program);
    if (state->keeps_program) {
        gl->ActiveShaderProgram(state->driver->keeper, 0);
    }
    const GLuint *next = state->driver->subroutines;
    for (size_t i = 0; i < GP_SHADER_STAGES; i++) {
        if (state->subroutine_counts[i] > 0) {
            gl->UniformSubroutinesuiv(stages[i], state->subroutine_counts[i], next);
            next += state->subroutine_counts[i];
        }
    }
}

void gp_state_begin(gp_host_state *state, const gp_driver *driver, uint32_t hosts_bindings) {
    *state = (gp_host_state){.driver = driver, .gl = &driver->gl, .wanted_mask = hosts_bindings};
    if (driver->skips_restore) {
        return;
    }
    state->wanted_mask = UINT32_MAX;
    state->storage_buffer = gp_gl_uint(state->gl, GL_SHADER_STORAGE_BUFFER_BINDING);
    save_program(state);
    if (driver->subroutines) {
        save_subroutines(state);
    }
}

void gp_state_bind_storage(gp_host_state *state, uint32_t index, gp_range range) {
    gp_range *bound = &state->bound[index];
    if (state->wanted_mask & ~state->saved_mask & (1u << index)) {
        state->saved_mask |= 1u << index;
        state->saved[index] = gp_indexed_binding(state->gl, GL_SHADER_STORAGE_BUFFER, index);
        *bound = state->saved[index];
    }
    if (bound->buffer != range.buffer || bound->offset != range.offset ||
        bound->size != range.size) {
        gp_bind_indexed(state->gl, GL_SHADER_STORAGE_BUFFER, index, range);
        *bound = range;
    }
}

void gp_state_bind_indirect(gp_host_state *state, GLuint buffer) {
    if (!state->indirect_changed && !state->driver->skips_restore) {
        state->indirect_changed = true;
        state->indirect_buffer = gp_gl_uint(state->gl, GL_DISPATCH_INDIRECT_BUFFER_BINDING);
    }
    state->gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, buffer);
}

void gp_state_restore_storage(gp_host_state *state, uint32_t index) {
    if (state->saved_mask & (1u << index)) {
        gp_state_bind_storage(state, index, state->saved[index]);
    }
}

void gp_state_restore(gp_host_state *state) {
    const GladGLContext *gl = state->gl;
    if (state->driver->skips_restore) {
        return;
    }
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        gp_state_restore_storage(state, i);
    }
    /* The generic binding comes last, since setting an indexed binding overwrites it. */
    gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, state->storage_buffer);
    if (state->indirect_changed) {
        gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, state->indirect_buffer);
    }
    restore_program(state);
}
