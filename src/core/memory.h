/* GL buffer objects. Each function leaves the host's bindings as it found them. */
#ifndef GPUPRIM_CORE_MEMORY_H
#define GPUPRIM_CORE_MEMORY_H

#include "core/context.h"

typedef struct gp_buffer_state {
    uint64_t size;
    bool locked;   /* mapped, and not persistently */
    bool writable; /* by glBufferSubData */
} gp_buffer_state;

gp_buffer_state gp_buffer_query(const gpuprim_context *gp, GLuint buffer);

/* Binds the buffer to a copy target, and gives what was there, for the caller to put back. */
GLuint gp_swap_binding(const GladGLContext *gl, GLenum target, GLuint buffer);

void gp_buffer_label(const gpuprim_context *gp, GLuint buffer, const char *label);

/* 0 after failing the call. */
GLuint gp_buffer_allocate(gp_call *call, uint64_t size, const void *data, GLenum usage,
                          const char *label);

/* Both first wait, on the GPU, for shaders' writes. A clear sets the first `size` bytes. */
void gp_buffer_clear(const gpuprim_context *gp, GLuint buffer, uint64_t size, uint8_t byte);
void gp_buffer_copy(const gpuprim_context *gp, gp_range from, GLuint to, uint64_t to_offset);

/* These do not. */
void gp_buffer_write(const gpuprim_context *gp, GLuint buffer, uint64_t offset, uint64_t size,
                     const void *data);
void gp_buffer_read(const gpuprim_context *gp, GLuint buffer, uint64_t size, void *out_data);

/* Replaces the control buffer by one with halves of that many zeroed words. Keeps the faults. */
void gp_control_resize(gp_call *call, uint32_t half_words);

/* Bytes in both halves. */
uint64_t gp_zeroed_size(const gpuprim_context *gp);

#endif
