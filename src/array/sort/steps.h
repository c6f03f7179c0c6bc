/* What the files of the sort share. */
#ifndef GPUPRIM_ARRAY_SORT_STEPS_H
#define GPUPRIM_ARRAY_SORT_STEPS_H

#include "array/steps.h"

static inline bool gp_sorts_in_place(const gp_sort_args *args) {
    return gp_same_place(args->keys, args->out_keys) ||
           (args->values.buffer != 0 && gp_same_place(args->values, args->out_values));
}

static inline gp_array_sort_items_part gp_items_part(const gp_sort_args *args) {
    return (gp_array_sort_items_part){.keys = args->keys,
                                      .values = args->values,
                                      .out_keys = args->out_keys,
                                      .out_values = args->out_values};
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

/* radix.c: the threads in a tile, and the keys for each thread. Small tiles keep the whole GPU busy
 * with fewer keys, but once there are enough keys, large tiles are faster. */
typedef struct gp_radix_shape {
    uint32_t threads;
    uint32_t rows;
} gp_radix_shape;

void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_radix_shape shape);

/* Sorts of segments use this shape too: smaller tiles would need more scratch than a plain sort. */
gp_radix_shape gp_large_radix_shape(const gp_call *call, const gp_sort_args *args);

/* Sorts the long segments, whose ends are in the zeroed words from `piece_ends` on. */
void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, uint32_t piece_ends);

/* segments.c */
void gp_sort_segments(gp_call *call, const gp_sort_args *args);

#endif
