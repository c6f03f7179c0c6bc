/* The structs of the context and its current call. Primitives need only call.h, not this file. */
#ifndef GPUPRIM_CORE_CONTEXT_H
#define GPUPRIM_CORE_CONTEXT_H

#include "compile/cache.h"
#include "core/call.h"
#include "core/control.h"
#include "core/object.h"
#include "gl/launch.h"

typedef struct gp_checked_view {
    const char *field;
    gp_view view;
    unsigned flags;
} gp_checked_view;

typedef struct gp_known_buffer {
    uint32_t name;
    uint64_t size;
} gp_known_buffer;

struct gp_call {
    gpuprim_context *gp;
    gp_list launches; /* of gp_launch, with stand-ins for the buffers that may yet grow */
    gp_list checked;  /* of gp_checked_view */
    gp_list latches;  /* of gp_latch */
    gp_list buffers;  /* of gp_known_buffer: those that have passed their check */
    gp_list watched;  /* of const gp_object * */
    gp_list choices;  /* what gp_foresees has been asked, in order */
    gp_receipt *receipt;
    gp_object *changed; /* see gp_on_success */
    void (*commit)(gp_call *call, gp_object *changed);
    uint64_t scratch_top;
    uint64_t scratch_peak;
    uint64_t sparse_peak;
    uint32_t latches_taken; /* less those that a rewind gave back */
    uint32_t zeroed_words;
    uint32_t zeroed_peak; /* the largest zeroed_words of all the listings */
};

struct gpuprim_context {
    gp_error error;
    gp_driver *driver;
    gp_cache cache;
    gp_device device;
    bool junk_scratch;
    bool preparing;
    bool in_background; /* preparing, with no wait for the compiler */

    bool in_call;
    gp_call call;

    gp_storage scratch;
    gp_storage sparse_copy;
    gp_control control;
    gpuprim_ticket fault_ticket;
    uint32_t known_faults;

    uint64_t build_count; /* builds of all structures so far: the source of their serials */
    gp_list objects;      /* of gp_object * */
    bool has_destroyed_objects;
    gp_list module_texts; /* of char *: what gpuprim_glsl gave out */
};

/* call.c: whether a call is under way already, as when a debug callback calls the library. */
bool gp_refuse_inner_call(gpuprim_context *gp, const char *name);

/* device.c: opens the driver, and chooses the limits, the path and the tuning. */
void gp_open_device(gp_call *call, const gpuprim_context_desc *desc);

/* object.c: the first runs when a call starts, and the second when the context is destroyed. */
void gp_free_destroyed_objects(gpuprim_context *gp);
void gp_free_all_objects(gpuprim_context *gp, bool is_current);

/* object.c: gp_object_create without a call; and marking an object for the next call to free. */
void *gp_object_add(gpuprim_context *gp, size_t size);
void gp_object_mark_destroyed(gp_object *object);

/* owner.c: whether the buffer is one that the library keeps to itself. */
bool gp_is_private(const gpuprim_context *gp, uint32_t buffer);

/* owner.c: fails the call if the host may not use the buffer in the ways that `flags` name. */
void gp_check_owner(gp_call *call, const char *field, uint32_t buffer, unsigned flags);

/* check.c: forgets the views checked so far, so that later views may overlap them. */
void gp_forget_views(gp_call *call);

/* pass.c: a new launch with its groups set for `count`, or null after failing the call. */
gp_launch *gp_add_launch(gp_call *call, gp_count count, uint32_t tile, uint32_t max_groups);

/* pass.c: binds the view, and gives its first word and its stride in words within the binding. */
void gp_bind_view(const gp_call *call, gp_view view, gp_range *range, uint32_t address[2]);

/* count.c: makes the passes that latch counts, in the launches that gp_latch_count reserved. */
void gp_finish_latches(gp_call *call);

/* sparse.c: lists a pass that checks the tag of each object given to gp_watch. */
void gp_check_watched(gp_call *call);

/* sparse.c: records faults read from the GPU. After a loss of memory, no new buffer is sparse. */
void gp_note_faults(gpuprim_context *gp, uint32_t faults);

/* receipt.c: after a call's launches, starts the download of its receipt, if it asked for one. */
void gp_receipt_request(gp_call *call);

/* execute.c: waits for the listed passes to compile, reserves their memory, and runs them. */
void gp_flush(gp_call *call);

#endif
