/* What the grid and the point tree share: one buffer of sorted points, and how builds replace it.
 * shaders/modules/neighbours/points.h has its layout. */
#ifndef GPUPRIM_NEIGHBOURS_POINT_SET_H
#define GPUPRIM_NEIGHBOURS_POINT_SET_H

#include "geometry/structure.h"
#include "shaders/modules/neighbours/points.h"

enum {
    GP_HEADER_SIZE = 4 * GP_HEADER_WORDS,
    GP_RECORD_SIZE = 16
};

/* The traits of a gp_shape. A build has one of them, and each has query kernels of its own. */
enum {
    GP_PLAIN = 1,
    GP_PERIODIC = 2
};

typedef struct gp_point_set {
    gp_structure base;
    uint32_t kind; /* GP_POINT_TREE, GP_DENSE_GRID or GP_HASHED_GRID; STRUCTURE in GLSL */
    uint32_t dimensions;
} gp_point_set;

struct gpuprim_grid {
    gp_point_set set;
    uint32_t max_cells;
};

struct gpuprim_point_tree {
    gp_point_set set;
};

/* A zeroed object of `size` bytes that starts with the set, or null with the call failed. */
void *gp_point_set_create(gp_call *call, size_t size, uint32_t kind, uint32_t dimensions,
                          const char *name);

/* ---- Builds ---- */

typedef struct gp_point_build {
    gp_point_set *set;
    gp_shape shape;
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

/* Runs the pass over the build's points. The caller sets all but `points` and DIMENSIONS. */
void gp_point_build_gather(gp_call *call, const gp_point_build *build,
                           gp_neighbours_point_set_gather_pass pass);

/* Has the structure keep the build's shape if the call succeeds. */
void gp_point_build_end(gp_call *call, const gp_point_build *build);

/* ---- Readers ---- */

typedef struct gp_point_source {
    const gp_point_set *set;
    gp_shape shape;
    gp_view whole;
} gp_point_source;

/* Checks that the handle is a grid or tree that is built, and claims its buffer for reading. */
gp_point_source gp_point_set_read(gp_call *call, const char *field, const void *handle);

/* The record and the input index of the point in each slot, and how many slots hold finite points.
 */
gp_view gp_point_source_records(gp_call *call, const gp_point_source *source);
gp_view gp_point_source_indices(gp_call *call, const gp_point_source *source);
gp_count gp_point_source_finite_count(gp_call *call, const gp_point_source *source);

/* Fills in the info that grids and trees share, and returns the shape that it describes. */
gp_shape gp_point_set_describe(gp_call *call, const char *field, const void *handle,
                               gpuprim_point_tree_info *out_info);

/* Offsets in the buffer. The indices start where the records end. */
uint64_t gp_point_records_end(const gp_shape *shape);
uint64_t gp_point_table_offset(const gp_shape *shape);

#endif
