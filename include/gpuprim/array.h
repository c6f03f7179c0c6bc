/* Operations on arrays. The rules at the top of core.h hold for all of them. */
#ifndef GPUPRIM_ARRAY_H
#define GPUPRIM_ARRAY_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* There is no default type: 0 is an error. */
typedef enum gpuprim_type {
    GPUPRIM_U32 = 1,
    GPUPRIM_I32,
    GPUPRIM_F32,
    GPUPRIM_U64 /* two words, low first; as keys only */
} gpuprim_type;

/* Integer sums wrap. Float sums give the same bits on every run; in a scan, a 0 leaves the sum as
 * it was and a positive item never lowers it. Min and max skip NaN. The identities are 0, the
 * type's largest value (+inf), and its smallest (-inf). */
typedef enum gpuprim_op {
    GPUPRIM_SUM,
    GPUPRIM_MIN,
    GPUPRIM_MAX
} gpuprim_op;

/* Divides items into groups that an operation treats each on its own. Segment s has the items from
 * offsets[s] up to offsets[s + 1]: the form that runs, histograms, radius queries and a grid's
 * cell_starts all write. Items in no segment are left alone, in the outputs too. Indices count from
 * the start of the array, not of the segment. Time follows the number of items and of segments,
 * whatever their lengths. All zeros means that there is no division.
 *
 * Faults: GPUPRIM_FAULT_INDEX_RANGE if offsets decrease or pass the count of items. What the
 * outputs then hold is open, but nothing else is touched, and a sort in place loses no item. */
typedef struct gpuprim_segments {
    gpuprim_view offsets; /* count.max + 1 uints, never decreasing */
    gpuprim_count count;
} gpuprim_segments;

#define GPUPRIM_MAX_COMPONENTS 32

typedef struct gpuprim_reduce_desc {
    gpuprim_view values; /* `components` scalars an item */
    gpuprim_type type;
    uint32_t components; /* 1 (the default) to GPUPRIM_MAX_COMPONENTS, each reduced on its own */
    gpuprim_count count;
    gpuprim_op op;
    gpuprim_view out_total;    /* one item, or one a segment; the identity if there are no values.
                                  Optional with out_indices. */
    gpuprim_segments segments; /* optional */
    gpuprim_view out_indices;  /* optional, with min or max: a uint for each scalar of out_total,
                                  the lowest index that has the result, or GPUPRIM_NONE if there
                                  are no values but NaN */
} gpuprim_reduce_desc;

GPUPRIM_API gpuprim_status gpuprim_reduce(gpuprim_context *gp, const gpuprim_reduce_desc *desc);

typedef struct gpuprim_scan_desc {
    gpuprim_view values;
    gpuprim_type type;
    gpuprim_count count;
    gpuprim_op op;
    bool inclusive; /* item i takes part in output i; by default, only the items before it */
    gpuprim_view out_values; /* may be the same view as `values` */
    gpuprim_view
        out_total; /* optional: the reduction of the values; one scalar, or one a segment */
    gpuprim_segments segments; /* optional */
} gpuprim_scan_desc;

GPUPRIM_API gpuprim_status gpuprim_scan(gpuprim_context *gp, const gpuprim_scan_desc *desc);

typedef struct gpuprim_compact_desc {
    gpuprim_view flags;   /* a uint an item; non-zero keeps it */
    gpuprim_view records; /* needed with out_records */
    size_t record_size;   /* bytes, a multiple of 4; needed with out_records */
    gpuprim_count count;
    gpuprim_view base; /* optional: one uint, the number of output slots already in use */
    uint32_t capacity; /* slots in each output; count.max by default, but required with `base` */
    gpuprim_view out_indices; /* optional: a uint a slot */
    gpuprim_view out_records; /* optional: a record a slot */
    gpuprim_view out_count;   /* optional: one uint, the slots in use afterwards, base included.
                                 May be the word of `count` or of `base`. */
    gpuprim_view out_total;   /* optional: one uint, the slots wanted; saturates */
} gpuprim_compact_desc;

/* Writes the flagged items, in order. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL; the first items survive. */
GPUPRIM_API gpuprim_status gpuprim_compact(gpuprim_context *gp, const gpuprim_compact_desc *desc);

typedef struct gpuprim_expand_desc {
    gpuprim_view counts; /* a uint an item: how many outputs it emits */
    gpuprim_count count;
    uint32_t capacity;        /* slots in each output; required unless out_total is the only one */
    gpuprim_view out_sources; /* optional: a uint a slot, the item that emitted it */
    gpuprim_view out_ranks;   /* optional: a uint a slot, its place among that item's outputs */
    gpuprim_view out_count; /* optional: one uint, the slots written. May be the word of `count`. */
    gpuprim_view out_total; /* optional: one uint, the slots wanted; saturates */
} gpuprim_expand_desc;

/* Gives each item a run of output slots, in order. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL; the first slots survive. */
GPUPRIM_API gpuprim_status gpuprim_expand(gpuprim_context *gp, const gpuprim_expand_desc *desc);

typedef struct gpuprim_gather_desc {
    gpuprim_view records;
    size_t record_size; /* bytes, a multiple of 4 */
    gpuprim_count record_count;
    gpuprim_view indices; /* a uint an output */
    gpuprim_count count;  /* of indices */
    gpuprim_view out_records;
    uint32_t missing; /* each word of the record that GPUPRIM_NONE gives */
} gpuprim_gather_desc;

/* out_records[i] = records[indices[i]]. GPUPRIM_NONE gives `missing`.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE for any other index past record_count, which gives that too. */
GPUPRIM_API gpuprim_status gpuprim_gather(gpuprim_context *gp, const gpuprim_gather_desc *desc);

typedef struct gpuprim_scatter_desc {
    gpuprim_view records;
    size_t record_size;   /* bytes, a multiple of 4 */
    gpuprim_view indices; /* a uint a record */
    gpuprim_count count;
    uint32_t capacity; /* slots in out_records; count.max by default */
    gpuprim_view out_records;
} gpuprim_scatter_desc;

/* out_records[indices[i]] = records[i]. GPUPRIM_NONE writes nothing, and a slot that no index names
 * is left alone. If several name one slot, each of its words comes from any one of their records.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE for any other index past capacity; it writes nothing too. */
GPUPRIM_API gpuprim_status gpuprim_scatter(gpuprim_context *gp, const gpuprim_scatter_desc *desc);

typedef struct gpuprim_copy_desc {
    gpuprim_view records;
    size_t record_size; /* bytes, a multiple of 4 */
    gpuprim_count count;
    gpuprim_view out_records;
} gpuprim_copy_desc;

/* out_records[i] = records[i], whatever the strides. */
GPUPRIM_API gpuprim_status gpuprim_copy(gpuprim_context *gp, const gpuprim_copy_desc *desc);

typedef struct gpuprim_fill_desc {
    gpuprim_count count;
    uint32_t value;
    uint32_t step;
    gpuprim_view out_values; /* a uint an item */
} gpuprim_fill_desc;

/* out_values[i] = value + i * step, which wraps. */
GPUPRIM_API gpuprim_status gpuprim_fill(gpuprim_context *gp, const gpuprim_fill_desc *desc);

typedef enum gpuprim_sort_algorithm {
    GPUPRIM_SORT_AUTO,    /* stable; the fastest for the size */
    GPUPRIM_SORT_RADIX,   /* stable */
    GPUPRIM_SORT_BITONIC, /* Batcher's network */
    GPUPRIM_SORT_BALANCED /* Dowd's periodic network */
} gpuprim_sort_algorithm;

/* Floats order as -inf, ..., -0 = +0, ..., +inf, then every NaN, all equal. Key bits are kept.
 * The two networks sort whole 32-bit keys in place, with no scratch and no segments, and need not
 * be stable. */
typedef struct gpuprim_sort_desc {
    gpuprim_view keys; /* sorted in place, unless out_indices or out_keys is set */
    gpuprim_type key_type;
    gpuprim_view values; /* optional: a uint a key, moved with it; always in place */
    gpuprim_count count;
    bool descending;    /* reverses the order of keys; ties stay in input order */
    uint32_t first_bit; /* unsigned keys only: the lowest bit that is compared */
    uint32_t bit_count; /* unsigned keys only: how many are; by default all from first_bit up */
    gpuprim_sort_algorithm algorithm;
    uint32_t periods; /* GPUPRIM_SORT_BALANCED only: run at most this many periods. Calls add up,
                         and ceil(log2(count)) periods sort anything. By default, all. */
    gpuprim_view out_indices;  /* optional, in place of `values`: a uint a key, the input indices in
                                  sorted order. The keys are then left untouched. */
    gpuprim_segments segments; /* optional */
    gpuprim_view out_keys; /* optional: the sorted keys. `keys` is then left untouched, unless this
                              is the same view. */
} gpuprim_sort_desc;

GPUPRIM_API gpuprim_status gpuprim_sort(gpuprim_context *gp, const gpuprim_sort_desc *desc);

typedef struct gpuprim_select_desc {
    gpuprim_view keys;
    gpuprim_type key_type;
    gpuprim_count count;
    uint32_t k; /* required: the slots in each output */
    bool descending;
    gpuprim_view out_keys;    /* optional: a key a slot */
    gpuprim_view out_indices; /* optional: a uint a slot */
    gpuprim_view out_count;   /* optional: one uint, min(k, count). May be the word of `count`. */
} gpuprim_select_desc;

/* The first min(k, count) items of the stable sort, in that order, with no full sort. Slots past
 * those are left alone. At least one output is needed. */
GPUPRIM_API gpuprim_status gpuprim_select(gpuprim_context *gp, const gpuprim_select_desc *desc);

typedef struct gpuprim_runs_desc {
    gpuprim_view keys;
    gpuprim_type key_type;
    gpuprim_count count;
    uint32_t first_bit; /* these two as in a sort */
    uint32_t bit_count;
    uint32_t capacity;        /* runs in each output; count.max by default */
    gpuprim_view out_keys;    /* optional: a key a run, its first */
    gpuprim_view out_offsets; /* optional: a uint a run, and one more. Run r has the keys from
                                 offsets[r] up to offsets[r + 1]. */
    gpuprim_view out_count; /* optional: one uint, the runs written. May be the word of `count`. */
    gpuprim_view out_total; /* optional: one uint, the runs found */
} gpuprim_runs_desc;

/* Finds the longest runs of neighbouring keys that tie in the sort's order. Slots past the runs
 * written are left alone. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL; the first runs survive, each with its true end. */
GPUPRIM_API gpuprim_status gpuprim_runs(gpuprim_context *gp, const gpuprim_runs_desc *desc);

/* A value v is in bin floor((v - low) * bin_count / (high - low)), exactly. So one on the edge
 * between two bins is in the upper. For integers, low and high must be multiples of 2^-16, from
 * -2^32 to 2^32. */
typedef struct gpuprim_histogram_desc {
    gpuprim_view values;
    gpuprim_type type; /* u32, i32 or f32 */
    gpuprim_count count;
    uint32_t bin_count;       /* required */
    double low;               /* equal bins over [low, high); */
    double high;              /* if both are 0, over [0, bin_count) */
    gpuprim_view out_counts;  /* optional: a uint a bin */
    gpuprim_view out_offsets; /* optional: the exclusive sums of the counts, and one more */
    bool include_high;        /* a value equal to `high` is in the last bin */
} gpuprim_histogram_desc;

/* NaN and values outside the range are not counted. At least one output is needed.
 * Errors: GPUPRIM_ERROR_VALUE unless low < high. For floats, also unless low, high and their
 * difference fit a float, and a bin is from 2^-100 to 2^126 wide. */
GPUPRIM_API gpuprim_status gpuprim_histogram(gpuprim_context *gp,
                                             const gpuprim_histogram_desc *desc);

typedef enum gpuprim_search_mode {
    GPUPRIM_SEARCH_LOWER_BOUND, /* how many keys come before the query */
    GPUPRIM_SEARCH_UPPER_BOUND, /* how many come before it or equal it */
    GPUPRIM_SEARCH_EXACT        /* the first key that equals it, or GPUPRIM_NONE */
} gpuprim_search_mode;

typedef struct gpuprim_search_desc {
    gpuprim_view keys; /* sorted */
    gpuprim_type key_type;
    gpuprim_count key_count;
    gpuprim_view queries; /* of key_type, in any order */
    gpuprim_count count;  /* of queries */
    bool descending;      /* these three as in the gpuprim_sort that ordered the keys */
    uint32_t first_bit;
    uint32_t bit_count;
    gpuprim_search_mode mode;
    gpuprim_view out_indices; /* a uint a query */
} gpuprim_search_desc;

GPUPRIM_API gpuprim_status gpuprim_search(gpuprim_context *gp, const gpuprim_search_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
