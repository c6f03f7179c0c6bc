/* Disjoint sets of nodes, for components and clusters. Between gp_start_sets and gp_label_sets, the
 * caller runs a kernel that joins sets with shaders/graph/sets.glsl. Components start their sets in
 * a kernel of their own. */
#ifndef GPUPRIM_GRAPH_SETS_H
#define GPUPRIM_GRAPH_SETS_H

#include "core/call.h"

typedef struct gp_sets {
    gp_view parents;
    gp_view labels;
} gp_sets;

/* Makes a set for each node, in scratch. The labels become GPUPRIM_NONE. */
gp_sets gp_start_sets(gp_call *call, gp_view out_labels, gp_count count);

/* Labels each of the first `count` nodes with the lowest index in its set, and counts those sets. A
 * node's index is its item of `indices` or, if that is absent, its number. */
void gp_label_sets(gp_call *call, const gp_sets *sets, gp_count count, gp_view indices,
                   gp_view out_count);

#endif
