/* Queries that each give a list of any length. A kernel built on geometry/lists.glsl first counts
 * each query's results, a scan turns the counts into offsets, and the kernel then writes them. */
#ifndef GPUPRIM_GEOMETRY_LISTS_H
#define GPUPRIM_GEOMETRY_LISTS_H

#include "geometry/heavy.h"

typedef struct gp_list_args {
    uint32_t capacity;
    gpuprim_view out_offsets, out_indices, out_count, out_total;
    const gpuprim_view *out_distances2; /* null if the descriptor has none */
    const char *names[4]; /* of the passes that count, place, write, and share heavy queries */
} gp_list_args;

typedef struct gp_lists {
    gp_geometry_lists_part results;
    gp_geometry_list_offsets_pass offsets;
    gp_view counts;
    const char *count_name, *write_name, *heavy_name;
} gp_lists;

gp_lists gp_check_lists(gp_call *call, gp_batch *batch, const gp_list_args *args);

/* The struct of such a kernel's pass, by way of the parts that this file fills in. */
typedef struct gp_list_pass {
    gp_pass *pass;
    gp_geometry_lists_part *lists;
    gp_geometry_heavy_part *heavy;
} gp_list_pass;

#define GP_LIST_PASS(whole) ((gp_list_pass){&(whole).pass, &(whole).lists, &(whole).heavy})

/* Counts the results of the light queries, and finds the heavy ones. */
void gp_begin_lists(gp_call *call, const gp_batch *batch, gp_lists *lists, gp_list_pass light);

/* Does the rest. `shared` is a second struct, for the passes that share the heavy queries. */
void gp_finish_lists(gp_call *call, const gp_batch *batch, gp_lists *lists, gp_list_pass light,
                     gp_list_pass shared);

#endif
