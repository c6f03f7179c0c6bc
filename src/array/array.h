/* The array operations as steps of a larger call. Arguments are not checked again, and each
 * operation gives back the scratch that it took. */
#ifndef GPUPRIM_ARRAY_ARRAY_H
#define GPUPRIM_ARRAY_ARRAY_H

#include "core/call.h"
#include "gpuprim/array.h"

typedef struct gp_operator {
    gpuprim_type type;
    gpuprim_op op;
    bool saturate; /* u32 sums stop at 0xFFFFFFFF */
} gp_operator;

/* There are no segments if `offsets` is absent. */
typedef struct gp_segments {
    gp_view offsets;
    gp_count count;
} gp_segments;

typedef struct gp_reduce_args {
    gp_operator op;
    gp_view values; /* items have as many components as their size says */
    gp_count count;
    gp_segments segments;
    gp_view out_total;   /* optional if out_indices is present */
    gp_view out_indices; /* optional */
} gp_reduce_args;

void gp_reduce(gp_call *call, const gp_reduce_args *args);

typedef struct gp_scan_args {
    gp_operator op;
    bool inclusive;
    gp_view values;
    gp_count count;
    gp_segments segments;
    gp_view out_values; /* may be `values`, but then the scan cannot use look-back */
    gp_view out_total;  /* optional */
} gp_scan_args;

void gp_scan(gp_call *call, const gp_scan_args *args);

typedef struct gp_key_order {
    gpuprim_type type;
    bool descending;
    uint32_t first_bit;
    uint32_t bit_count; /* never 0 */
} gp_key_order;

/* The ascending order of uint keys that use only their lowest `bits` bits. */
static inline gp_key_order gp_low_bits(uint32_t bits) {
    return (gp_key_order){.type = GPUPRIM_U32, .bit_count = bits};
}

/* An output may be the same view as its input. Otherwise the input is only read. */
typedef struct gp_sort_args {
    gp_key_order order;
    gp_view keys;
    gp_view values; /* if absent, out_values gets each key's index in the input */
    gp_count count;
    gp_segments segments;
    bool radix_only;    /* even where counting would be faster */
    gp_view out_keys;   /* optional if out_values is present */
    gp_view out_values; /* optional */
} gp_sort_args;

/* Stable. Small counts take one dispatch, and others a histogram and a pass for every 8 bits.
 * Millions of keys with over 24 bits cost about three passes, however long they are. */
void gp_sort(gp_call *call, const gp_sort_args *args);

#endif
