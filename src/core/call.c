/* How a call begins, and how it fails. execute.c ends it. */
#include "core/context.h"

#include "gl/current.h"

#include <stdio.h>

bool gp_refuse_inner_call(gpuprim_context *gp, const char *name) {
    /* If the outer call has failed, its message is the one to keep. */
    if (gp->in_call && !gp_failed(&gp->error)) {
        (void)snprintf(gp->error.message, sizeof gp->error.message,
                       "%s: called inside %s, from a debug callback or another thread; call it "
                       "after that has returned",
                       name, gp->error.subject);
    }
    return gp->in_call;
}

static gp_list emptied(gp_list list) {
    list.count = 0;
    return list;
}

gp_call *gp_begin(gpuprim_context *gp, const char *name) {
    if (!gp || gp_refuse_inner_call(gp, name)) {
        return NULL;
    }
    gp->in_call = true;
    gp->error.status = GPUPRIM_OK;
    gp->error.subject = name;
    gp_call *call = &gp->call;
    *call = (gp_call){.gp = gp,
                      .launches = emptied(call->launches),
                      .checked = emptied(call->checked),
                      .latches = emptied(call->latches),
                      .buffers = emptied(call->buffers),
                      .choices = emptied(call->choices),
                      .watched = emptied(call->watched)};
    if (gp->driver) {
        gp_check_gl_context(gp->driver);
    }
    if (!gp_ok(call)) {
        gp->in_call = false;
        return NULL;
    }
    gp_free_destroyed_objects(gp);
    return call;
}

gp_call *gp_begin_with(gpuprim_context *gp, const char *name, const void *desc) {
    gp_call *call = gp_begin(gp, name);
    if (call && !desc) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "the descriptor is null");
        gp->in_call = false;
        return NULL;
    }
    return call;
}

gpuprim_status gp_refusal(const gpuprim_context *gp) {
    if (!gp) {
        return GPUPRIM_ERROR_MISSING;
    }
    return gp->in_call ? GPUPRIM_ERROR_STATE : gp->error.status;
}

gp_error *gp_error_of(const gp_call *call) {
    return &call->gp->error;
}

bool gp_ok(const gp_call *call) {
    return !gp_failed(&call->gp->error);
}

void gp_fail(gp_call *call, gpuprim_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gp_report_list(&call->gp->error, status, format, arguments);
    va_end(arguments);
}

const gp_device *gp_device_of(const gp_call *call) {
    return &call->gp->device;
}
