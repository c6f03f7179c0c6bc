/* A context's lifetime and settings. */
#include "core/context.h"

#include "compile/program.h"
#include "gl/staging.h"
#include "gl/timers.h"

#include <stdio.h>
#include <stdlib.h>

static gpuprim_status refuse(const gpuprim_context_desc *desc, gpuprim_status status,
                             const char *text) {
    if (desc && desc->out_message) {
        char *message = desc->out_message->text;
        size_t room = sizeof desc->out_message->text;
        (void)snprintf(message, room, "%.*s", (int)room - 1, text);
    }
    return status;
}

gpuprim_status gpuprim_create(const gpuprim_context_desc *desc, gpuprim_context **out_gp) {
    if (!out_gp) {
        return refuse(desc, GPUPRIM_ERROR_MISSING, "gpuprim_create: out_gp is null");
    }
    *out_gp = NULL;
    if (!desc || !desc->get_proc_address) {
        return refuse(desc, GPUPRIM_ERROR_MISSING, "gpuprim_create: get_proc_address is null");
    }
    gpuprim_context *gp = calloc(1, sizeof *gp);
    if (!gp) {
        return refuse(desc, GPUPRIM_ERROR_MEMORY, "gpuprim_create: out of host memory");
    }
    gp_call *call = gp_begin(gp, "gpuprim_create", desc);
    gp_detect(call, desc);
    gpuprim_status status = refuse(desc, gp_end(call), gp->message);
    if (status != GPUPRIM_OK) {
        gpuprim_destroy(gp);
        return status;
    }
    gp->skip_state_restore = desc->skip_state_restore;
    gp->junk_scratch = desc->test_junk_scratch;
    *out_gp = gp;
    return GPUPRIM_OK;
}

static void delete_gl_objects(gpuprim_context *gp) {
    gp_timers_delete(gp);
    gp_staging_free(gp, true);
    gp_programs_delete(gp);
    gp_storage_free(gp, &gp->scratch);
    gp_storage_free(gp, &gp->control.storage);
    gp_storage_free(gp, &gp->params_ring);
    gp->gl.DeleteVertexArrays(1, &gp->mark);
}

void gpuprim_destroy(gpuprim_context *gp) {
    if (!gp || gp_refuse_inner_call(gp, "gpuprim_destroy")) {
        return;
    }
    /* In another GL context, the same names would be somebody else's objects. */
    if (gp->mark != 0 && gp_begin(gp, "gpuprim_destroy", gp)) {
        delete_gl_objects(gp);
    }
    gp_programs_free(gp);
    char **modules = gp->modules.items;
    for (uint32_t i = 0; i < gp->modules.count; i++) {
        free(modules[i]);
    }
    free(gp->modules.items);
    free(gp->stagings.items);
    free(gp->timers.items);
    free(gp->timings.items);
    free(gp->call.records.items);
    free(gp->call.checked.items);
    free(gp);
}

gpuprim_status gpuprim_get_info(const gpuprim_context *gp, gpuprim_info *out_info) {
    if (!gp || !out_info) {
        return GPUPRIM_ERROR_MISSING;
    }
    *out_info = (gpuprim_info){
        .renderer = gp->renderer,
        .gl_version = gp->gl_version,
        .tuned = gp->device.tuned,
        .subgroup_size = gp->device.tuned ? gp->device.subgroup_size : 0,
        .limits = gp->device.limits,
        .scratch_size = (size_t)(gp->scratch.size + gp_control_growth(gp)),
        .program_count = gp->programs.count,
    };
    return GPUPRIM_OK;
}

gpuprim_status gpuprim_set_prepare_mode(gpuprim_context *gp, bool enabled) {
    if (!gp || gp_refuse_inner_call(gp, "gpuprim_set_prepare_mode")) {
        return gp_refusal(gp);
    }
    gp->preparing = enabled;
    return GPUPRIM_OK;
}

gpuprim_status gpuprim_scratch_release(gpuprim_context *gp) {
    gp_call *call = gp_begin(gp, "gpuprim_scratch_release", gp);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_storage_free(gp, &gp->scratch);
    gp_staging_free(gp, false);
    gp_control_shrink(call);
    return gp_end(call);
}
