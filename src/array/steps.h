/* What the files of src/array share among themselves. */
#ifndef GPUPRIM_ARRAY_STEPS_H
#define GPUPRIM_ARRAY_STEPS_H

#include "array/array.h"

/* operator.c */
void gp_check_scalar_type(gp_call *call, gpuprim_type type);
gp_operator gp_check_operator(gp_call *call, gpuprim_type type, gpuprim_op op);
gp_array_operator_part gp_operator_part(gp_operator op, bool indexed, bool segmented);

/* key_order.c */
gp_key_order gp_check_key_order(gp_call *call, gpuprim_type type, bool descending,
                                uint32_t first_bit, uint32_t bit_count);
uint32_t gp_key_size(gpuprim_type type);
gp_array_key_order_part gp_key_order_part(gp_key_order order);

/* gather.c: gives the size, or 4 after failing the call. */
size_t gp_check_record_size(gp_call *call, size_t record_size);

/* gather.c: fills the slots from `first` up to `end`, which are no more than the records. */
typedef struct gp_slots_args {
    const char *name;
    gp_view records, out_records;
    gp_view indices; /* one for each slot; if absent, slot i gets record i */
    gp_count record_count, first, end;
} gp_slots_args;

void gp_gather_slots(gp_call *call, const gp_slots_args *args);

/* chain.c: runs a kernel built on lib/device/chain.glsl, in one pass or two. It fills in `part`. */
typedef struct gp_chain {
    const char *totals_name; /* the name of the first pass, if there are two */
    uint32_t value_words;
    bool in_place; /* rules out look-back, which may read another tile's input */
    bool in_turn;  /* the kernel defines GP_SCAN_IN_TURN */
} gp_chain;

void gp_run_chained(gp_call *call, gp_pass *pass, gp_lib_device_chain_part *part, gp_chain chain);

/* compact.c: runs a kernel built on array/compact.glsl. The caller must have set the views, the
 * base and the capacity in `compact`. */
void gp_run_compaction(gp_call *call, gp_pass *pass, gp_array_compact_part *compact,
                       gp_lib_device_chain_part *chain, const char *totals_name);

/* histogram.c: sets the groups of a pass that strides over its keys with array/each_key.glsl. */
void gp_shape_key_visits(const gp_call *call, gp_pass *pass);

/* segments.c */
gp_segments gp_check_segments(gp_call *call, gpuprim_segments segments);

/* How many results a call gives: one for each segment, or just one if there are no segments. */
static inline uint32_t gp_result_count(gp_segments segments) {
    return segments.offsets.buffer != 0 ? segments.count.max : 1;
}

/* How items and boundaries are split into tiles: see array/segments/division.glsl. */
typedef struct gp_division {
    gp_array_segments_division_part part;
    gp_count steps;
} gp_division;

static inline uint32_t gp_most_steps(gp_segments segments, gp_count items) {
    return items.max + segments.count.max + 1;
}

/* Lists the pass that makes a division, in scratch. `tile` is in steps. gp_divide_with runs the
 * caller's kernel instead, which is built on array/segments/divide.glsl and does extra work in the
 * same pass; `divide` and `division` point to that kernel's parts, and are filled in. */
gp_division gp_divide(gp_call *call, gp_segments segments, gp_count items, uint32_t tile);
gp_division gp_divide_with(gp_call *call, gp_segments segments, gp_count items, uint32_t tile,
                           gp_pass *pass, gp_array_segments_divide_part *divide,
                           gp_array_segments_division_part *division);

/* random_reads.c: lists a sparse copy of the view and returns it, if that saves time over `reads`
 * random reads. Otherwise returns an absent view. gp_copy_to_sparse tells how to use the copy. */
gp_view gp_copy_for_random_reads(gp_call *call, gp_view view, gp_count count, gp_count reads);

#endif
