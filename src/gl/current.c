/* GL cannot say which context is current, so the library leaves a mark in its own: a vertex array,
 * which even sharing contexts do not share, with a unique label. A gp_driver that is closed while
 * another context is current leaves its mark behind, and its address may be reused, so the label
 * holds the time as well as that address. */
#include "gl/current.h"

#include "base/clock.h"
#include "gl/table.h"

#include <stdio.h>

void gp_mark_gl_context(gp_driver *driver) {
    const GladGLContext *gl = &driver->gl;
    GLuint previous = gp_gl_uint(gl, GL_VERTEX_ARRAY_BINDING);
    gl->GenVertexArrays(1, &driver->mark);
    gl->BindVertexArray(driver->mark); /* until then it is only a name */
    gl->BindVertexArray(previous);
    (void)snprintf(driver->mark_label, sizeof driver->mark_label, "gpuprim context %p %llx",
                   (void *)driver, (unsigned long long)gp_clock_ticks());
    gl->ObjectLabel(GL_VERTEX_ARRAY, driver->mark, -1, driver->mark_label);
    /* Keep the label as GL returns it, in case the driver or a debugger has altered it. */
    driver->mark_label[0] = '\0';
    gl->GetObjectLabel(GL_VERTEX_ARRAY, driver->mark, sizeof driver->mark_label, NULL,
                       driver->mark_label);
}

static bool finds_mark(const gp_driver *driver) {
    char label[sizeof driver->mark_label] = "";
    if (!driver->gl.IsVertexArray(driver->mark)) {
        return false;
    }
    driver->gl.GetObjectLabel(GL_VERTEX_ARRAY, driver->mark, sizeof label, NULL, label);
    return strcmp(label, driver->mark_label) == 0;
}

static bool reports_reset(const GladGLContext *gl) {
    if (gl->KHR_robustness || gl->ES_VERSION_3_2) {
        return gl->GetGraphicsResetStatus() != GL_NO_ERROR;
    }
    return gl->ARB_robustness && gl->GetGraphicsResetStatusARB() != GL_NO_ERROR;
}

void gp_report_reset(gp_driver *driver) {
    driver->was_reset = true;
    gp_report(driver->error, GPUPRIM_ERROR_STATE,
              "the GPU was reset, and the GL context is lost with all its data; make a new GL "
              "context and a new gpuprim_context");
}

void gp_check_gl_context(gp_driver *driver) {
    if (driver->was_reset) {
        gp_report_reset(driver);
    } else if (!driver->gl.GetString(GL_VERSION)) {
        /* glGetString returns null for a lost context too, so the two cases look the same. */
        gp_report(driver->error, GPUPRIM_ERROR_STATE,
                  "no GL context is current on this thread, or it was lost in a GPU reset; make "
                  "current the one that was current at gpuprim_create");
    } else if (!finds_mark(driver)) {
        gp_report(driver->error, GPUPRIM_ERROR_STATE,
                  "another GL context is current on this thread; make current the one that was "
                  "current at gpuprim_create");
    }
}

void gp_check_no_reset(gp_driver *driver) {
    if (reports_reset(&driver->gl) || !finds_mark(driver)) {
        gp_report_reset(driver);
    }
}
