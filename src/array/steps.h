/* What the files of src/array share among themselves. */
#ifndef GPUPRIM_ARRAY_STEPS_H
#define GPUPRIM_ARRAY_STEPS_H

#include "array/array.h"

/* operator.c */
void gp_check_scalar_type(gp_call *call, gpuprim_type type);
gp_operator gp_check_operator(gp_call *call, gpuprim_type type, gpuprim_op op);

/* Adds the defines of array/operator.glsl. */
void gp_add_operator(gp_pass *pass, gp_operator op, bool indexed, bool segmented);

/* key_order.c */
gp_key_order gp_check_key_order(gp_call *call, gpuprim_type type, bool descending,
                                uint32_t first_bit, uint32_t bit_count);
uint32_t gp_key_size(gpuprim_type type);

/* GP_WIDE if a key is a pair of words. */
static inline unsigned gp_key_access(gp_key_order order) {
    return order.type == GPUPRIM_U64 ? GP_WIDE : 0;
}

/* Adds the defines and params of array/key_order.glsl; the second then runs the pass. */
void gp_add_key_order(gp_pass *pass, gp_key_order order);
void gp_run_ordered(gp_call *call, gp_pass *pass, gp_key_order order);

/* gather.c: the size, or 4 after failing the call. */
size_t gp_check_record_size(gp_call *call, size_t record_size);

/* chain.c: runs a kernel built on lib/device/chain.glsl, in as many passes as it needs. */
typedef struct gp_chain {
    const char *totals_name; /* of the first pass of two */
    uint32_t value_words;
    bool in_place; /* which rules out look-back, since that may read a tile that is not its own */
    bool in_turn;  /* the kernel defines GP_SCAN_IN_TURN */
} gp_chain;

void gp_run_chained(gp_call *call, const gp_pass *pass, gp_chain chain);

/* compact.c: runs a kernel built on array/compact.glsl. The pass has its name, shader and count,
 * and any params that tell the survivors. All views but the keys are optional. */
typedef struct gp_compaction {
    const char *totals_name;
    gp_view keys;
    gp_key_order order;
    gp_view records;
    gp_count base;
    uint32_t capacity;
    gp_view out_indices; /* all of its items are used, even past `capacity` */
    gp_view out_records, out_count, out_total;
} gp_compaction;

void gp_run_compaction(gp_call *call, gp_pass *pass, const gp_compaction *compaction);

/* histogram.c: shapes a pass that strides over its keys with array/each_key.glsl. */
void gp_shape_key_visits(const gp_call *call, gp_pass *pass);

/* segments.c */
gp_segments gp_check_segments(gp_call *call, gpuprim_segments segments);

/* How many results a call gives: one a segment, or one. */
static inline uint32_t gp_result_count(gp_segments segments) {
    return segments.offsets.buffer != 0 ? segments.count.max : 1;
}

/* Tiles of items and boundaries, in scratch: see array/segments/division.glsl. */
typedef struct gp_division {
    gp_segments segments;
    gp_count items;
    gp_count steps;
    uint32_t tile; /* steps */
    gp_view cuts;
} gp_division;

static inline uint32_t gp_most_steps(gp_segments segments, gp_count items) {
    return items.max + segments.count.max + 1;
}

/* `survey` is optional: the name, shader and params of a kernel built on
 * array/segments/divide.glsl, which does more in the same pass. */
gp_division gp_divide(gp_call *call, gp_segments segments, gp_count items, uint32_t tile,
                      const gp_pass *survey);

/* Adds the buffers and params of array/segments/division.glsl. */
void gp_add_division(gp_pass *pass, const gp_division *division);

static inline bool gp_sorts_in_place(const gp_sort_args *args) {
    return gp_same_place(args->keys, args->out_keys) ||
           (args->values.buffer != 0 && gp_same_place(args->values, args->out_values));
}

/* sort/network.c: `periods` 0 is the bitonic network. */
void gp_sort_network(gp_call *call, gp_key_order order, gp_view keys, gp_view values,
                     gp_count count, uint32_t periods);

/* sort/small.c: sorts up to gp_small_sort_limit keys by counting. */
uint32_t gp_small_sort_limit(const gp_call *call, gp_key_order order);
void gp_sort_small(gp_call *call, const gp_sort_args *args);

/* The same in two passes. The first gives the scratch where the sorted items wait for the second,
 * or no view if the sort is not in place, and so is done. */
gp_view gp_sort_and_park(gp_call *call, const gp_sort_args *args);
void gp_unpark(gp_call *call, const gp_sort_args *args, gp_view parked);

/* sort/radix.c: the threads of a tile, and the keys for each. Smaller tiles fill the GPU with fewer
 * keys, and larger ones are faster after that. */
typedef struct gp_radix_shape {
    uint32_t threads;
    uint32_t rows;
} gp_radix_shape;

void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_radix_shape shape);

/* Segments take it too: with smaller tiles, their state would need more scratch than a sort's. */
gp_radix_shape gp_large_radix_shape(const gp_call *call, const gp_sort_args *args);

/* sort/radix.c: sorts the long segments, whose ends are in the zeroed words from `pieces` on. */
void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, uint32_t pieces);

/* sort/segments.c */
void gp_sort_segments(gp_call *call, const gp_sort_args *args);

/* random_reads.c: runs a pass that makes `reads` reads at random of the view's items. It gets a
 * packed copy if that is faster, and otherwise the view itself. It may be run again on the view. */
typedef void gp_reader(gp_call *call, const void *args, gp_view items, gp_count reads);
void gp_read_at_random(gp_call *call, gp_view view, gp_count count, gp_count reads, gp_reader *run,
                       const void *args);

#endif
