/* The base of every structure: an object of a context, whose data is one buffer that a GLSL module
 * reads. Its struct starts with a gp_structure, so a public handle is a pointer to one. */
#ifndef GPUPRIM_GEOMETRY_STRUCTURE_H
#define GPUPRIM_GEOMETRY_STRUCTURE_H

#include "core/object.h"
#include "shaders/geometry/tag.h"

/* What the CPU knows of one build on the GPU. The buffer holds items, then a table over them. */
typedef struct gp_shape {
    bool valid;
    bool gpu_count;
    uint32_t max;         /* the build's count.max, which the caller's views must fit */
    uint32_t room;        /* the largest max so far, which places the parts */
    uint32_t most;        /* the items that a query's scratch must fit */
    uint32_t table_room;  /* entries */
    uint32_t table_limit; /* the most entries that this build can have used */
    uint64_t serial;      /* no other build or refit in the context has it; never 0 */
    uint32_t traits;      /* one of the structure's own bits, which picks a query's kernels */
} gp_shape;

typedef struct gp_structure {
    gp_object object;
    gpuprim_module module;
    char name[256];
    gp_shape built;   /* what the buffer holds */
    gp_shape planned; /* the last build, in prepare mode or not */
    gp_shape listed;  /* the build of the call under way */
} gp_structure;

/* As gp_object_create. gp_object_destroy ends it. */
void *gp_structure_create(gp_call *call, size_t size, gpuprim_module module, const char *name);

/* Fails the call unless the handle is a structure of its context. Gives gp_ok. */
bool gp_check_structure(gp_call *call, const char *field, const void *handle);

/* The structure whose buffer that is, or null. */
const gp_structure *gp_structure_of(const gpuprim_context *gp, uint32_t buffer);

/* ---- The buffer ---- */

/* All of it as quads: a checked view, so that the caller's own cannot overlap it unnoticed. */
gp_view gp_structure_claim(gp_call *call, const char *field, const gp_structure *structure,
                           unsigned access);

/* These act at once, in prepare mode too. Growth changes the buffer's name, and new bytes are junk.
 * A write is only for a new buffer. */
void gp_structure_reserve(gp_call *call, gp_structure *structure, uint64_t size);

/* The same for a structure that is read at random, and has its tag at that word. A huge one gets a
 * sparse buffer, and leaves it again once the context has seen memory lost. Its kernels must do
 * nothing without the tag. */
void gp_structure_reserve_sparse(gp_call *call, gp_structure *structure, uint64_t size,
                                 uint32_t tag_word);
void gp_structure_write(gp_call *call, const gp_structure *structure, const void *data,
                        size_t size);
void gp_structure_copy_in(gp_call *call, const gp_structure *structure, gp_range from,
                          uint64_t offset);

/* ---- Builds on the GPU ---- */

/* The shape of a build of that many items, with the table as it was. */
gp_shape gp_begin_build(const gp_structure *structure, gp_count count);

/* A build sets `listed`, and passes this to gp_on_success. */
void gp_commit_build(gp_call *call, gp_object *structure);

/* The build that a query works on, the one that another build starts from, and the one that
 * get_info describes. Each fails the call if there is none. `traits` are those that the query
 * takes. */
gp_shape gp_shape_to_query(gp_call *call, const char *field, const gp_structure *structure,
                           uint32_t traits);
gp_shape gp_shape_to_reuse(gp_call *call, const char *field, const gp_structure *structure);
gp_shape gp_shape_to_describe(gp_call *call, const char *field, const gp_structure *structure);

#endif
