/* Saves and restores the host's GL state around launches. Each piece is read before it changes. */
#ifndef GPUPRIM_GL_HOST_STATE_H
#define GPUPRIM_GL_HOST_STATE_H

#include "gl/table.h"
#include "gpuprim/dispatch.h"

enum {
    GP_SHADER_STAGES = 6
};

typedef struct gp_host_state {
    const gp_driver *driver;
    const GladGLContext *gl;
    GLuint program;
    bool keeps_program; /* the host has deleted `program`, so the keeper must hold it alive */
    GLint subroutine_counts[GP_SHADER_STAGES];
    GLuint storage_buffer;
    GLuint indirect_buffer;
    bool indirect_changed;
    uint32_t wanted_mask; /* storage bindings that must be saved before they change */
    uint32_t saved_mask;
    gp_range saved[GPUPRIM_MAX_BINDINGS];
    gp_range bound[GPUPRIM_MAX_BINDINGS];
} gp_host_state;

/* Create and free what a gp_driver needs for saving state. */
void gp_state_open(gp_driver *driver);
void gp_state_close(gp_driver *driver, bool is_current);

/* Get and set an indexed storage or uniform buffer binding. Size 0 means the whole buffer. */
gp_range gp_indexed_binding(const GladGLContext *gl, GLenum target, GLuint index);
void gp_bind_indexed(const GladGLContext *gl, GLenum target, GLuint index, gp_range range);

/* With skip_state_restore, only the storage bindings in the mask `hosts_bindings` are saved: those
 * where a host's kernel expects the buffer that the host bound. */
void gp_state_begin(gp_host_state *state, const gp_driver *driver, uint32_t hosts_bindings);
void gp_state_bind_storage(gp_host_state *state, uint32_t index, gp_range range);
void gp_state_bind_indirect(gp_host_state *state, GLuint buffer);

/* Gives one storage binding back to the host. */
void gp_state_restore_storage(gp_host_state *state, uint32_t index);
void gp_state_restore(gp_host_state *state);

#endif
