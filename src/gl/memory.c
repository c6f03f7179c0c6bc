#include "gl/memory.h"

#include "gl/current.h"
#include "gl/table.h"

gp_buffer_state gp_buffer_query(const gp_driver *driver, uint32_t buffer) {
    const GladGLContext *gl = &driver->gl;
    if (!gl->IsBuffer(buffer)) {
        return (gp_buffer_state){0};
    }
    const GLenum target = GL_SHADER_STORAGE_BUFFER;
    GLuint previous = driver->skips_restore ? 0 : gp_gl_uint(gl, GL_SHADER_STORAGE_BUFFER_BINDING);
    gl->BindBuffer(target, buffer);
    gp_buffer_state state = {
        .exists = true,
        .size = gp_buffer_parameter(gl, target, GL_BUFFER_SIZE),
        .locked =
            gp_buffer_parameter(gl, target, GL_BUFFER_MAPPED) &&
            !(gp_buffer_parameter(gl, target, GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT),
    };
    gl->BindBuffer(target, previous);
    return state;
}

void gp_buffer_label(const gp_driver *driver, uint32_t buffer, const char *label) {
    const size_t longest = 255; /* the longest label that every driver accepts */
    size_t length = strlen(label);
    driver->gl.ObjectLabel(GL_BUFFER, buffer, (GLsizei)(length < longest ? length : longest),
                           label);
}

uint32_t gp_buffer_allocate(gp_driver *driver, uint64_t size, const void *data, gp_usage usage,
                            const char *label) {
    static const GLenum hints[] = {[GP_FOR_KERNELS] = GL_DYNAMIC_COPY,
                                   [GP_FOR_UPLOADS] = GL_STREAM_DRAW,
                                   [GP_FOR_DOWNLOADS] = GL_STREAM_READ};
    if (gp_failed(driver->error)) {
        return 0;
    }
    const GladGLContext *gl = &driver->gl;
    GLuint buffer = 0;
    bool allocated = false;
    if (size <= PTRDIFF_MAX) {
        gl->GenBuffers(1, &buffer);
        GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, buffer);
        gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, data, hints[usage]);
        /* glGetError would clear the host's error flag, so detect failure by a size of 0. */
        allocated = gp_buffer_parameter(gl, GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE) == size;
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    }
    if (!allocated) {
        gl->DeleteBuffers(1, &buffer);
        gp_report(driver->error, GPUPRIM_ERROR_MEMORY,
                  "out of GPU memory: could not allocate %llu bytes (%s)", (unsigned long long)size,
                  label);
        return 0;
    }
    gp_buffer_label(driver, buffer, label);
    return buffer;
}

void gp_buffer_delete(const gp_driver *driver, uint32_t buffer) {
    driver->gl.DeleteBuffers(1, &buffer);
}

void gp_buffer_copy(const gp_driver *driver, gp_range from, uint32_t to, uint64_t to_offset) {
    const GladGLContext *gl = &driver->gl;
    GLuint previous_read = gp_swap_binding(gl, GL_COPY_READ_BUFFER, from.buffer);
    GLuint previous_write = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, to);
    gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from.offset,
                          (GLintptr)to_offset, (GLsizeiptr)from.size);
    gl->BindBuffer(GL_COPY_READ_BUFFER, previous_read);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous_write);
}

void gp_buffer_write(const gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
                     const void *data) {
    const GladGLContext *gl = &driver->gl;
    GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, buffer);
    gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)offset, (GLsizeiptr)size, data);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
}

/* Through a map, since OpenGL ES has no glGetBufferSubData. */
void gp_buffer_read(gp_driver *driver, uint32_t buffer, uint64_t size, void *out_data) {
    const GladGLContext *gl = &driver->gl;
    if (size == 0) {
        return;
    }
    GLuint previous = gp_swap_binding(gl, GL_COPY_READ_BUFFER, buffer);
    const void *data =
        gl->MapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)size, GL_MAP_READ_BIT);
    if (data) {
        memcpy(out_data, data, (size_t)size);
    }
    bool whole = data && gl->UnmapBuffer(GL_COPY_READ_BUFFER);
    gl->BindBuffer(GL_COPY_READ_BUFFER, previous);
    gp_check_no_reset(driver);
    if (!whole) {
        gp_report(driver->error, GPUPRIM_ERROR_MEMORY,
                  "the driver could not map %llu bytes to read them", (unsigned long long)size);
    }
}

void gp_storage_replace(const gp_driver *driver, gp_storage *storage, gp_storage next,
                        uint64_t kept) {
    if (storage->buffer != 0) {
        gp_buffer_copy(driver, (gp_range){storage->buffer, 0, kept}, next.buffer, 0);
    }
    gp_storage_free(driver, storage);
    *storage = next;
}

gp_storage gp_storage_allocate(gp_driver *driver, uint64_t size, const char *label) {
    uint32_t buffer = gp_buffer_allocate(driver, size, NULL, GP_FOR_KERNELS, label);
    return (gp_storage){.buffer = buffer, .size = buffer != 0 ? size : 0};
}

void gp_storage_reserve(gp_driver *driver, gp_storage *storage, uint64_t size, const char *label) {
    if (size > storage->size) {
        gp_storage next = gp_storage_allocate(driver, size, label);
        if (next.buffer != 0) {
            gp_storage_replace(driver, storage, next, storage->size);
        }
    }
}

void gp_storage_free(const gp_driver *driver, gp_storage *storage) {
    if (storage->buffer != 0) {
        gp_buffer_delete(driver, storage->buffer);
    }
    *storage = (gp_storage){0};
}
