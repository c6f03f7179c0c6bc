/* Whether the GL context that a gpuprim_context was made for is current, and alive.
 *
 * GL has no name for a context, so the library leaves a mark in it: a vertex array, which even
 * sharing contexts do not share, with a label that no other live gpuprim_context has. */
#include "core/context.h"
#include "gl/host_state.h"

#include <stdio.h>

void gp_mark_gl_context(gpuprim_context *gp) {
    const GladGLContext *gl = &gp->gl;
    GLuint previous = gp_gl_uint(gl, GL_VERTEX_ARRAY_BINDING);
    gl->GenVertexArrays(1, &gp->mark);
    gl->BindVertexArray(gp->mark); /* until then it is only a name */
    gl->BindVertexArray(previous);
    (void)snprintf(gp->mark_label, sizeof gp->mark_label, "gpuprim context %p", (void *)gp);
    gl->ObjectLabel(GL_VERTEX_ARRAY, gp->mark, -1, gp->mark_label);
    /* What counts is the label as the driver, or a debugger in between, gives it back. */
    gp->mark_label[0] = '\0';
    gl->GetObjectLabel(GL_VERTEX_ARRAY, gp->mark, sizeof gp->mark_label, NULL, gp->mark_label);
}

static bool finds_mark(const gpuprim_context *gp) {
    char label[sizeof gp->mark_label] = "";
    if (!gp->gl.IsVertexArray(gp->mark)) {
        return false;
    }
    gp->gl.GetObjectLabel(GL_VERTEX_ARRAY, gp->mark, sizeof label, NULL, label);
    return strcmp(label, gp->mark_label) == 0;
}

static bool reports_reset(const GladGLContext *gl) {
    if (gl->KHR_robustness) {
        return gl->GetGraphicsResetStatus() != GL_NO_ERROR;
    }
    return gl->ARB_robustness && gl->GetGraphicsResetStatusARB() != GL_NO_ERROR;
}

void gp_fail_after_reset(gp_call *call) {
    call->gp->was_reset = true;
    gp_fail(call, GPUPRIM_ERROR_STATE,
            "the GPU was reset, and the GL context is lost with all its data; make a new GL "
            "context and a new gpuprim_context");
}

void gp_check_gl_context(gp_call *call) {
    const gpuprim_context *gp = call->gp;
    if (gp->was_reset) {
        gp_fail_after_reset(call);
    } else if (!gp->gl.GetString(GL_VERSION)) {
        /* A lost context answers as none does. */
        gp_fail(call, GPUPRIM_ERROR_STATE,
                "no GL context is current on this thread, or it was lost in a GPU reset; make "
                "current the one that was current at gpuprim_create");
    } else if (!finds_mark(gp)) {
        gp_fail(call, GPUPRIM_ERROR_STATE,
                "another GL context is current on this thread; make current the one that was "
                "current at gpuprim_create");
    }
}

void gp_check_no_reset(gp_call *call) {
    if (reports_reset(&call->gp->gl) || !finds_mark(call->gp)) {
        gp_fail_after_reset(call);
    }
}
