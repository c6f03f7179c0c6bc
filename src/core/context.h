/* The context and the call in progress, as the files of src/core share them. */
#ifndef GPUPRIM_CORE_CONTEXT_H
#define GPUPRIM_CORE_CONTEXT_H

#include "core/call.h"
#include "core/control.h"
#include "gl/table.h"
#include "gpuprim/dispatch.h"

#define GP_CONTROL_BUFFER 0xFFFFFFFEu

/* The words of gp_args, a kernel's one uniform. shaders/lib reads the first two vectors. */
enum {
    GP_ARG_COUNT_MAX,
    GP_ARG_COUNT_SLOT,
    GP_ARG_MAX_GROUPS,
    GP_ARG_TWO,
    GP_ARG_ZEROED,
    GP_ARG_TURN,
    GP_ARG_BUFFERS = 8, /* the first word and the stride in words of each */
    GP_ARG_PARAMS = 24,
    GP_ARG_WORDS = GP_ARG_PARAMS + GP_MAX_PARAMS
};

/* A growing array. */
typedef struct gp_list {
    void *items;
    uint32_t count;
    uint32_t capacity;
} gp_list;

/* list.c: a zeroed item at the end, or null after failing the call. */
void *gp_list_add(gp_call *call, gp_list *list, size_t item_size);

/* The buffer may be GP_SCRATCH_BUFFER or GP_CONTROL_BUFFER, whose names are settled by gp_end. */
typedef struct gp_range {
    uint32_t buffer;
    uint64_t offset;
    uint64_t size;
} gp_range;

/* The two uniform blocks of a host's kernel. */
enum {
    GP_COUNT_BLOCK,
    GP_PARAMS_BLOCK,
    GP_UNIFORM_BLOCKS
};

/* A module that a host's kernel uses. */
typedef struct gp_kernel_module {
    uint32_t index; /* in the kernel's descriptor */
    gpuprim_module module;
    uint32_t binding;
    bool shares_binding; /* with a block of the host's */
} gp_kernel_module;

struct gpuprim_kernel {
    gpuprim_context *owner;
    GLuint program;
    GLint args_location;
    uint32_t threads;
    uint32_t storage_mask; /* the bindings below 8 that it uses */
    GLuint block_bindings[GP_UNIFORM_BLOCKS];
    uint32_t params_size; /* as the driver pads it; 0 if the block is unused */
    char name[sizeof((gpuprim_timing){0}.name)];
    uint32_t module_count;
    gp_kernel_module modules[];
};

/* A pass, ready to run. */
typedef struct gp_record {
    const char *name;
    GLuint program;
    gp_range ranges[GPUPRIM_MAX_BINDINGS];
    uint32_t args[GP_ARG_WORDS];
    uint32_t groups[3];
    gp_range indirect; /* in place of `groups` if its buffer is set */

    /* For a host's kernel only. */
    const gpuprim_kernel *kernel;
    const void *params;
    uint32_t params_size;
    uint32_t count_slot;
} gp_record;

typedef struct gp_checked_view {
    const char *field;
    gp_view view;
    unsigned flags;
} gp_checked_view;

struct gp_call {
    gpuprim_context *gp;
    const char *name;
    gpuprim_status status;
    gp_list records; /* of gp_record */
    gp_list checked; /* of gp_checked_view */
    uint64_t scratch_top;
    uint64_t scratch_peak;
    uint32_t zeroed_words;
    uint32_t latch_count;
    uint32_t latch_records[GP_SLOTS]; /* the pass that last wrote each slot */
};

struct gpuprim_context {
    GladGLContext gl;
    gp_device device;
    char renderer[128];
    char gl_version[128];
    bool llvmpipe;
    bool has_query_buffer;
    GLint debug_depth_limit;
    bool skip_state_restore;
    bool junk_scratch;
    bool preparing;

    GLuint mark; /* see gl_context.c */
    char mark_label[48];
    bool was_reset;

    gp_call call;
    bool in_call;
    char message[2048];

    gp_object *objects;

    gp_list programs; /* of gp_program, in program.c */
    gp_list modules;  /* of char *, the texts that gpuprim_glsl gave out */

    gp_storage scratch;
    gp_control control;
    uint32_t turn; /* even, and another for each call that runs */
    gp_storage params_ring;
    uint32_t params_cursor;

    gp_list stagings; /* of gp_staging, in staging.c */
    gpuprim_ticket last_ticket;
    gpuprim_ticket fault_ticket;
    uint32_t known_faults;

    bool timing;
    gp_list timers; /* of gp_timer, in timing.c: the first `timers_in_flight` are */
    uint32_t timers_in_flight;
    gp_list timings; /* of gpuprim_timing */
    bool timings_handed_over;
};

/* capabilities.c: loads GL, and fills in the device. */
void gp_detect(gp_call *call, const gpuprim_context_desc *desc);

/* call.c: whether a call is under way already, as when a debug callback calls the library. */
bool gp_refuse_inner_call(gpuprim_context *gp, const char *name);

/* call.c: reserves memory for the passes recorded so far, and runs them. */
void gp_flush(gp_call *call);

/* gl_context.c: makes the current GL context the one that gp_check_gl_context asks for. */
void gp_mark_gl_context(gpuprim_context *gp);
void gp_check_gl_context(gp_call *call);

/* gl_context.c: for after a read from the GPU, which a reset leaves undone. The report of a reset
 * is the host's too, and GL may give it only once, so nothing else asks for it. */
void gp_check_no_reset(gp_call *call);
void gp_fail_after_reset(gp_call *call);

/* object.c: the object whose storage the buffer is, or null. */
const gp_object *gp_object_of(const gpuprim_context *gp, GLuint buffer);

/* check.c: fails the call if the host may not use the buffer in the ways that `flags` name. */
void gp_check_owner(gp_call *call, const char *field, uint32_t buffer, unsigned flags);

/* check.c: the size of a buffer that may be read now, or 0 after failing the call. */
uint64_t gp_check_buffer(gp_call *call, const char *field, uint32_t buffer);

/* check.c: makes the next checks forget the views so far. */
void gp_forget_views(gp_call *call);

/* pass.c: a new record with its launch set for `count`, or null after failing the call. */
gp_record *gp_add_record(gp_call *call, gp_count count, uint32_t tile, uint32_t max_groups);

/* pass.c: binds the view, and gives its first word and its stride in words within the binding. */
void gp_bind_view(const gp_call *call, gp_view view, gp_range *range, uint32_t address[2]);

/* execute.c: runs the call's records. */
void gp_execute(gp_call *call);

/* execute.c: launches each record's program with no work groups. Some drivers, llvmpipe for one,
 * finish compiling only at a program's first launch. */
void gp_rehearse(gp_call *call);

#endif
