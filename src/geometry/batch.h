/* A batch of spatial queries, on any structure: points, boxes or rays. A query checks its batch and
 * its outputs, orders the batch where that pays, and runs a kernel built on geometry/batch.glsl. */
#ifndef GPUPRIM_GEOMETRY_BATCH_H
#define GPUPRIM_GEOMETRY_BATCH_H

#include "geometry/structure.h"

typedef struct gp_batch {
    gp_geometry_batch_part part;
    gp_count count; /* in prepare mode count.max may exceed `max`, to cover a larger build */
    uint32_t max;   /* how many queries the caller's views must have room for */
    uint32_t threads;
    uint64_t span; /* the bytes of the queries and their outputs */
} gp_batch;

/* ---- Checks ---- */

/* `structure` comes from gp_structure_claim. A work budget of 0 means the default. */
gp_batch gp_check_batch(gp_call *call, gp_view structure, const char *field, gpuprim_view queries,
                        size_t query_size, gpuprim_count count, uint32_t work_budget);

/* A batch whose queries are the structure's own items, with their count at `count_word`. */
gp_batch gp_batch_of_items(gp_call *call, gp_view structure, const gp_shape *shape,
                           uint32_t count_word, uint32_t work_budget);

/* Checks a view that has an item for each query. */
gp_view gp_check_each(gp_call *call, gp_batch *batch, const char *field, gpuprim_view view,
                      size_t item_size, unsigned flags);

/* Checks that a distance is 0 or more, possibly infinite, and returns it. */
float gp_check_distance(gp_call *call, const char *field, float distance);

/* The same for an optional limit. It returns +inf in place of 0. */
float gp_check_distance_limit(gp_call *call, const char *field, float limit);

/* ---- The order ---- */

/* Neighbouring invocations run fastest on queries that are close in space. To order a batch, take
 * keys with this function, write them with geometry/order_keys.glsl, and call gp_sort_batch. */
gp_geometry_order_keys_part gp_take_order_keys(gp_call *call, const gp_batch *batch, uint32_t bits);

/* `count` is the batch's count, or a GPU count that is 0 when the queries should stay unsorted.
 * `out_keys` is optional. */
void gp_sort_batch(gp_call *call, gp_batch *batch, gp_geometry_order_keys_part keys, gp_count count,
                   gp_view out_keys);

/* Whether there are enough points or boxes to repay the sort. */
static inline bool gp_is_worth_ordering(const gp_call *call, const gp_batch *batch) {
    return batch->count.max >= gp_device_of(call)->tuning.ordered_queries_from;
}

/* How many of a key's bits number the windows, at most 8. See batch.c. */
uint32_t gp_window_bits(const gp_call *call, const gp_batch *batch);

/* ---- Running ---- */

/* Runs the pass with an invocation for each query. */
void gp_run_batch(gp_call *call, const gp_batch *batch, gp_pass *pass);

#define GP_RUN_BATCH(call, its_batch, file, ...)                                                   \
    gp_run_batch(call, its_batch, &GP_PASS(file, .batch = (its_batch)->part, __VA_ARGS__).pass)

#endif
