/* Sorts points or boxes along a Morton curve, so that neighbours in space follow each other. An
 * item's first three floats are its low corner and its last three its high one; a point is both. */
#ifndef GPUPRIM_GEOMETRY_CURVE_H
#define GPUPRIM_GEOMETRY_CURVE_H

#include "geometry/batch.h"

/* For a build: the order is as fine as floats are, and items that are not finite come last. */
void gp_curve_order_items(gp_call *call, gp_view items, gp_count count, gp_view out_order);

/* For a batch of queries, if there are enough for it to pay. */
void gp_curve_order_batch(gp_call *call, gp_batch *batch);

#endif
