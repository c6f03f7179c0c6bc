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

/* Absent if the offsets are. */
typedef struct gp_segments {
    gp_view offsets;
    gp_count count;
} gp_segments;

typedef struct gp_reduce_args {
    gp_operator op;
    gp_view values; /* items have as many components as their size says */
    gp_count count;
    gp_segments segments;
    gp_view out_total;   /* optional with out_indices */
    gp_view out_indices; /* optional */
} gp_reduce_args;

void gp_reduce(gp_call *call, const gp_reduce_args *args);

typedef struct gp_scan_args {
    gp_operator op;
    bool inclusive;
    gp_view values;
    gp_count count;
    gp_segments segments;
    gp_view out_values; /* one pass if it is not `values`, else two */
    gp_view out_total;  /* optional */
} gp_scan_args;

void gp_scan(gp_call *call, const gp_scan_args *args);

typedef struct gp_key_order {
    gpuprim_type type;
    bool descending;
    uint32_t first_bit;
    uint32_t bit_count; /* never 0 */
} gp_key_order;

/* The order of uint keys that are 0 above those bits. */
static inline gp_key_order gp_low_bits(uint32_t bits) {
    return (gp_key_order){.type = GPUPRIM_U32, .bit_count = bits};
}

/* An output may be its input; otherwise the input is only read. */
typedef struct gp_sort_args {
    gp_key_order order;
    gp_view keys;
    gp_view values; /* absent with out_values present: each key's value is its index */
    gp_count count;
    gp_segments segments;
    bool radix_only;    /* even where counting would be faster */
    gp_view out_keys;   /* optional with out_values */
    gp_view out_values; /* optional */
} gp_sort_args;

/* Stable. Costs a histogram pass and one pass for every 8 bits; small counts take one dispatch. */
void gp_sort(gp_call *call, const gp_sort_args *args);

#endif
