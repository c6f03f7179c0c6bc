/* Faults: what only the GPU can see. */
#include "core/context.h"
#include "gl/staging.h"

const char *gpuprim_fault_text(uint32_t faults) {
    switch (faults & (0u - faults)) {
    case 0:
        return "no fault";
    case GPUPRIM_FAULT_COUNT_CLAMPED:
        return "a count on the GPU was above its max, and was clamped";
    case GPUPRIM_FAULT_OUTPUT_FULL:
        return "an output was full, and results were dropped";
    case GPUPRIM_FAULT_INDEX_RANGE:
        return "an index in the input was out of range";
    case GPUPRIM_FAULT_WORK_BUDGET:
        return "a query stopped at its work budget, and is incomplete";
    case GPUPRIM_FAULT_LOOP_CUT:
        return "the driver ended a loop early, so results may be wrong";
    case GPUPRIM_FAULT_SUBGROUP_WIDTH:
        return "the driver changed its subgroup width, so kernels did not run; use the portable "
               "path";
    default:
        return "not a fault of libgpuprim";
    }
}

static gp_call *begin_fault_query(gpuprim_context *gp, const char *name, const uint32_t *out) {
    gp_call *call = gp_begin(gp, name, gp);
    if (call && !out) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "out_faults is null");
        (void)gp_end(call);
        return NULL;
    }
    return call;
}

gpuprim_status gpuprim_faults_read(gpuprim_context *gp, uint32_t *out_faults) {
    gp_call *call = begin_fault_query(gp, "gpuprim_faults_read", out_faults);
    if (!call) {
        return gp_refusal(gp);
    }
    gp->known_faults |= gp_control_read(call, GP_CONTROL_FAULTS);
    *out_faults = gp->known_faults;
    return gp_end(call);
}

gpuprim_status gpuprim_faults_poll(gpuprim_context *gp, uint32_t *out_faults) {
    gp_call *call = begin_fault_query(gp, "gpuprim_faults_poll", out_faults);
    if (!call) {
        return gp_refusal(gp);
    }
    uint32_t arrived = 0;
    if (gp->fault_ticket == 0 || gp_download_collect(call, gp->fault_ticket, &arrived)) {
        gp->known_faults |= arrived;
        gp->fault_ticket = gp_download_request(call, gp->control.storage.buffer, 0, sizeof arrived);
    }
    *out_faults = gp->known_faults;
    return gp_end(call);
}

gpuprim_status gpuprim_faults_clear(gpuprim_context *gp) {
    gp_call *call = gp_begin(gp, "gpuprim_faults_clear", gp);
    if (!call) {
        return gp_refusal(gp);
    }
    if (gp->fault_ticket != 0) {
        (void)gp_download_collect(call, gp->fault_ticket, NULL);
    }
    gp->fault_ticket = 0;
    gp->known_faults = 0;
    gp_control_spread(gp, GP_CONTROL_ZEROS, gp->control.storage.buffer, sizeof gp->known_faults);
    return gp_end(call);
}
