/* A graph of the caller's, in compressed sparse rows. */
#ifndef GPUPRIM_GRAPH_ROWS_H
#define GPUPRIM_GRAPH_ROWS_H

#include "core/call.h"

typedef struct gp_rows {
    gp_count vertex_count, edge_count;
    gp_view offsets, edges;
} gp_rows;

gp_rows gp_check_rows(gp_call *call, gpuprim_view offsets, gpuprim_count vertex_count,
                      gpuprim_view edges, gpuprim_count edge_count);

#endif
