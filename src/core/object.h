/* An object that a context makes for its host: a structure or a kernel. Its struct starts with a
 * gp_object, so a public handle points to one. Destroying the context frees any objects left. */
#ifndef GPUPRIM_CORE_OBJECT_H
#define GPUPRIM_CORE_OBJECT_H

#include "base/list.h"
#include "core/call.h"
#include "gl/memory.h"

typedef struct gp_object {
    gpuprim_context *owner;
    bool destroyed; /* by the host, but not freed until its GL context is current */

    /* Resources that are freed with the object. Each may be all zeros. */
    gp_storage storage; /* the host may read it, and not write it */
    uint32_t program;
    gp_receipt receipt;
    gp_list records;

    /* Set once the storage has been sparse. Word `tag_word` holds `tag` unless memory was lost. */
    uint32_t tag;
    uint32_t tag_word;
} gp_object;

/* A zeroed struct of `size` bytes, or null after failing the call. */
void *gp_object_create(gp_call *call, size_t size);

/* Frees an object during a call, for example when the call that creates it fails. */
void gp_object_free(gp_call *call, gp_object *object);

/* context.c: frees the object, in a call of its own named `call_name`. If the GL context is not
 * current, the object is freed by the next call made while it is. */
void gp_object_destroy(gpuprim_context *gp, const char *call_name, void *handle);

/* Has gp_end call `commit` if the call succeeds, to update what the CPU knows of the object. */
void gp_on_success(gp_call *call, void (*commit)(gp_call *, gp_object *), gp_object *changed);

/* The object that has this buffer as its storage, or null. */
const gp_object *gp_object_of(const gpuprim_context *gp, uint32_t buffer);

/* sparse.c: if the object has a tag, the call ends with a pass that looks for the tag, and raises
 * GPUPRIM_FAULT_MEMORY_LOST if it is gone. Checking a view of the storage also calls this. */
void gp_watch(gp_call *call, const gp_object *object);

#endif
