/* Neighbour search: the grid, the point tree and their queries. The rules at the top of core.h hold
 * for all of them, and so do these:
 *
 * - A build copies the points, so you may overwrite them afterwards. A point's "index" is its place
 *   in the build's input, and its "slot" is its place in the structure's own order.
 * - A point with a NaN or infinite coordinate is never found, and such a query finds nothing.
 * - A squared distance is (dx*dx + dy*dy) + dz*dz in floats, on either structure.
 * - Equal input gives equal output, in the same order.
 * - The k-nearest and radius queries find the same distances on either structure, and with any
 *   cells. What may differ is the order of a radius query's points, and how ties are broken among
 *   the k nearest. */
#ifndef GPUPRIM_SPATIAL_H
#define GPUPRIM_SPATIAL_H

#include "core.h"
#include "rays.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The grid: quick to rebuild, for points of fairly even density ---- */

typedef struct gpuprim_grid gpuprim_grid;

typedef struct gpuprim_grid_desc {
    uint32_t dimensions; /* floats in a point or a query: 1, 2 or 3 (the default) */
    /* A hashed grid's cells cover all of space, and share the buckets of a hash table. The default
     * is a dense grid, whose cells cover a box. */
    bool hashed;
    /* Room for cells, at 4 bytes each. The default is twice the largest count.max so far, or what
     * the first build's bounds and cell_size need if that is more. A hashed grid's number of
     * buckets is the largest power of two that exceeds neither this nor twice the count. */
    uint32_t max_cells;
    const char *name; /* optional: shown by GL debuggers */
} gpuprim_grid_desc;

/* The grid takes GPU memory at its first build. On failure *out_grid is null. */
GPUPRIM_API gpuprim_status gpuprim_grid_create(gpuprim_context *gp, const gpuprim_grid_desc *desc,
                                               gpuprim_grid **out_grid);

/* Null is ignored. */
GPUPRIM_API void gpuprim_grid_destroy(gpuprim_context *gp, gpuprim_grid *grid);

/* Bounds and cell size change the speed of the k-nearest and radius queries, but never the
 * distances that they find. A point outside the bounds goes to the nearest border cell, and is
 * still found.
 *
 * Along a periodic axis the bounds do matter: space repeats there, with the period L = bounds_max -
 * bounds_min. Points and queries may lie outside the bounds. A coordinate x outside [bounds_min,
 * bounds_max) is first wrapped to x - floor((x - bounds_min) * (1 / L)) * L, in floats, or to
 * bounds_min if rounding leaves that outside too. The grid stores the wrapped points. If two
 * coordinates then differ by more than L / 2, L is added to the difference or subtracted from it.
 * So every query, and the GLSL module, sees each point once, at its nearest image, whatever the
 * radius. */
typedef struct gpuprim_grid_build_desc {
    gpuprim_grid *grid;
    gpuprim_view points; /* `dimensions` floats per item */
    gpuprim_count count;
    /* For dense grids only. If both are all zeros, the build derives the bounds from the points.
     * They cover the bulk of the points, and may leave out up to half of them if those lie far
     * away. Cells keep a given cell_size, and reach as far beyond the bulk as max_cells allows.
     * They are widened only if the bulk itself needs more than max_cells. */
    float bounds_min[3];
    float bounds_max[3];
    float cell_size;       /* best near the query radius; by default, chosen from points_per_cell */
    float points_per_cell; /* instead of cell_size: the mean over the bounds; default 4 */
    /* The axes that wrap at the bounds, which must then be given. If the period is not a multiple
     * of the cell size, the last cell takes the remainder, so it can be almost twice as wide. */
    bool periodic[3];
} gpuprim_grid_build_desc;

/* Replaces the grid's contents. Its buffer keeps its GL name unless count.max is larger than
 * before.
 * Errors: GPUPRIM_ERROR_VALUE if the given bounds and cell_size need more than max_cells; or if a
 * periodic axis is in a hashed grid, is beyond the grid's dimensions, or has a period below 1e-30.
 * GPUPRIM_ERROR_MISSING if an axis is periodic and there are no bounds. GPUPRIM_ERROR_LIMIT if the
 * grid, at 20 bytes per point and 4 per cell, would not fit a storage block. */
GPUPRIM_API gpuprim_status gpuprim_grid_build(gpuprim_context *gp,
                                              const gpuprim_grid_build_desc *desc);

/* The cells that a build chose. Along an axis, a point lies in cell
 * floor((p - origin) * cells_per_unit), clamped to first_cell and last_cell. A dense grid's
 * first_cell is 0, and its cells are numbered with x fastest. */
typedef struct gpuprim_grid_layout {
    float origin[3];
    float cell_size;
    int32_t first_cell[3];
    uint32_t cell_count;
    int32_t last_cell[3];
    float cells_per_unit; /* 1 / cell_size */
} gpuprim_grid_layout;

/* The views and counts all lie in `buffer`, and are for reading only. They stay valid until a build
 * with a larger count.max. Each view's offset is a multiple of 256. */
typedef struct gpuprim_grid_info {
    uint32_t buffer;            /* bind the whole of it for the GLSL module; you may also map it */
    size_t size;                /* of the buffer, in bytes */
    gpuprim_count count;        /* of slots: the build's count */
    gpuprim_count finite_count; /* of the slots that hold finite points; they come first */
    gpuprim_view sorted_points; /* 16 bytes per slot: x, y, z, then the index as a uint */
    /* One uint per slot: a permutation of all the indices, ordered by cell and ascending within a
     * cell. */
    gpuprim_view sorted_indices;
    gpuprim_count cell_count; /* of cells, or of a hashed grid's buckets */
    /* One uint per cell, plus one. Cell c has the slots from cell_starts[c] up to
     * cell_starts[c + 1]. */
    gpuprim_view cell_starts;
    gpuprim_view layout; /* one gpuprim_grid_layout */
} gpuprim_grid_info;

/* Errors: GPUPRIM_ERROR_STATE before the first build. A build in prepare mode counts. */
GPUPRIM_API gpuprim_status gpuprim_grid_get_info(gpuprim_context *gp, const gpuprim_grid *grid,
                                                 gpuprim_grid_info *out_info);

/* The outputs must have room for cell_count.max cells, as gpuprim_grid_info gives it. */
typedef struct gpuprim_grid_export_desc {
    const gpuprim_grid *grid;
    uint32_t slots_per_cell; /* required: the size of a bin */
    gpuprim_view out_loads;  /* optional: one uint per cell, the number of indices in its bin */
    /* Optional: slots_per_cell uints per cell: its lowest indices in ascending order, then
     * GPUPRIM_NONE. */
    gpuprim_view out_indices;
    gpuprim_view out_overflow; /* optional: one uint, the number of points that did not fit */
} gpuprim_grid_export_desc;

/* Writes each cell as a bin of a fixed size. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL if a cell has more than slots_per_cell points. */
GPUPRIM_API gpuprim_status gpuprim_grid_export(gpuprim_context *gp,
                                               const gpuprim_grid_export_desc *desc);

/* ---- The point tree: a kd-tree, for points of any distribution ---- */

typedef struct gpuprim_point_tree gpuprim_point_tree;

typedef struct gpuprim_point_tree_desc {
    uint32_t dimensions; /* floats in a point or a query: 1, 2 or 3 (the default) */
    const char *name;    /* optional: shown by GL debuggers */
} gpuprim_point_tree_desc;

/* The tree takes GPU memory at its first build. On failure *out_tree is null. */
GPUPRIM_API gpuprim_status gpuprim_point_tree_create(gpuprim_context *gp,
                                                     const gpuprim_point_tree_desc *desc,
                                                     gpuprim_point_tree **out_tree);

/* Null is ignored. */
GPUPRIM_API void gpuprim_point_tree_destroy(gpuprim_context *gp, gpuprim_point_tree *tree);

typedef struct gpuprim_point_tree_build_desc {
    gpuprim_point_tree *tree;
    gpuprim_view points; /* `dimensions` floats per item */
    gpuprim_count count;
} gpuprim_point_tree_build_desc;

/* Replaces the tree's contents. Its buffer keeps its GL name unless count.max is larger than
 * before.
 * Errors: GPUPRIM_ERROR_LIMIT if the tree, at 23 bytes per point, would not fit a storage block. */
GPUPRIM_API gpuprim_status gpuprim_point_tree_build(gpuprim_context *gp,
                                                    const gpuprim_point_tree_build_desc *desc);

/* The fields are those of gpuprim_grid_info; slots are in the order of the tree's leaves. */
typedef struct gpuprim_point_tree_info {
    uint32_t buffer;
    size_t size;
    gpuprim_count count;
    gpuprim_count finite_count;
    gpuprim_view sorted_points;
    gpuprim_view sorted_indices;
} gpuprim_point_tree_info;

/* Errors: GPUPRIM_ERROR_STATE before the first build. A build in prepare mode counts. */
GPUPRIM_API gpuprim_status gpuprim_point_tree_get_info(gpuprim_context *gp,
                                                       const gpuprim_point_tree *tree,
                                                       gpuprim_point_tree_info *out_info);

/* ---- Queries ----
 *
 * The descriptors share these fields:
 *
 *   grid, tree          the structure to search; set exactly one of them
 *   queries, count      the positions to search from, in any order, each of `dimensions` floats
 *   queries_are_points  instead of `queries` and `count`, and faster: query i is point i of the
 *                       last build. The outputs must have room for that build's count.max.
 *   skip_self           query i ignores point i
 *   work_budget         the most points, rows of cells and tree nodes that one query may examine;
 *                       by default GPUPRIM_DEFAULT_WORK_BUDGET, which is no limit. Only then do
 *                       many invocations share a long query.
 *
 * Errors: GPUPRIM_ERROR_STATE if the structure has not been built.
 * Faults: GPUPRIM_FAULT_WORK_BUDGET if a query runs out of budget; it gives what it has found. */

#define GPUPRIM_DEFAULT_WORK_BUDGET UINT32_MAX
#define GPUPRIM_MAX_K 256

typedef struct gpuprim_query_knn_desc {
    const gpuprim_grid *grid;
    const gpuprim_point_tree *tree;
    gpuprim_view queries;
    gpuprim_count count;
    bool queries_are_points;
    bool skip_self;
    uint32_t k;       /* required: 1 to GPUPRIM_MAX_K */
    float max_radius; /* by default, no limit */
    uint32_t work_budget;
    gpuprim_view out_indices;    /* optional: k uints per query; GPUPRIM_NONE where unused */
    gpuprim_view out_distances2; /* optional: k floats per query, squared; +inf where unused */
} gpuprim_query_knn_desc;

/* Finds the exact k nearest points, nearest first. Among equally distant points, it is unspecified
 * which comes first, and which gets the last of the k places. At least one output is needed. */
GPUPRIM_API gpuprim_status gpuprim_query_knn(gpuprim_context *gp,
                                             const gpuprim_query_knn_desc *desc);

typedef struct gpuprim_query_radius_desc {
    const gpuprim_grid *grid;
    const gpuprim_point_tree *tree;
    gpuprim_view queries;
    gpuprim_count count;
    bool queries_are_points;
    bool skip_self;
    float radius; /* has no default: 0 finds the points exactly at the query, and +inf finds all */
    uint32_t work_budget;
    /* Room for results in out_indices and out_distances2; required with either. With neither, the
     * call only counts: the offsets are not clamped, and out_count is 0. */
    uint32_t capacity;
    /* Optional: one uint per query, plus one. Query i has the results from offsets[i] up to
     * offsets[i + 1]. Offsets are clamped to `capacity`. */
    gpuprim_view out_offsets;
    gpuprim_view out_indices;    /* optional: one uint per result */
    gpuprim_view out_distances2; /* optional: one float per result, its squared distance */
    /* Optional: one uint, the number of results written. It may be the same word as `count`. */
    gpuprim_view out_count;
    gpuprim_view out_total; /* optional: one uint, the number of results found; saturates */
    /* Optional, instead of `radius`, which must then be 0: one float per query, its squared radius.
     * A negative value or NaN finds nothing, and +inf finds all points. */
    gpuprim_view radii2;
} gpuprim_query_radius_desc;

/* Lists every point whose squared distance is at most radius * radius, or at most the query's item
 * of radii2. The points are not sorted by distance. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL if the results exceed `capacity`, in which case the first ones
 * are kept; also if the total saturates. */
GPUPRIM_API gpuprim_status gpuprim_query_radius(gpuprim_context *gp,
                                                const gpuprim_query_radius_desc *desc);

typedef struct gpuprim_query_knn_grid_desc {
    const gpuprim_grid *grid;
    /* Needed with out_sums: four floats for each of the count.max points of the last build, in the
     * order of their indices. */
    gpuprim_view values;
    gpuprim_view queries;
    gpuprim_count count;
    bool queries_are_points;
    bool skip_self;
    uint32_t k;       /* required; any size */
    float max_radius; /* by default, no limit */
    uint32_t work_budget;
    /* Optional: one float per query, the squared distance of the farthest point accepted; 0 if
     * there is none. */
    gpuprim_view out_radii2;
    gpuprim_view out_counts; /* optional: one uint per query, the number of points accepted */
    gpuprim_view out_sums;   /* optional: four floats per query, the sum of their values */
} gpuprim_query_knn_grid_desc;

/* Purcell's kNN-grid search, for density estimates. It visits space from near to far. Of the first
 * k points that it meets within max_radius, the farthest sets the radius of a sphere around the
 * query. The search accepts exactly the points in that sphere. Those are at least k, if that many
 * lie within max_radius, and often several times k. At least one output is needed. */
GPUPRIM_API gpuprim_status gpuprim_query_knn_grid(gpuprim_context *gp,
                                                  const gpuprim_query_knn_grid_desc *desc);

typedef struct gpuprim_query_clusters_desc {
    const gpuprim_grid *grid;
    const gpuprim_point_tree *tree;
    float radius;         /* points within this distance are joined; has no default */
    uint32_t work_budget; /* for each point */
    /* One uint for each of the count.max points of the last build, by index: the lowest index in
     * the point's cluster, or GPUPRIM_NONE if the point is not finite. */
    gpuprim_view out_labels;
    gpuprim_view out_count; /* optional: one uint, the number of clusters */
} gpuprim_query_clusters_desc;

/* Labels the connected components of the structure's points, where two points are joined if a
 * radius query from one finds the other. A finite point with no neighbour is a cluster of its own.
 * The labels are the same on either structure. The call takes a fixed number of dispatches, and its
 * scratch does not depend on the radius. After GPUPRIM_FAULT_WORK_BUDGET, a cluster may
 * have been split into several, but separate clusters are never joined. */
GPUPRIM_API gpuprim_status gpuprim_query_clusters(gpuprim_context *gp,
                                                  const gpuprim_query_clusters_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
