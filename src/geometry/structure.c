/* Grids and trees as the core sees them. */
#include "core/context.h"

#include <stdlib.h>

void *gp_object_create(gp_call *call, size_t size, gpuprim_module module) {
    gp_object *object = gp_ok(call) ? calloc(1, size) : NULL;
    if (!object) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
        return NULL;
    }
    *object = (gp_object){.owner = call->gp, .module = module, .next = call->gp->objects};
    call->gp->objects = object;
    return object;
}

void gp_object_destroy(const char *name, gp_object *object) {
    gpuprim_context *gp = object->owner;
    if (gp_refuse_inner_call(gp, name)) {
        return;
    }
    gp_call *call = gp_begin(gp, name, object);
    if (call) {
        gp_storage_free(gp, &object->storage);
        (void)gp_end(call);
    }
    gp_object **link = &gp->objects;
    while (*link != object) {
        link = &(*link)->next;
    }
    *link = object->next;
    free(object);
}

const gp_object *gp_object_of(const gpuprim_context *gp, GLuint buffer) {
    const gp_object *object = buffer != 0 ? gp->objects : NULL;
    while (object && object->storage.buffer != buffer) {
        object = object->next;
    }
    return object;
}
