/* What the grid and the point tree share: one buffer of sorted points, and how builds replace it.
 *
 * The buffer, with every part at a multiple of 256 bytes:
 *
 *   header   words 0 to 11: a grid's gpuprim_grid_layout
 *            words 12 to 15: the count, the finite count, the table's offset in quads, and 2
 *            word 16: whether the grid is hashed, or the log2 of the tree's leaf size
 *            word 17: gp_object_tag; no kernel writes it
 *            word 18: whether a grid's bounds are derived, and so words 20 to 26 mean anything
 *            word 19: 0
 *            words 20 to 26: a box's low corner, the number of strays outside it, its high corner
 *   records  a quad a slot: x, y, z, index
 *   indices  a word a slot
 *   table    the grid's cell starts and then its strays' cells, ascending; or the tree's nodes
 *
 * A header of zeros, but for the tag, is an empty structure. */
#ifndef GPUPRIM_NEIGHBOURS_POINT_SET_H
#define GPUPRIM_NEIGHBOURS_POINT_SET_H

#include "core/call.h"
#include "gpuprim/spatial.h"

enum {
    GP_HEADER_SIZE = 256,
    GP_HEADER_CELL_COUNT = 7,
    GP_HEADER_COUNT = 12,
    GP_HEADER_FINITE_COUNT = 13,
    GP_HEADER_TAG = 17,
    GP_RECORD_SIZE = 16
};

/* As STRUCTURE in GLSL. */
typedef enum gp_structure {
    GP_POINT_TREE,
    GP_DENSE_GRID,
    GP_HASHED_GRID
} gp_structure;

/* What the CPU knows of one build. */
typedef struct gp_point_shape {
    bool valid;
    bool gpu_count;
    bool may_have_strays; /* a grid whose bounds are derived */
    uint32_t max;
    uint32_t point_room; /* the largest max so far, which places the parts */
    uint32_t cell_room;
    uint32_t cell_limit; /* the most cells that this build can have chosen */
} gp_point_shape;

typedef struct gp_point_set {
    gp_object object;
    gp_structure structure;
    uint32_t dimensions;
    char name[64];
    gp_point_shape built;   /* what the buffer holds */
    gp_point_shape planned; /* the last build, in prepare mode or not */
} gp_point_set;

struct gpuprim_grid {
    gp_point_set set;
    uint32_t max_cells;
};

struct gpuprim_point_tree {
    gp_point_set set;
};

/* A zeroed object of `size` bytes that starts with the set, or null with the call failed. */
void *gp_point_set_create(gp_call *call, size_t size, gp_structure structure, uint32_t dimensions,
                          const char *name);

/* Whether the set is there and belongs to `gp`; fails the call if not. */
bool gp_point_set_check(gp_call *call, const gpuprim_context *gp, const char *field,
                        const gp_point_set *set);

/* Sorts keys of `bits` bits and gives the permutation. Fewer items have shorter keys, so prepare
 * mode readies those sorts too. `out_keys` may be `keys`. */
void gp_sort_short_keys(gp_call *call, gp_view keys, uint32_t bits, gp_count count,
                        gp_view out_keys, gp_view out_order);

/* ---- Builds ---- */

typedef struct gp_point_build {
    gp_point_set *set;
    gp_point_shape shape;
    gp_view points;
    gp_count count;

    /* Parts of the buffer, from gp_point_build_reserve. */
    gp_view whole;
    gp_view header;
    gp_view records;
    gp_view indices;
    gp_view table;
} gp_point_build;

gp_point_build gp_point_build_begin(gp_call *call, const char *field, gp_point_set *set,
                                    gpuprim_view points, gpuprim_count count);
void gp_point_build_reserve(gp_call *call, gp_point_build *build, uint64_t table_items,
                            size_t table_item_size);

/* Writes `records` in `order` or, if both are absent, records of the build's points. With
 * `out_boxes`, which must be zeros, also the box of each run of 2^run_shift of them. */
typedef struct gp_point_gather {
    gp_view records;
    gp_view order;
    gp_view out_records;
    gp_view out_boxes;
    uint32_t run_shift;
} gp_point_gather;

void gp_point_build_gather(gp_call *call, const gp_point_build *build, const gp_point_gather *args);

/* Ends the call, and keeps the shape if it succeeded. */
gpuprim_status gp_point_build_end(gp_call *call, const gp_point_build *build);

/* ---- Readers ---- */

typedef struct gp_point_source {
    const gp_point_set *set;
    gp_point_shape shape; /* what the caller's views must fit */
    uint32_t most_points; /* what scratch must fit: the call may be prepared for any build so far */
    gp_view whole;
} gp_point_source;

/* Checks that the set is built, and claims its buffer for reading. */
gp_point_source gp_point_set_read(gp_call *call, const gpuprim_context *gp, const char *field,
                                  const gp_point_set *set);

/* The parts that both structures show to the host; also the shape that they belong to. */
gp_point_shape gp_point_set_describe(gp_call *call, const gpuprim_context *gp, const char *field,
                                     const gp_point_set *set, gpuprim_point_tree_info *out_info);

uint64_t gp_point_table_offset(const gp_point_shape *shape);

#endif
