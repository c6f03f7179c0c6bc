/* A batch of spatial queries, on any structure: points, boxes or rays. A query checks its batch and
 * its outputs, orders the batch where that pays, and runs a kernel built on geometry/batch.glsl. */
#ifndef GPUPRIM_GEOMETRY_BATCH_H
#define GPUPRIM_GEOMETRY_BATCH_H

#include "geometry/structure.h"

typedef struct gp_batch {
    gp_geometry_batch_part part;
    gp_count count; /* in prepare mode, its max may be that of a larger build than `max` */
    uint32_t max;   /* the queries that the caller's views must fit */
    uint32_t threads;
    uint64_t span; /* the bytes of the queries and their outputs */
} gp_batch;

/* ---- Checks ---- */

/* `structure` is from gp_structure_claim. A work budget of 0 is the default. */
gp_batch gp_check_batch(gp_call *call, gp_view structure, const char *field, gpuprim_view queries,
                        size_t query_size, gpuprim_count count, uint32_t work_budget);

/* The structure's own items as the queries. Its buffer has their count at that word. */
gp_batch gp_batch_of_items(gp_call *call, gp_view structure, const gp_shape *shape,
                           uint32_t count_word, uint32_t work_budget);

/* Checks a view that has an item for each query. */
gp_view gp_check_each(gp_call *call, gp_batch *batch, const char *field, gpuprim_view view,
                      size_t item_size, unsigned flags);

/* Checks a distance that may be infinite, and gives it. */
float gp_check_distance(gp_call *call, const char *field, float distance);

/* ---- The order ---- */

/* Invocations that run together are fastest on queries that lie together. To order a batch, take
 * keys of that many bits, run a kernel that writes them with geometry/order_keys.glsl, and sort. */
gp_geometry_order_keys_part gp_take_order_keys(gp_call *call, const gp_batch *batch, uint32_t bits);

/* `count` is the batch's, or a GPU count that is 0 if the batch's own order will do. */
void gp_sort_batch(gp_call *call, gp_batch *batch, gp_geometry_order_keys_part keys,
                   gp_count count);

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

/* ---- Queries that each give a list of any length ---- */

typedef struct gp_list_args {
    uint32_t capacity;
    gpuprim_view out_offsets, out_indices, out_count, out_total;
    const gpuprim_view *out_distances2; /* null if the descriptor has none */
    const char *names[3];               /* of the passes that count, place and write */
} gp_list_args;

typedef struct gp_lists {
    gp_geometry_lists_part results;
    gp_geometry_list_offsets_pass offsets;
    const char *count_name, *write_name;
} gp_lists;

gp_lists gp_check_lists(gp_call *call, gp_batch *batch, const gp_list_args *args);

/* Runs a kernel built on geometry/lists.glsl twice, and fills that part. The first run counts each
 * query's results. After a scan has placed them, the second writes them. */
void gp_run_lists(gp_call *call, const gp_batch *batch, gp_lists lists, gp_pass *pass,
                  gp_geometry_lists_part *part);

#endif
