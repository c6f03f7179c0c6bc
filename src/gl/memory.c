#include "gl/memory.h"

#include "gl/host_state.h"

GLuint gp_swap_binding(const GladGLContext *gl, GLenum target, GLuint buffer) {
    GLuint previous = gp_gl_uint(gl, target == GL_COPY_READ_BUFFER ? GL_COPY_READ_BUFFER_BINDING
                                                                   : GL_COPY_WRITE_BUFFER_BINDING);
    gl->BindBuffer(target, buffer);
    return previous;
}

static uint64_t parameter(const GladGLContext *gl, GLenum name) {
    GLint64 value = 0;
    gl->GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, name, &value);
    return (uint64_t)value;
}

gp_buffer_state gp_buffer_query(const gpuprim_context *gp, GLuint buffer) {
    const GladGLContext *gl = &gp->gl;
    GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, buffer);
    gp_buffer_state state = {
        .size = parameter(gl, GL_BUFFER_SIZE),
        .locked = parameter(gl, GL_BUFFER_MAPPED) &&
                  !(parameter(gl, GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT),
    };
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    return state;
}

void gp_buffer_label(const gpuprim_context *gp, GLuint buffer, const char *label) {
    const size_t longest = 255; /* that every driver takes */
    size_t length = strlen(label);
    gp->gl.ObjectLabel(GL_BUFFER, buffer, (GLsizei)(length < longest ? length : longest), label);
}

GLuint gp_buffer_allocate(gp_call *call, uint64_t size, const void *data, GLenum usage,
                          const char *label) {
    if (!gp_ok(call)) {
        return 0;
    }
    const GladGLContext *gl = &call->gp->gl;
    GLuint buffer = 0;
    bool allocated = false;
    if (size <= PTRDIFF_MAX) {
        gl->GenBuffers(1, &buffer);
        GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, buffer);
        gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, data, usage);
        /* The error flag is the host's; a failed allocation also shows as a size of 0. */
        allocated = parameter(gl, GL_BUFFER_SIZE) == size;
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    }
    if (!allocated) {
        gl->DeleteBuffers(1, &buffer);
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of GPU memory: could not allocate %llu bytes (%s)",
                (unsigned long long)size, label);
        return 0;
    }
    gp_buffer_label(call->gp, buffer, label);
    return buffer;
}

void gp_buffer_copy(const gpuprim_context *gp, gp_range from, GLuint to, uint64_t to_offset) {
    const GladGLContext *gl = &gp->gl;
    GLuint previous_read = gp_swap_binding(gl, GL_COPY_READ_BUFFER, from.buffer);
    GLuint previous_write = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, to);
    gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from.offset,
                          (GLintptr)to_offset, (GLsizeiptr)from.size);
    gl->BindBuffer(GL_COPY_READ_BUFFER, previous_read);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous_write);
}

void gp_buffer_write(const gpuprim_context *gp, GLuint buffer, uint64_t offset, uint64_t size,
                     const void *data) {
    const GladGLContext *gl = &gp->gl;
    GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, buffer);
    gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)offset, (GLsizeiptr)size, data);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
}

void gp_buffer_read(const gpuprim_context *gp, GLuint buffer, uint64_t size, void *out_data) {
    const GladGLContext *gl = &gp->gl;
    GLuint previous = gp_swap_binding(gl, GL_COPY_READ_BUFFER, buffer);
    gl->GetBufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)size, out_data);
    gl->BindBuffer(GL_COPY_READ_BUFFER, previous);
}

void gp_storage_replace(gpuprim_context *gp, gp_storage *storage, gp_storage next, uint64_t kept) {
    if (storage->buffer != 0) {
        gp_buffer_copy(gp, (gp_range){storage->buffer, 0, kept}, next.buffer, 0);
    }
    gp_storage_free(gp, storage);
    *storage = next;
}

void gp_storage_reserve(gp_call *call, gp_storage *storage, uint64_t size, const char *label) {
    if (size > storage->size) {
        gp_storage next = {.buffer = gp_buffer_allocate(call, size, NULL, GL_DYNAMIC_COPY, label),
                           .size = size};
        if (next.buffer != 0) {
            gp_storage_replace(call->gp, storage, next, storage->size);
        }
    }
}

void gp_storage_upload(gp_call *call, const gp_storage *storage, uint64_t offset, const void *data,
                       size_t size) {
    if (gp_ok(call) && size > 0) {
        gp_buffer_write(call->gp, storage->buffer, offset, size, data);
    }
}

void gp_storage_free(gpuprim_context *gp, gp_storage *storage) {
    if (storage->buffer != 0) {
        gp->gl.DeleteBuffers(1, &storage->buffer);
    }
    *storage = (gp_storage){0};
}
