/* Creating and destroying a context, and destroying its objects. */
#include "core/context.h"

#include "gl/staging.h"

#include <stdio.h>
#include <stdlib.h>

static gpuprim_status refuse(const gpuprim_context_desc *desc, gpuprim_status status,
                             const char *text) {
    if (desc->out_message) {
        char *message = desc->out_message->text;
        size_t room = sizeof desc->out_message->text;
        (void)snprintf(message, room, "%.*s", (int)room - 1, text);
    }
    return status;
}

uint32_t gpuprim_version(void) {
    return GPUPRIM_VERSION;
}

/* Another version's descriptor may differ, so this reads only out_message, which never moves. */
static gpuprim_status refuse_version(const gpuprim_context_desc *desc, uint32_t version) {
    gpuprim_message message;
    (void)snprintf(message.text, sizeof message.text,
                   "gpuprim_create: the program was built for libgpuprim %u.%u, but this library "
                   "is %d.%d; build it again with this library's headers",
                   version >> 16, version >> 8 & 0xFF, GPUPRIM_VERSION_MAJOR,
                   GPUPRIM_VERSION_MINOR);
    return refuse(desc, GPUPRIM_ERROR_UNSUPPORTED, message.text);
}

gpuprim_status gpuprim_create_versioned(uint32_t version, const gpuprim_context_desc *desc,
                                        gpuprim_context **out_gp) {
    static const gpuprim_context_desc zeros;
    desc = desc ? desc : &zeros;
    if (!out_gp) {
        return refuse(desc, GPUPRIM_ERROR_MISSING, "gpuprim_create: out_gp is null");
    }
    *out_gp = NULL;
    if (version >> 8 != GPUPRIM_VERSION >> 8) {
        return refuse_version(desc, version);
    }
    if (!desc->get_proc_address) {
        return refuse(desc, GPUPRIM_ERROR_MISSING, "gpuprim_create: get_proc_address is null");
    }
    gpuprim_context *gp = calloc(1, sizeof *gp);
    if (!gp) {
        return refuse(desc, GPUPRIM_ERROR_MEMORY, "gpuprim_create: out of host memory");
    }
    gp_call *call = gp_begin(gp, "gpuprim_create");
    gp_open_device(call, desc);
    gpuprim_status status = refuse(desc, gp_end(call), gp->error.message);
    if (status != GPUPRIM_OK) {
        gpuprim_destroy(gp);
        return status;
    }
    gp_driver_skip_restore(gp->driver, desc->skip_state_restore);
    gp->junk_scratch = desc->test_junk_scratch;
    *out_gp = gp;
    return GPUPRIM_OK;
}

void gpuprim_destroy(gpuprim_context *gp) {
    if (!gp || gp_refuse_inner_call(gp, "gpuprim_destroy")) {
        return;
    }
    if (gp->driver) {
        /* In another GL context, the same names would be somebody else's objects. */
        bool is_current = gp_begin(gp, "gpuprim_destroy") != NULL;
        gp_free_all_objects(gp, is_current);
        if (is_current) {
            gp_storage_free(gp->driver, &gp->scratch);
            gp_storage_free(gp->driver, &gp->sparse_copy);
            gp_control_free(gp);
        }
        gp_cache_free(&gp->cache, is_current);
        gp_driver_close(gp->driver, is_current);
    }
    char **texts = gp->module_texts.items;
    for (uint32_t i = 0; i < gp->module_texts.count; i++) {
        free(texts[i]);
    }
    free(gp->module_texts.items);
    free(gp->call.launches.items);
    free(gp->call.checked.items);
    free(gp->call.latches.items);
    free(gp->call.buffers.items);
    free(gp->call.choices.items);
    free(gp->call.watched.items);
    free(gp);
}

void gp_object_destroy(gpuprim_context *gp, const char *call_name, void *handle) {
    gp_object *object = handle;
    if (!gp || !object || gp_refuse_inner_call(object->owner, call_name)) {
        return;
    }
    gp_object_mark_destroyed(object);
    gp_call *call = gp_begin(object->owner, call_name); /* this frees the marked object */
    if (call) {
        (void)gp_end(call);
    }
}

const char *gpuprim_error_message(const gpuprim_context *gp) {
    return gp ? gp->error.message : "the gpuprim_context is null";
}

gpuprim_status gpuprim_get_info(const gpuprim_context *gp, gpuprim_info *out_info) {
    if (!gp || !out_info) {
        return GPUPRIM_ERROR_MISSING;
    }
    const gp_capabilities *has = gp_capabilities_of(gp->driver);
    *out_info = (gpuprim_info){
        .renderer = has->renderer,
        .gl_version = has->version,
        .tuned = gp->device.tuned,
        .subgroup_size = gp->device.tuned ? gp->device.lanes : 0,
        .limits = gp->device.limits,
        .scratch_size = (size_t)(gp->scratch.size + gp->sparse_copy.size + gp_control_growth(gp)),
        .program_count = gp->cache.programs.count - gp->cache.unfinished,
        .es = has->es,
    };
    return GPUPRIM_OK;
}

gpuprim_status gpuprim_scratch_release(gpuprim_context *gp) {
    gp_call *call = gp_begin(gp, "gpuprim_scratch_release");
    if (!call) {
        return gp_refusal(gp);
    }
    gp_storage_free(gp->driver, &gp->scratch);
    gp_storage_free(gp->driver, &gp->sparse_copy);
    gp_staging_free(gp->driver, false);
    gp_control_shrink(call);
    return gp_end(call);
}
