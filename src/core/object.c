/* The list of a context's objects. */
#include "core/context.h"

#include "compile/program.h"
#include "gl/staging.h"

#include <stdlib.h>

void *gp_object_add(gpuprim_context *gp, size_t size) {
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
    return gp_failed(&call->gp->error) ? NULL : gp_object_add(call->gp, size);
}

/* The last object takes its place in the list. */
static void free_object_at(gpuprim_context *gp, uint32_t index, bool is_current) {
    gp_object **all = gp->objects.items;
    gp_object *object = all[index];
    all[index] = all[--gp->objects.count];
    if (is_current) {
        gp_storage_free(gp->driver, &object->storage);
        gp_program_delete(gp->driver, object->program);
        gp_download_drop(gp->driver, object->receipt.ticket);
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

void gp_object_mark_destroyed(gp_object *object) {
    object->destroyed = true;
    object->owner->has_destroyed_objects = true;
}

void gp_object_free(gp_call *call, gp_object *object) {
    gp_object_mark_destroyed(object);
    gp_free_destroyed_objects(call->gp);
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
