/* Heavy queries. A batch's first run gives each query one invocation, with a cap on its work. The
 * queries that reach the cap are listed, and a later round starts them again, each divided into as
 * many parts as fill the GPU. A second round does the same for the queries whose parts reached a
 * cap too. So a call's time follows its total work, and not its longest query.
 *
 * A part is a subtree. Each invocation finds its own by descending from the root, and dividing the
 * parts among the children that the query wants. The parts are therefore in the order in which one
 * invocation would have met them, and the result does not depend on their number. */
#ifndef GPUPRIM_GEOMETRY_HEAVY_H
#define GPUPRIM_GEOMETRY_HEAVY_H

#include "geometry/batch.h"

/* The part of a kernel built on geometry/heavy.glsl, for its first run. `items` is roughly the most
 * that one query could examine. Nothing is shared if that is little, or if the host set a work
 * budget, which must stop a query where one invocation would stop. */
gp_geometry_heavy_part gp_expect_heavy(gp_call *call, const gp_batch *batch, uint32_t items);

static inline bool gp_may_be_heavy(gp_geometry_heavy_part heavy) {
    return heavy.list_room != 0;
}

/* Runs the rounds. `heavy` is the pass's own part, a copy of the first run's. */
void gp_share_heavy(gp_call *call, gp_pass *pass, gp_geometry_heavy_part *heavy);

/* Runs the pass once more on each heavy query, divided as it was in the round that finished it. */
void gp_revisit_heavy(gp_call *call, gp_pass *pass, gp_geometry_heavy_part *heavy);

#endif
