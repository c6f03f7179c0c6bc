/* What the neighbour queries share: their checks, the order of the queries, and the pass. */
#ifndef GPUPRIM_NEIGHBOURS_QUERY_H
#define GPUPRIM_NEIGHBOURS_QUERY_H

#include "geometry/window.h"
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
    gp_view positions; /* absent if the queries are the points */
    gp_count count;
    bool skip_self;
    uint32_t work_budget;
    gp_view order; /* always bound, but only read if `ordered` */
    bool ordered;
} gp_query;

gp_query gp_query_check(gp_call *call, const gp_query_args *args);

void gp_query_check_radius(gp_call *call, float radius);

/* An optional limit, where 0 stands for +inf. */
float gp_query_check_max_radius(gp_call *call, float max_radius);

/* Runs the passes that put the queries in the structure's order, where that pays.
 * `output_size` is the bytes that the outputs span together. */
void gp_query_order(gp_call *call, gp_query *query, uint64_t output_size);

/* Runs a kernel that includes neighbours/query.glsl, adding what that file needs to the pass. */
void gp_query_run(gp_call *call, const gp_query *query, gp_pass *pass);

#endif
