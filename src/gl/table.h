/* The inside of a gp_driver, with the private GL table. Only src/gl and src/compile include this,
 * and no other file of the library includes glad/gl.h. */
#ifndef GPUPRIM_GL_TABLE_H
#define GPUPRIM_GL_TABLE_H

#include "base/arithmetic.h"
#include "base/list.h"
#include "gl/memory.h"

#include <glad/gl.h>

/* Windows has a macro with the name of the table's member. */
#undef MemoryBarrier

struct gp_driver {
    GladGLContext gl;
    gp_error *error;
    gp_capabilities has;
    bool woke_compiler_threads;

    /* current.c */
    GLuint mark;
    char mark_label[64];
    bool was_reset;

    /* host_state.c */
    bool skips_restore;
    GLuint keeper;       /* a pipeline, never bound, that keeps a deleted program alive */
    GLuint *subroutines; /* room for the subroutine uniforms of all stages, stage by stage */

    /* staging.c */
    gp_list stagings; /* of gp_staging */
    gpuprim_ticket last_ticket;

    /* timers.c */
    bool timing;
    gp_list timers; /* of gp_timer; those in flight come first */
    uint32_t timers_in_flight;
    gp_list timings; /* of gpuprim_timing */

    /* launch.c */
    gp_storage params_ring;
    uint32_t params_cursor;
};

static inline GLuint gp_gl_uint(const GladGLContext *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return (GLuint)value;
}

static inline uint64_t gp_buffer_parameter(const GladGLContext *gl, GLenum target, GLenum name) {
    GLint64 value = 0;
    gl->GetBufferParameteri64v(target, name, &value);
    return (uint64_t)value;
}

/* Binds the buffer to a copy target, and returns the previous one for the caller to restore. */
static inline GLuint gp_swap_binding(const GladGLContext *gl, GLenum target, GLuint buffer) {
    GLuint previous = gp_gl_uint(gl, target == GL_COPY_READ_BUFFER ? GL_COPY_READ_BUFFER_BINDING
                                                                   : GL_COPY_WRITE_BUFFER_BINDING);
    gl->BindBuffer(target, buffer);
    return previous;
}

#endif
