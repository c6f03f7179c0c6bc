#include "gl/host_state.h"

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

/* A program that was deleted, or relinked without success, while in use cannot be put back. */
static GLuint restorable_program(const GladGLContext *gl) {
    GLuint program = gp_gl_uint(gl, GL_CURRENT_PROGRAM);
    GLint deleted = GL_FALSE;
    GLint linked = GL_FALSE;
    if (program != 0) {
        gl->GetProgramiv(program, GL_DELETE_STATUS, &deleted);
        gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    }
    return linked && !deleted ? program : 0;
}

void gp_state_begin(gp_host_state *state, const GladGLContext *gl) {
    *state = (gp_host_state){
        .gl = gl,
        .program = restorable_program(gl),
        .storage_buffer = gp_gl_uint(gl, GL_SHADER_STORAGE_BUFFER_BINDING),
    };
}

void gp_state_bind_storage(gp_host_state *state, uint32_t index, gp_range range) {
    gp_range *bound = &state->bound[index];
    if (!(state->saved_mask & (1u << index))) {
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
    if (!state->indirect_changed) {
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
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        gp_state_restore_storage(state, i);
    }
    /* After the indexed bindings, which overwrite it. */
    gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, state->storage_buffer);
    if (state->indirect_changed) {
        gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, state->indirect_buffer);
    }
    gl->UseProgram(state->program);
}
