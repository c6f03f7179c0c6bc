/* Keeps the host from passing in the library's own buffers. That can happen by accident: GL reuses
 * names, so a name that the host has deleted may now belong to one of the library's buffers. */
#include "core/context.h"

bool gp_is_private(const gpuprim_context *gp, uint32_t buffer) {
    return buffer == gp->scratch.buffer || buffer == gp->sparse_copy.buffer ||
           buffer == gp_control_words(gp, 0, 0).buffer || gp_driver_owns(gp->driver, buffer);
}

void gp_check_owner(gp_call *call, const char *field, uint32_t buffer, unsigned flags) {
    const gpuprim_context *gp = call->gp;
    if (!gp_ok(call)) {
        return;
    }
    if (gp_is_private(gp, buffer)) {
        gp_fail(call, GPUPRIM_ERROR_BUFFER,
                "%s: buffer %u is the library's own; was one with that name deleted?", field,
                buffer);
    } else if ((flags & GP_WRITE) && !(flags & GP_REBUILT) && gp_object_of(gp, buffer)) {
        gp_fail(call, GPUPRIM_ERROR_BUFFER,
                "%s: buffer %u is the library's own, a structure that may only be read; was one "
                "with that name deleted?",
                field, buffer);
    }
}
