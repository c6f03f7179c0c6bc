/* Which buffers are the library's. GL reuses names, so one that the host has deleted may since have
 * become one of them. */
#include "core/context.h"

void gp_protect(gp_call *call, const gp_storage *storage) {
    const gp_storage **added =
        gp_list_add(&call->gp->error, &call->gp->protected_storage, sizeof(const gp_storage *));
    if (added) {
        *added = storage;
    }
}

void gp_unprotect(gpuprim_context *gp, const gp_storage *storage) {
    const gp_storage **all = gp->protected_storage.items;
    for (uint32_t i = 0; i < gp->protected_storage.count; i++) {
        if (all[i] == storage) {
            all[i] = all[--gp->protected_storage.count];
        }
    }
}

const gp_storage *gp_find_protected(const gpuprim_context *gp, uint32_t buffer) {
    const gp_storage *const *all = gp->protected_storage.items;
    for (uint32_t i = 0; i < gp->protected_storage.count && buffer != 0; i++) {
        if (all[i]->buffer == buffer) {
            return all[i];
        }
    }
    return NULL;
}

void gp_check_owner(gp_call *call, const char *field, uint32_t buffer, unsigned flags) {
    const gpuprim_context *gp = call->gp;
    if (!gp_ok(call)) {
        return;
    }
    if (buffer == gp->scratch.buffer || buffer == gp_control_words(gp, 0, 0).buffer ||
        gp_driver_owns(gp->driver, buffer)) {
        gp_fail(call, GPUPRIM_ERROR_BUFFER,
                "%s: buffer %u is the library's own; was one with that name deleted?", field,
                buffer);
    } else if ((flags & GP_WRITE) && !(flags & GP_REBUILT) && gp_find_protected(gp, buffer)) {
        gp_fail(call, GPUPRIM_ERROR_BUFFER,
                "%s: buffer %u is the library's own, a structure that may only be read; was one "
                "with that name deleted?",
                field, buffer);
    }
}
