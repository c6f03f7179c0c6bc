/* What the neighbour queries share: their checks, and the order of their batch. */
#ifndef GPUPRIM_NEIGHBOURS_QUERY_H
#define GPUPRIM_NEIGHBOURS_QUERY_H

#include "geometry/heavy.h"
#include "neighbours/point_set.h"

/* The fields that the descriptors have in common. */
typedef struct gp_query_args {
    const gpuprim_grid *grid;
    const gpuprim_point_tree *tree;
    gpuprim_view queries;
    gpuprim_count count;
    bool queries_are_points;
    bool skip_self;
    uint32_t work_budget;
} gp_query_args;

#define GP_QUERY_ARGS(desc, its_tree)                                                              \
    (&(gp_query_args){(desc)->grid, (its_tree), (desc)->queries, (desc)->count,                    \
                      (desc)->queries_are_points, (desc)->skip_self, (desc)->work_budget})

typedef struct gp_query {
    gp_point_source source;
    gp_batch batch; /* its queries are absent if they are the structure's points */
    gp_neighbours_query_part part;
} gp_query;

gp_query gp_query_check(gp_call *call, const gp_query_args *args);

/* Sorts the queries into the structure's order, where that pays. Check the outputs first, since
 * their size decides the windows. */
void gp_query_order(gp_call *call, gp_query *query);

enum {
    /* The work that a light search may need for each of its k: twice what even points take. */
    GP_WORK_A_NEIGHBOUR = 32,
    /* So few heavy queries can test every point of a grid in less time than a sort of the points
     * would take. */
    GP_MOST_QUERIES_UNSORTED = 32
};

typedef struct gp_grid_tree_args {
    uint32_t most_unsorted; /* with no more heavy queries, the tree keeps the grid's order */
    bool holds_slots;       /* in place of its index, each point has its slot in the grid */
} gp_grid_tree_args;

/* The query as the passes that answer its heavy members see it: unordered, and in a point tree.
 * For a grid this lists the build of that tree, so call it after the first run. The batch's count
 * is then that of the tree's points. */
gp_query gp_query_of_heavy(gp_call *call, const gp_query *query, gp_geometry_heavy_part heavy,
                           gp_grid_tree_args args);

/* Lists the build of a tree over the grid's points, in scratch. If it sorts them, it also sorts the
 * heavy queries, and notes a slot near each. If no query is heavy, the passes do nothing and the
 * tree's count is 0. */
gp_point_build gp_tree_over_grid(gp_call *call, const gp_query *query, gp_geometry_heavy_part heavy,
                                 gp_grid_tree_args args);

#endif
