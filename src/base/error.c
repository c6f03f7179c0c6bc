/* Statuses and messages. */
#include "core/context.h"

#include <stdarg.h>
#include <stdio.h>

const char *gpuprim_status_text(gpuprim_status status) {
    switch (status) {
#define STATUS_CASE(name, text)                                                                    \
    case name:                                                                                     \
        return text;
        GPUPRIM_STATUS_LIST(STATUS_CASE)
    }
    return "not a status of libgpuprim";
}

const char *gpuprim_error_message(const gpuprim_context *gp) {
    return gp ? gp->message : "the gpuprim_context is null";
}

bool gp_ok(const gp_call *call) {
    return call->status == GPUPRIM_OK;
}

void gp_fail(gp_call *call, gpuprim_status status, const char *format, ...) {
    if (!gp_ok(call)) {
        return;
    }
    call->status = status;
    char *message = call->gp->message;
    size_t used = (size_t)snprintf(message, sizeof call->gp->message, "%s: ", call->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, sizeof call->gp->message - used, format, arguments);
    va_end(arguments);
}
