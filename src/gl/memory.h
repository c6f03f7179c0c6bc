/* GL buffer objects. Each function leaves the host's bindings as it found them.
 *
 * Nothing here may use glClearBufferSubData. NVIDIA's can land after a later glBufferSubData, and
 * Mesa's reads its value through the host's pixel-store state. */
#ifndef GPUPRIM_GL_MEMORY_H
#define GPUPRIM_GL_MEMORY_H

#include "core/context.h"

typedef struct gp_buffer_state {
    uint64_t size;
    bool locked; /* mapped, and not persistently */
} gp_buffer_state;

gp_buffer_state gp_buffer_query(const gpuprim_context *gp, GLuint buffer);

/* Binds the buffer to a copy target, and gives what was there, for the caller to put back. */
GLuint gp_swap_binding(const GladGLContext *gl, GLenum target, GLuint buffer);

void gp_buffer_label(const gpuprim_context *gp, GLuint buffer, const char *label);

/* 0 after failing the call. */
GLuint gp_buffer_allocate(gp_call *call, uint64_t size, const void *data, GLenum usage,
                          const char *label);

/* First waits, on the GPU, for shaders' writes. */
void gp_buffer_copy(const gpuprim_context *gp, gp_range from, GLuint to, uint64_t to_offset);

/* These do not. On NVIDIA a write can also overtake earlier writes and copies to the buffer, so it
 * is only for one that is new, or that the GPU only reads. */
void gp_buffer_write(const gpuprim_context *gp, GLuint buffer, uint64_t offset, uint64_t size,
                     const void *data);
void gp_buffer_read(const gpuprim_context *gp, GLuint buffer, uint64_t size, void *out_data);

/* Puts a new buffer in the storage's place, carrying over the first `kept` bytes. */
void gp_storage_replace(gpuprim_context *gp, gp_storage *storage, gp_storage next, uint64_t kept);

#endif
