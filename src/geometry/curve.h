/* Puts points or boxes in the order of a Morton curve, so that neighbours in space follow each
 * other. An item starts with its least corner and ends with its greatest: a point is both. */
#ifndef GPUPRIM_GEOMETRY_CURVE_H
#define GPUPRIM_GEOMETRY_CURVE_H

#include "core/call.h"

/* For a build: finely, at any scale, and with the items that are not finite last. */
void gp_curve_order_items(gp_call *call, gp_view items, gp_count count, gp_view out_order);

/* The order that invocations take queries in. `indices` is always there to bind. */
typedef struct gp_curve_order {
    gp_view indices;
    bool used;
} gp_curve_order;

/* For queries, if there are enough for it to pay. `output_size` is the bytes that their outputs
 * span together. */
gp_curve_order gp_curve_order_queries(gp_call *call, gp_view queries, gp_count count,
                                      uint64_t output_size);

#endif
