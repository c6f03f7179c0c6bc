/* Faults: the errors that only the GPU can detect. */
#include "core/context.h"

#include "gl/staging.h"

gpuprim_status gpuprim_faults_read(gpuprim_context *gp, uint32_t *out_faults) {
    gp_call *call = gp_begin(gp, "gpuprim_faults_read");
    if (!call) {
        return gp_refusal(gp);
    }
    if (GP_REQUIRE(call, out_faults)) {
        gp_note_faults(gp, gp_control_read(call, GP_CONTROL_FAULTS));
        *out_faults = gp->known_faults;
    }
    return gp_end(call);
}

gpuprim_status gpuprim_faults_poll(gpuprim_context *gp, uint32_t *out_faults) {
    gp_call *call = gp_begin(gp, "gpuprim_faults_poll");
    if (!call) {
        return gp_refusal(gp);
    }
    if (!GP_REQUIRE(call, out_faults)) {
        return gp_end(call);
    }
    uint32_t arrived = 0;
    if (gp->fault_ticket == 0 || gp_download_collect(gp->driver, gp->fault_ticket, &arrived)) {
        gp_note_faults(gp, arrived);
        gp_range word = gp_control_words(gp, GP_CONTROL_FAULTS, 1);
        gp->fault_ticket = gp_download_request(gp->driver, word.buffer, word.offset, word.size);
    }
    *out_faults = gp->known_faults;
    return gp_end(call);
}

gpuprim_status gpuprim_faults_clear(gpuprim_context *gp) {
    gp_call *call = gp_begin(gp, "gpuprim_faults_clear");
    if (!call) {
        return gp_refusal(gp);
    }
    gp_download_drop(gp->driver, gp->fault_ticket);
    gp->fault_ticket = 0;
    gp->known_faults = 0;
    gp_control_clear(gp, GP_CONTROL_FAULTS);
    return gp_end(call);
}
