/* The lives of a context's objects, and which buffers are the library's. */
#include "core/context.h"

#include "compile/program.h"

#include <stdlib.h>

static gp_object *add_object(gpuprim_context *gp, size_t size) {
    gp_object *object = calloc(1, size);
    gp_object **added = object ? gp_list_add(&gp->error, &gp->objects, sizeof(gp_object *)) : NULL;
    if (!added) {
        gp_report(&gp->error, GPUPRIM_ERROR_MEMORY, "out of host memory");
        free(object);
        return NULL;
    }
    object->owner = gp;
    *added = object;
    return object;
}

void *gp_object_create(gp_call *call, size_t size) {
    return gp_ok(call) ? add_object(call->gp, size) : NULL;
}

/* The last object takes its place in the list. */
static void free_object_at(gpuprim_context *gp, uint32_t index, bool is_current) {
    gp_object **all = gp->objects.items;
    gp_object *object = all[index];
    all[index] = all[--gp->objects.count];
    if (is_current) {
        gp_storage_free(gp->driver, &object->storage);
        gp_program_delete(gp->driver, object->program);
        gp_receipt_end(gp, &object->receipt);
    }
    free(object->records.items);
    free(object);
}

void gp_free_destroyed_objects(gpuprim_context *gp) {
    gp_object *const *all = gp->objects.items;
    for (uint32_t i = gp->objects.count; gp->has_destroyed_objects && i-- > 0;) {
        if (all[i]->destroyed) {
            free_object_at(gp, i, true);
        }
    }
    gp->has_destroyed_objects = false;
}

void gp_free_all_objects(gpuprim_context *gp, bool is_current) {
    while (gp->objects.count > 0) {
        free_object_at(gp, 0, is_current);
    }
    free(gp->objects.items);
}

static void mark_destroyed(gp_object *object) {
    object->destroyed = true;
    object->owner->has_destroyed_objects = true;
}

void gp_object_free(gp_call *call, gp_object *object) {
    mark_destroyed(object);
    gp_free_destroyed_objects(call->gp);
}

void gp_object_destroy(gpuprim_context *gp, const char *call_name, void *handle) {
    gp_object *object = handle;
    if (!gp || !object || gp_refuse_inner_call(object->owner, call_name)) {
        return;
    }
    mark_destroyed(object);
    gp_call *call = gp_begin(object->owner, call_name);
    if (call) {
        (void)gp_end(call);
    }
}

const gp_object *gp_object_of(const gpuprim_context *gp, uint32_t buffer) {
    const gp_object *const *all = gp->objects.items;
    for (uint32_t i = 0; i < gp->objects.count && buffer != 0; i++) {
        if (all[i]->storage.buffer == buffer) {
            return all[i];
        }
    }
    return NULL;
}

/* GL reuses names, so one that the host has deleted may since have become one of these. */
bool gp_is_private(const gpuprim_context *gp, uint32_t buffer) {
    return buffer == gp->scratch.buffer || buffer == gp->sparse_copy.buffer ||
           buffer == gp_control_words(gp, 0, 0).buffer || gp_driver_owns(gp->driver, buffer);
}

void gp_delete_buffer_later(gpuprim_context *gp, uint32_t buffer) {
    bool is_hosts = !gp_is_private(gp, buffer) && !gp_object_of(gp, buffer);
    gp_object *object = is_hosts ? add_object(gp, sizeof *object) : NULL;
    if (object) {
        object->storage.buffer = buffer;
        mark_destroyed(object);
    }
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
