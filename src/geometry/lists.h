/* Queries that each give a list of any length: one walk counts each query's results, a scan places
 * them, and a second walk writes them. */
#ifndef GPUPRIM_GEOMETRY_LISTS_H
#define GPUPRIM_GEOMETRY_LISTS_H

#include "core/call.h"

/* The fields of a descriptor. */
typedef struct gp_list_args {
    uint32_t capacity;
    gpuprim_view out_offsets;
    gpuprim_view out_indices;
    gpuprim_view out_distances2;
    gpuprim_view out_count;
    gpuprim_view out_total;
} gp_list_args;

typedef struct gp_lists {
    uint32_t capacity; /* the largest uint if the call only counts */
    bool has_results;
    gp_view offsets;
    gp_view indices;
    gp_view distances;
    gp_view count;
    gp_view total;
} gp_lists;

gp_lists gp_check_lists(gp_call *call, const gp_list_args *args, uint32_t queries);

/* From each query's count of results, writes the offsets and the totals. Gives each query's first
 * result, unclamped, and the total after the last. */
gp_view gp_place_lists(gp_call *call, const gp_lists *lists, gp_view counts, gp_count queries,
                       const char *pass_name);

#endif
