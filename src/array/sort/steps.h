/* What the files of the sort share. */
#ifndef GPUPRIM_ARRAY_SORT_STEPS_H
#define GPUPRIM_ARRAY_SORT_STEPS_H

#include "array/steps.h"
#include "shaders/array/sort/buckets.h"
#include "shaders/array/sort/radix.h"

static inline bool gp_sorts_in_place(const gp_sort_args *args) {
    return gp_same_place(args->keys, args->out_keys) ||
           (args->values.buffer != 0 && gp_same_place(args->values, args->out_values));
}

/* Whether there are no values, and keys are single words that tie only if identical. */
static inline bool gp_has_bare_keys(const gp_sort_args *args) {
    const gpuprim_type type = args->order.type;
    return (type == GPUPRIM_U32 || type == GPUPRIM_I32) && args->order.bit_count == 32 &&
           args->out_values.buffer == 0;
}

static inline uint32_t gp_digit_count(gp_key_order order) {
    return gp_ceil_div(order.bit_count, DIGIT_BITS);
}

/* Whether each value follows its key in scratch, so that one access can move both. */
static inline bool gp_are_paired(gp_view keys, gp_view values) {
    return keys.buffer == GP_SCRATCH_BUFFER && values.buffer == GP_SCRATCH_BUFFER &&
           values.offset == keys.offset + 4;
}

static inline gp_array_sort_items_part gp_items_part(const gp_sort_args *args) {
    gp_array_sort_items_part part = {.keys = args->keys,
                                     .values = args->values,
                                     .out_keys = args->out_keys,
                                     .out_values = args->out_values,
                                     .READS_PAIRS = gp_are_paired(args->keys, args->values),
                                     .WRITES_PAIRS =
                                         gp_are_paired(args->out_keys, args->out_values)};
    if (part.READS_PAIRS) {
        part.keys.item_size = 8;
        part.values = (gp_view){0};
    }
    if (part.WRITES_PAIRS) {
        part.out_keys.item_size = 8;
        part.out_values = (gp_view){0};
    }
    return part;
}

/* The threads in a tile, and the items for each thread. */
typedef struct gp_tile_shape {
    uint32_t threads;
    uint32_t rows;
} gp_tile_shape;

static inline uint32_t gp_tile_size(gp_tile_shape shape) {
    return shape.threads * shape.rows;
}

static inline gp_array_sort_sort_tile_part gp_tile_part(const gp_sort_args *args,
                                                        gp_tile_shape shape) {
    return (gp_array_sort_sort_tile_part){.ROW_COUNT = shape.rows,
                                          .BARE_KEYS = gp_has_bare_keys(args)};
}

/* network.c: runs `periods` periods of the balanced network, or the bitonic one if that is 0. */
void gp_sort_network(gp_call *call, gp_key_order order, gp_view keys, gp_view values,
                     gp_count count, uint32_t periods);

/* small.c: sorts up to gp_small_sort_limit keys by counting. */
uint32_t gp_small_sort_limit(const gp_call *call, gp_key_order order);
void gp_sort_small(gp_call *call, const gp_sort_args *args);

/* The same in two passes. gp_sort_and_park returns the scratch where the sorted items wait for
 * gp_unpark. A sort that is not in place needs no second pass, so the view is then absent. */
gp_view gp_sort_and_park(gp_call *call, const gp_sort_args *args);
void gp_unpark(gp_call *call, const gp_sort_args *args, gp_view parked);

/* radix.c. Small tiles keep the whole GPU busy with fewer keys, but once there are enough keys,
 * large tiles are faster. */
void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_tile_shape shape, bool by_buckets);

/* Sorts of segments use this shape: smaller tiles would need more scratch than a plain sort. */
gp_tile_shape gp_longest_radix_shape(const gp_call *call, const gp_sort_args *args);

/* What the survey has found of the long segments: see shaders/array/sort/pieces.glsl. */
typedef struct gp_pieces {
    gp_array_sort_pieces_part part;
    gp_view digit_totals; /* cleared; absent on the portable path */
} gp_pieces;

void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, gp_pieces pieces);

/* tiles.c: the two runs of a kernel that is built on tile_sort.glsl. `part` is in `pass`. */
void gp_sort_tiles(gp_call *call, const gp_pass *pass, gp_array_sort_tile_sort_part *part);
void gp_retry_tiles(gp_call *call, gp_pass *pass, gp_array_sort_tile_sort_part *part);

/* buckets.c */
typedef struct gp_buckets {
    uint32_t most_depth; /* 0 in a sort without buckets */
    gp_array_sort_bucket_map_part part;
    gp_count key_count;
    gp_tile_shape shape;                    /* of the finish */
    uint32_t counters;                      /* zeroed words: the shallow plan's */
    gp_array_sort_digit_counts_part counts; /* for passes without buckets */
    gp_view cuts;
    gp_count gates[SORT_GATES];
    gp_array_sort_buckets_finish_pass finish; /* the latest */
} gp_buckets;

/* Whether buckets could pay for this sort. In prepare mode it may lower the count's max. */
bool gp_may_use_buckets(gp_call *call, gp_sort_args *args);

gp_buckets gp_plan_buckets(gp_call *call, const gp_sort_args *args,
                           gp_array_sort_digit_counts_part counts);

/* These list what runs beside a radix pass, just before it and just after it. `rest` is the sort,
 * but with that pass's input. */
void gp_buckets_before_pass(gp_call *call, gp_buckets *buckets, uint32_t pass,
                            const gp_sort_args *rest);
void gp_buckets_after_pass(gp_call *call, gp_buckets *buckets, uint32_t pass);

/* segments.c */
void gp_sort_segments(gp_call *call, const gp_sort_args *args);

#endif
