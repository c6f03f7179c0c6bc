/* Puts points or boxes in the order of a Morton curve, so that neighbours in space follow each
 * other. An item starts with its least corner and ends with its greatest: a point is both. */
#ifndef GPUPRIM_GEOMETRY_CURVE_H
#define GPUPRIM_GEOMETRY_CURVE_H

#include "geometry/batch.h"

/* For a build: finely, at any scale, and with the items that are not finite last. */
void gp_curve_order_items(gp_call *call, gp_view items, gp_count count, gp_view out_order);

/* For a batch of queries, if there are enough for it to pay. */
void gp_curve_order_batch(gp_call *call, gp_batch *batch);

#endif
