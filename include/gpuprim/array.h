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
    GPUPRIM_U64 /* two words, the low one first; only for keys */
} gpuprim_type;

/* Integer sums wrap. Floats are added in a fixed order, so a sum has the same bits on every run on
 * one device and path. In a scan of floats, an item of 0 leaves the sum unchanged, and a positive
 * item never lowers it. Min and max skip NaN, and take -0 to be below +0.
 *
 * With no items, the result is the operator's identity: 0 for a sum, the type's largest value
 * (+inf) for min, and its smallest (-inf) for max. */
typedef enum gpuprim_op {
    GPUPRIM_SUM,
    GPUPRIM_MIN,
    GPUPRIM_MAX
} gpuprim_op;

/* Divides the items into groups that an operation treats separately. Segment s has the items from
 * offsets[s] up to offsets[s + 1]. Items in no segment are left unchanged, in the outputs too.
 * Indices count from the start of the array, not of the segment. If this struct is all zeros, the
 * operation treats the array as a whole.
 *
 * Faults: GPUPRIM_FAULT_INDEX_RANGE if the offsets decrease or exceed the count of items. The
 * contents of the outputs are then unspecified, but nothing else is written, and a sort in place
 * loses no item. */
typedef struct gpuprim_segments {
    gpuprim_view offsets; /* count.max + 1 uints, never decreasing */
    gpuprim_count count;  /* of segments */
} gpuprim_segments;

#define GPUPRIM_MAX_COMPONENTS 32

typedef struct gpuprim_reduce_desc {
    gpuprim_view values; /* `components` scalars per item */
    gpuprim_type type;
    uint32_t components; /* 1 (the default) to GPUPRIM_MAX_COMPONENTS, each reduced separately */
    gpuprim_count count;
    gpuprim_op op;
    gpuprim_view out_total;    /* one item, or one per segment; optional if out_indices is set */
    gpuprim_segments segments; /* optional */
    /* Optional, with min or max: one uint for each scalar of out_total. It is the lowest index of
     * an item that has the result, or GPUPRIM_NONE if there are no items or all are NaN. */
    gpuprim_view out_indices;
} gpuprim_reduce_desc;

GPUPRIM_API gpuprim_status gpuprim_reduce(gpuprim_context *gp, const gpuprim_reduce_desc *desc);

typedef struct gpuprim_scan_desc {
    gpuprim_view values;
    gpuprim_type type;
    gpuprim_count count;
    gpuprim_op op;
    bool inclusive; /* output i includes item i; by default it covers only the items before i */
    gpuprim_view out_values;   /* may be the same view as `values` */
    gpuprim_view out_total;    /* optional: the total of all values, or one per segment */
    gpuprim_segments segments; /* optional */
} gpuprim_scan_desc;

/* The running sum, minimum or maximum. A segment's total has exactly the bits of its last inclusive
 * result. */
GPUPRIM_API gpuprim_status gpuprim_scan(gpuprim_context *gp, const gpuprim_scan_desc *desc);

typedef struct gpuprim_compact_desc {
    gpuprim_view flags;   /* one uint per item; non-zero keeps the item */
    gpuprim_view records; /* needed with out_records */
    size_t record_size;   /* bytes, a multiple of 4; needed with out_records */
    gpuprim_count count;
    /* Optional, to append: one uint, the number of output slots already in use. */
    gpuprim_view base;
    uint32_t capacity; /* slots in each output; count.max by default, but required with `base` */
    gpuprim_view out_indices; /* optional: one uint per slot */
    gpuprim_view out_records; /* optional: one record per slot */
    /* Optional: one uint, the number of slots in use afterwards, including `base`. It may be the
     * same word as `count` or `base`. */
    gpuprim_view out_count;
    gpuprim_view out_total; /* optional: one uint, the number of slots needed; saturates */
} gpuprim_compact_desc;

/* Writes the flagged items to consecutive slots of the outputs, in order. It cannot work in place.
 * At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL if they exceed `capacity`; the first items are kept. */
GPUPRIM_API gpuprim_status gpuprim_compact(gpuprim_context *gp, const gpuprim_compact_desc *desc);

typedef struct gpuprim_expand_desc {
    gpuprim_view counts; /* one uint per item: how many output slots it gets */
    gpuprim_count count;
    uint32_t capacity; /* slots in each output; required unless out_total is the only output */
    gpuprim_view out_sources; /* optional: one uint per slot, the index of its item */
    gpuprim_view out_ranks;   /* optional: one uint per slot, its place among that item's slots */
    /* Optional: one uint, the number of slots written. It may be the same word as `count`. */
    gpuprim_view out_count;
    gpuprim_view out_total; /* optional: one uint, the number of slots needed; saturates */
} gpuprim_expand_desc;

/* Gives each item consecutive output slots, in order. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL if they exceed `capacity`; the first slots are kept. */
GPUPRIM_API gpuprim_status gpuprim_expand(gpuprim_context *gp, const gpuprim_expand_desc *desc);

typedef struct gpuprim_gather_desc {
    gpuprim_view records;
    size_t record_size; /* bytes, a multiple of 4 */
    gpuprim_count record_count;
    gpuprim_view indices; /* one uint per output */
    gpuprim_count count;  /* of indices */
    gpuprim_view out_records;
    uint32_t missing; /* fills each word of an output record whose index is GPUPRIM_NONE */
} gpuprim_gather_desc;

/* out_records[i] = records[indices[i]].
 * Faults: GPUPRIM_FAULT_INDEX_RANGE for an index that is neither below record_count nor
 * GPUPRIM_NONE. That output record is filled with `missing` too. */
GPUPRIM_API gpuprim_status gpuprim_gather(gpuprim_context *gp, const gpuprim_gather_desc *desc);

typedef struct gpuprim_scatter_desc {
    gpuprim_view records;
    size_t record_size;   /* bytes, a multiple of 4 */
    gpuprim_view indices; /* one uint per record */
    gpuprim_count count;
    uint32_t capacity; /* slots in out_records; count.max by default */
    gpuprim_view out_records;
} gpuprim_scatter_desc;

/* out_records[indices[i]] = records[i]. A record whose index is GPUPRIM_NONE is skipped, and a slot
 * that no index names is left unchanged. If several indices name one slot, each word of the slot
 * may come from a different one of their records.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE for an index that is neither below `capacity` nor GPUPRIM_NONE.
 * That record is skipped too. */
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
    gpuprim_view out_values; /* one uint per item */
} gpuprim_fill_desc;

/* out_values[i] = value + i * step, modulo 2^32. */
GPUPRIM_API gpuprim_status gpuprim_fill(gpuprim_context *gp, const gpuprim_fill_desc *desc);

typedef enum gpuprim_sort_algorithm {
    GPUPRIM_SORT_AUTO,    /* stable; the fastest for the size */
    GPUPRIM_SORT_RADIX,   /* stable */
    GPUPRIM_SORT_BITONIC, /* Batcher's network */
    GPUPRIM_SORT_BALANCED /* Dowd's periodic network */
} gpuprim_sort_algorithm;

/* Floats are ordered: -inf, the negative numbers, both zeros as equals, the positive numbers, +inf,
 * then all NaNs as equals. A key's bits are never changed.
 *
 * The bitonic and balanced networks need no scratch, but are not stable. They only sort whole
 * 32-bit keys, in place and without segments. */
typedef struct gpuprim_sort_desc {
    gpuprim_view keys; /* sorted in place, unless out_indices or out_keys is set */
    gpuprim_type key_type;
    gpuprim_view values; /* optional: one uint per key, moved with it; always in place */
    gpuprim_count count;
    bool descending;    /* reverses the order of keys; ties stay in input order */
    uint32_t first_bit; /* unsigned keys only: the lowest bit that is compared */
    uint32_t bit_count; /* unsigned keys only: how many bits; by default, all from first_bit up */
    gpuprim_sort_algorithm algorithm;
    /* GPUPRIM_SORT_BALANCED only: the most periods of the network to run in this call. A full sort
     * takes ceil(log2(count)) periods, which may be spread over several calls. By default, all. */
    uint32_t periods;
    /* Optional, instead of `values`: one uint per key, the input indices in sorted order. */
    gpuprim_view out_indices;
    gpuprim_segments segments; /* optional */
    /* Optional: the sorted keys. To sort the keys in place and also get out_indices, pass the same
     * view here and as `keys`. */
    gpuprim_view out_keys;
} gpuprim_sort_desc;

GPUPRIM_API gpuprim_status gpuprim_sort(gpuprim_context *gp, const gpuprim_sort_desc *desc);

typedef struct gpuprim_select_desc {
    gpuprim_view keys;
    gpuprim_type key_type;
    gpuprim_count count;
    uint32_t k; /* required: the slots in each output */
    bool descending;
    gpuprim_view out_keys;    /* optional: one key per slot */
    gpuprim_view out_indices; /* optional: one uint per slot */
    /* Optional: one uint, min(k, count). It may be the same word as `count`. */
    gpuprim_view out_count;
} gpuprim_select_desc;

/* Gives the min(k, count) items that a stable sort would put first, in that order, without sorting
 * them all. Later slots are left unchanged. At least one output is needed. */
GPUPRIM_API gpuprim_status gpuprim_select(gpuprim_context *gp, const gpuprim_select_desc *desc);

typedef struct gpuprim_runs_desc {
    gpuprim_view keys;
    gpuprim_type key_type;
    gpuprim_count count;
    uint32_t first_bit; /* first_bit and bit_count are as in gpuprim_sort_desc */
    uint32_t bit_count;
    uint32_t capacity;     /* runs in each output; count.max by default */
    gpuprim_view out_keys; /* optional: the first key of each run */
    /* Optional: one uint per run, plus one. Run r has the keys from offsets[r] up to
     * offsets[r + 1]. */
    gpuprim_view out_offsets;
    /* Optional: one uint, the number of runs written. It may be the same word as `count`. */
    gpuprim_view out_count;
    gpuprim_view out_total; /* optional: one uint, the number of runs found */
} gpuprim_runs_desc;

/* Splits the keys into runs: stretches of consecutive keys that gpuprim_sort would take as equal.
 * Slots past the runs written are left unchanged. At least one output is needed.
 * Faults: GPUPRIM_FAULT_OUTPUT_FULL if the runs exceed `capacity`. The first runs are kept, and the
 * last offset is the true end of the last run kept. */
GPUPRIM_API gpuprim_status gpuprim_runs(gpuprim_context *gp, const gpuprim_runs_desc *desc);

/* A value v is in bin floor((v - low) * bin_count / (high - low)), computed without rounding. So a
 * value on the edge between two bins is in the upper one. For integer values, low and high may be
 * fractions such as -0.5: any multiple of 2^-16 from -2^32 to 2^32. */
typedef struct gpuprim_histogram_desc {
    gpuprim_view values;
    gpuprim_type type; /* u32, i32 or f32 */
    gpuprim_count count;
    uint32_t bin_count;       /* required */
    double low;               /* The bins divide [low, high) equally. */
    double high;              /* If both are 0, the range is [0, bin_count). */
    gpuprim_view out_counts;  /* optional: one uint per bin */
    gpuprim_view out_offsets; /* optional: the exclusive sums of the counts, then their total */
    bool include_high;        /* a value equal to `high` is in the last bin */
} gpuprim_histogram_desc;

/* NaN and values outside the range are not counted. At least one output is needed.
 * Errors: GPUPRIM_ERROR_VALUE if low is not below high. For floats, also if low, high or their
 * difference does not fit a float, or if a bin's width is not between 2^-100 and 2^126. */
GPUPRIM_API gpuprim_status gpuprim_histogram(gpuprim_context *gp,
                                             const gpuprim_histogram_desc *desc);

typedef enum gpuprim_search_mode {
    GPUPRIM_SEARCH_LOWER_BOUND, /* how many keys come before the query */
    GPUPRIM_SEARCH_UPPER_BOUND, /* how many keys come before the query or equal it */
    GPUPRIM_SEARCH_EXACT        /* the index of the first equal key, or GPUPRIM_NONE */
} gpuprim_search_mode;

typedef struct gpuprim_search_desc {
    gpuprim_view keys; /* sorted */
    gpuprim_type key_type;
    gpuprim_count key_count;
    gpuprim_view queries; /* of key_type, in any order */
    gpuprim_count count;  /* of queries */
    bool descending;      /* this and the next two fields: as in the sort that ordered the keys */
    uint32_t first_bit;
    uint32_t bit_count;
    gpuprim_search_mode mode;
    gpuprim_view out_indices; /* one uint per query */
} gpuprim_search_desc;

/* Finds each query's place among the sorted keys. If the keys are not sorted, the answers mean
 * nothing, but are still in range. */
GPUPRIM_API gpuprim_status gpuprim_search(gpuprim_context *gp, const gpuprim_search_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
