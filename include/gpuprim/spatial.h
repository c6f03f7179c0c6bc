/* Neighbour search: the grid, the point tree and their queries. The ray tree is in rays.h. The
 * rules at the top of core.h hold for all of them, and these too:
 *
 * - A build copies the points, so the host may overwrite them afterwards. A point's index is its
 *   place in the build's input, and its slot is its place in the structure's own order.
 * - A point with a NaN or infinite coordinate is never found, and such a query finds nothing.
 * - A squared distance is (dx*dx + dy*dy) + dz*dz in floats, on either structure.
 * - Equal input gives equal output, in the same order. Another structure, or other cells, give the
 *   exact queries the same distances, but may order the points differently and break ties for the
 *   k nearest differently. */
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
    bool hashed;         /* cells cover all of space and share the buckets of a table */
    uint32_t max_cells;  /* room for cells, 4 bytes each. By default twice the largest count.max so
                            far, or what the first build's bounds and cell_size need if that is
                            more. A hashed grid's table is the largest power of two that fits, up
                            to twice the count. */
    const char *name;    /* optional: shown by GL debuggers */
} gpuprim_grid_desc;

/* The grid takes GPU memory at its first build. On failure *out_grid is null. */
GPUPRIM_API gpuprim_status gpuprim_grid_create(gpuprim_context *gp, const gpuprim_grid_desc *desc,
                                               gpuprim_grid **out_grid);

/* Null is ignored. */
GPUPRIM_API void gpuprim_grid_destroy(gpuprim_context *gp, gpuprim_grid *grid);

/* Bounds and cell size change the speed of the exact queries, never the distances that they find: a
 * point outside the bounds goes to the nearest border cell and is still found. Bounds that the
 * build derives may leave out up to 2,048 points that lie far from the rest.
 *
 * A periodic axis is the exception: space repeats along it, with the period L = bounds_max -
 * bounds_min. Points and queries may lie in any image. A coordinate x outside [bounds_min,
 * bounds_max) is first moved there: to x - floor((x - bounds_min) * (1 / L)) * L in floats, or to
 * bounds_min if rounding leaves that outside. The grid keeps the moved points. A difference of more
 * than L / 2 in size then has L added or taken away. So every query and the GLSL module see each
 * point once, at its nearest image, whatever the radius. */
typedef struct gpuprim_grid_build_desc {
    gpuprim_grid *grid;
    gpuprim_view points; /* `dimensions` floats an item */
    gpuprim_count count;
    float bounds_min[3]; /* dense grids only. If both are all zeros, the bounds are those of the */
    float bounds_max[3]; /* points, and the cells are widened if they would not fit max_cells. */
    float cell_size;     /* best near the query radius; by default it follows points_per_cell */
    float
        points_per_cell; /* in place of cell_size: the mean over the bounds; default 4. For the
                            k nearest of points that fill a volume, 0.4 k + 1 is good, up to 16. */
    bool periodic[3]; /* these axes wrap at the bounds, which must be given. Such an axis has only
                         whole cells, and its last one takes what is left over. */
} gpuprim_grid_build_desc;

/* Replaces the grid's contents. The buffer keeps its name unless count.max is larger than before.
 * Errors: GPUPRIM_ERROR_VALUE if given bounds and cell_size need more than max_cells, or if an axis
 * is periodic in a hashed grid, past the grid's dimensions, or with a period below 1e-30;
 * GPUPRIM_ERROR_MISSING if one is periodic and there are no bounds;
 * GPUPRIM_ERROR_LIMIT if the grid, 20 bytes a point and 4 a cell, is larger than a block. */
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

/* The views and counts lie in `buffer`, are for reading only, and stay where they are until a
 * build with a larger count.max. A view's offset is a multiple of 256. */
typedef struct gpuprim_grid_info {
    uint32_t buffer;             /* bind it whole for the GLSL module */
    size_t size;                 /* its bytes */
    gpuprim_count count;         /* of slots: the build's count */
    gpuprim_count finite_count;  /* of the slots that hold finite points; they come first */
    gpuprim_view sorted_points;  /* 16 bytes a slot: x, y, z, then the index as a uint */
    gpuprim_view sorted_indices; /* a uint a slot: by cell, and ascending within a cell */
    gpuprim_count cell_count;    /* of cells, or of a hashed grid's buckets */
    gpuprim_view cell_starts;    /* a uint a cell and one more: cell c has the slots from
                                    cell_starts[c] up to cell_starts[c + 1] */
    gpuprim_view layout;         /* one gpuprim_grid_layout */
} gpuprim_grid_info;

/* Errors: GPUPRIM_ERROR_STATE before the first build; one in prepare mode will do. */
GPUPRIM_API gpuprim_status gpuprim_grid_get_info(gpuprim_context *gp, const gpuprim_grid *grid,
                                                 gpuprim_grid_info *out_info);

/* The views must hold the cell_count.max cells of gpuprim_grid_info. */
typedef struct gpuprim_grid_export_desc {
    const gpuprim_grid *grid;
    uint32_t slots_per_cell;   /* required */
    gpuprim_view out_loads;    /* optional: a uint a cell, how many of its slots are in use */
    gpuprim_view out_indices;  /* optional: slots_per_cell uints a cell, its lowest indices in
                                  ascending order, then GPUPRIM_NONE */
    gpuprim_view out_overflow; /* optional: one uint, the points that got no slot */
} gpuprim_grid_export_desc;

/* Writes the grid as bins of a fixed size. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL if a cell has more points than slots. */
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
    gpuprim_view points; /* `dimensions` floats an item */
    gpuprim_count count;
} gpuprim_point_tree_build_desc;

/* Replaces the tree's contents. The buffer keeps its name unless count.max is larger than before.
 * Errors: GPUPRIM_ERROR_LIMIT if the tree, 23 bytes a point, is larger than a block. */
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

/* Errors: GPUPRIM_ERROR_STATE before the first build; one in prepare mode will do. */
GPUPRIM_API gpuprim_status gpuprim_point_tree_get_info(gpuprim_context *gp,
                                                       const gpuprim_point_tree *tree,
                                                       gpuprim_point_tree_info *out_info);

/* ---- Queries ----
 *
 * The descriptors share these fields:
 *
 *   grid, tree          exactly one of them
 *   queries, count      positions, in any order, of the structure's dimensions
 *   queries_are_points  in place of those two, and faster: query i is point i of the last build,
 *                       and the outputs must hold that build's count.max queries
 *   skip_self           query i ignores point i
 *   work_budget         the most points, rows of cells and tree nodes that one query may examine;
 *                       by default GPUPRIM_DEFAULT_WORK_BUDGET, which is no limit
 *
 * Errors: GPUPRIM_ERROR_STATE if the structure has not been built.
 * Faults: GPUPRIM_FAULT_WORK_BUDGET; such a query gives what it had found by then. */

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
    float max_radius; /* by default, none */
    uint32_t work_budget;
    gpuprim_view out_indices;    /* optional: k uints a query; GPUPRIM_NONE where unused */
    gpuprim_view out_distances2; /* optional: k floats a query, squared; +inf where unused */
} gpuprim_query_knn_desc;

/* The exact k nearest points, nearest first. Which of several equally distant points comes first,
 * or takes the last place, is open: only the distances are the same on every structure. At least
 * one output is needed. */
GPUPRIM_API gpuprim_status gpuprim_query_knn(gpuprim_context *gp,
                                             const gpuprim_query_knn_desc *desc);

typedef struct gpuprim_query_radius_desc {
    const gpuprim_grid *grid;
    const gpuprim_point_tree *tree;
    gpuprim_view queries;
    gpuprim_count count;
    bool queries_are_points;
    bool skip_self;
    float radius; /* literal: 0 finds the points at the query, and +inf all */
    uint32_t work_budget;
    uint32_t capacity;           /* results that out_indices and out_distances2 hold; required with
                                    either. With neither, the call only counts: the offsets are not
                                    clamped, and out_count is 0. */
    gpuprim_view out_offsets;    /* optional: a uint a query and one more. Query i has the results
                                    from offsets[i] up to offsets[i + 1], never past `capacity`. */
    gpuprim_view out_indices;    /* optional: a uint a result */
    gpuprim_view out_distances2; /* optional: a float a result, squared */
    gpuprim_view out_count;      /* optional: one uint, the results written. May be the word of
                                    `count`. */
    gpuprim_view out_total;      /* optional: one uint, the results wanted; saturates */
    gpuprim_view
        radii2; /* optional, in place of `radius`, which must then be 0: a float a query,
                   its squared radius. A negative one or NaN finds nothing, and +inf all. */
} gpuprim_query_radius_desc;

/* Every point whose squared distance is at most radius * radius, or the query's item of radii2, not
 * sorted by distance. So a squared distance from a k-nearest query finds that point again. At least
 * one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL, where the first results survive; also if the total saturates.
 */
GPUPRIM_API gpuprim_status gpuprim_query_radius(gpuprim_context *gp,
                                                const gpuprim_query_radius_desc *desc);

typedef struct gpuprim_query_knn_grid_desc {
    const gpuprim_grid *grid;
    gpuprim_view values; /* needed with out_sums: four floats a point, by index, for the count.max
                            points of the last build */
    gpuprim_view queries;
    gpuprim_count count;
    bool queries_are_points;
    bool skip_self;
    uint32_t k;       /* required; any size */
    float max_radius; /* by default, none */
    uint32_t work_budget;
    gpuprim_view out_radii2; /* optional: a float a query, the squared distance of the farthest
                                point accepted; 0 if there is none */
    gpuprim_view out_counts; /* optional: a uint a query, the points accepted */
    gpuprim_view out_sums;   /* optional: four floats a query, the sum of their values */
} gpuprim_query_knn_grid_desc;

/* Purcell's kNN-grid search, for density estimates. It visits cells from near to far. The first k
 * points that it meets within max_radius fix a sphere around the query, and it accepts exactly the
 * points of that sphere: at least k if that many are in reach, often several times k. At least one
 * output is needed. */
GPUPRIM_API gpuprim_status gpuprim_query_knn_grid(gpuprim_context *gp,
                                                  const gpuprim_query_knn_grid_desc *desc);

typedef struct gpuprim_query_clusters_desc {
    const gpuprim_grid *grid;
    const gpuprim_point_tree *tree;
    float radius;         /* points this near are joined; literal, as in a radius query */
    uint32_t work_budget; /* for each point */
    gpuprim_view
        out_labels;         /* a uint for each of the count.max points of the last build, by index:
                               the lowest index in its cluster, or GPUPRIM_NONE if it is not finite */
    gpuprim_view out_count; /* optional: one uint, the number of clusters */
} gpuprim_query_clusters_desc;

/* The connected components of the structure's points, where two are joined if a radius query from
 * one finds the other. A finite point with no neighbour is a cluster of its own. It takes a fixed
 * number of dispatches and keeps no list of pairs: scratch is 4 bytes a point. In the point tree,
 * a knot of many points that is much smaller than the radius costs each of them little; a grid
 * tests all its pairs. After GPUPRIM_FAULT_WORK_BUDGET a cluster may be split, but none is too
 * large. */
GPUPRIM_API gpuprim_status gpuprim_query_clusters(gpuprim_context *gp,
                                                  const gpuprim_query_clusters_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
