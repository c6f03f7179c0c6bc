/* What a context makes for its host: a structure or a kernel. Its struct starts with a gp_object,
 * so a public handle is a pointer to one. The context frees whatever the host has not. */
#ifndef GPUPRIM_CORE_OBJECT_H
#define GPUPRIM_CORE_OBJECT_H

#include "base/list.h"
#include "core/call.h"
#include "gl/memory.h"

typedef struct gp_object {
    gpuprim_context *owner;
    bool destroyed; /* and waiting for its GL context to be current */

    /* What goes with it. Each part may be all zeros. */
    gp_storage storage; /* the host may read it, and not write it */
    uint32_t program;
    gp_receipt receipt;
    gp_list records;

    /* Set once the storage has been sparse: while it has its contents, `tag` is at that word. */
    uint32_t tag;
    uint32_t tag_word;
} gp_object;

/* A zeroed struct of `size` bytes, or null after failing the call. */
void *gp_object_create(gp_call *call, size_t size);

/* Frees an object within a call, such as the one that failed to make it. */
void gp_object_free(gp_call *call, gp_object *object);

/* context.c: a call of its own, by that name. If the GL context is not current, the next call in
 * which it is frees the object. */
void gp_object_destroy(gpuprim_context *gp, const char *call_name, void *handle);

/* Has gp_end call `commit` if the call succeeds, to update what the CPU knows of the object. */
void gp_on_success(gp_call *call, void (*commit)(gp_call *, gp_object *), gp_object *changed);

/* The object whose storage that is, or null. */
const gp_object *gp_object_of(const gpuprim_context *gp, uint32_t buffer);

/* sparse.c: if the object has a tag, the call ends by looking for it, and raises
 * GPUPRIM_FAULT_MEMORY_LOST if it is gone. Checking a view of its storage does this too. */
void gp_watch(gp_call *call, const gp_object *object);

#endif
