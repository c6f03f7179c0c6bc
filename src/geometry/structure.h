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
    uint32_t max;          /* the build's count.max, which the caller's views must fit */
    uint32_t room;         /* the largest max so far, which fixes the buffer's layout */
    uint32_t most;         /* how many items a query's scratch must have room for */
    uint32_t table_room;   /* how many entries the table has room for */
    uint32_t table_limit;  /* the most entries that this build can have used */
    uint32_t segment_room; /* this and the next four are a BVH's */
    uint32_t segments;     /* 0 if it is not built in segments */
    uint32_t meshes;       /* how many it stands for in a list of meshes */
    uint32_t item_shift;   /* rows between its header and its items */
    bool cuts;             /* whether its triangles may be in pieces */
    uint64_t serial;       /* unique among the context's builds and refits; never 0 */
    uint32_t traits;       /* one bit, defined by the structure, that picks a query's kernels */
} gp_shape;

typedef struct gp_structure {
    gp_object object;
    gpuprim_module module;
    char name[256];
    gp_shape built;   /* what the buffer holds */
    gp_shape planned; /* the last build, in prepare mode or not */
    gp_shape listed;  /* the build of the call under way */
} gp_structure;

/* Like gp_object_create. Free the structure with gp_object_destroy. */
void *gp_structure_create(gp_call *call, size_t size, gpuprim_module module, const char *name);

/* Fails the call if the handle is null or belongs to another context. Returns gp_ok. */
bool gp_check_structure(gp_call *call, const char *field, const void *handle);

/* The structure that owns this buffer, or null. */
const gp_structure *gp_structure_of(const gpuprim_context *gp, uint32_t buffer);

/* ---- The buffer ---- */

/* The whole buffer as quads. The view is checked, to catch overlaps with the caller's views. */
gp_view gp_structure_claim(gp_call *call, const char *field, const gp_structure *structure,
                           unsigned access);

/* The next four functions act at once, even in prepare mode. Growing the buffer changes its name,
 * and the added bytes are junk. gp_structure_write is only for a new buffer. */
void gp_structure_reserve(gp_call *call, gp_structure *structure, uint64_t size);

/* Reserves for a structure that is read at random. A huge one gets a sparse buffer, and moves back
 * to an ordinary one once the context has seen memory lost. The structure keeps its tag at
 * `tag_word`, and its kernels must do nothing if the tag is missing. */
void gp_structure_reserve_sparse(gp_call *call, gp_structure *structure, uint64_t size,
                                 uint32_t tag_word);
void gp_structure_write(gp_call *call, const gp_structure *structure, const void *data,
                        size_t size);
void gp_structure_copy_in(gp_call *call, const gp_structure *structure, gp_range from,
                          uint64_t offset);

/* ---- Builds on the GPU ---- */

/* The shape of a new build of `count` items. The table keeps the room that it had. */
gp_shape gp_begin_build(const gp_structure *structure, gp_count count);

/* A build sets the structure's `listed`, and then passes this function to gp_on_success. */
void gp_commit_build(gp_call *call, gp_object *structure);

/* The shape of the build that a query works on, that another build starts from, and that get_info
 * describes. Each fails the call if the structure has not been built. `traits` has a bit for each
 * kind of build that the query accepts. */
gp_shape gp_shape_to_query(gp_call *call, const char *field, const gp_structure *structure,
                           uint32_t traits);
gp_shape gp_shape_to_reuse(gp_call *call, const char *field, const gp_structure *structure);
gp_shape gp_shape_to_describe(gp_call *call, const char *field, const gp_structure *structure);

#endif
