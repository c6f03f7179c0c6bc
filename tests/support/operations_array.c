#include "operations_common.h"

enum {
    SEGMENT_COUNT = 6
};

/* A few short segments, an empty one, and one with most of the items. */
static uint32_t *some_offsets(const operation *op, uint32_t n) {
    uint32_t *offsets = multiples_of(op, SEGMENT_COUNT + 1, n / 16);
    offsets[1] = 0;
    offsets[SEGMENT_COUNT] = n;
    return offsets;
}

#define SEGMENTS(n)                                                                                \
    INPUT(segments.offsets, some_offsets(op, n), SEGMENT_COUNT + 1, 4);                            \
    COUNT(segments.count, SEGMENT_COUNT)

CALLER(reduce)
static void reduce(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(reduce, gpuprim_reduce_desc);
    INPUT(values, unit_floats(op, 3 * (size_t)n), n, 12);
    NUMBER(type, (gpuprim_type)type);
    NUMBER(components, 3);
    NUMBER(op, GPUPRIM_MIN);
    COUNT(count, n);
    OUTPUT(out_total, 1, 12);
}

static void reduce_indices(operation *op, uint32_t n, uint32_t components) {
    DESCRIBE(reduce, gpuprim_reduce_desc);
    *d = (gpuprim_reduce_desc){.type = GPUPRIM_F32, .components = components, .op = GPUPRIM_MAX};
    INPUT(values, unit_floats(op, (size_t)components * n), n, 4 * (size_t)components);
    COUNT(count, n);
    OUTPUT(out_total, 1, 4 * (size_t)components);
    OUTPUT(out_indices, 1, 4 * (size_t)components);
}

static void segmented_reduce(operation *op, uint32_t n, uint32_t components) {
    DESCRIBE(reduce, gpuprim_reduce_desc);
    *d = (gpuprim_reduce_desc){.type = GPUPRIM_F32, .components = components, .op = GPUPRIM_MIN};
    INPUT(values, unit_floats(op, (size_t)components * n), n, 4 * (size_t)components);
    COUNT(count, n);
    SEGMENTS(n);
    OUTPUT(out_total, SEGMENT_COUNT, 4 * (size_t)components);
    OUTPUT(out_indices, SEGMENT_COUNT, 4 * (size_t)components);
}

CALLER(scan)
static void scan(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(scan, gpuprim_scan_desc);
    INPUT(values, unit_floats(op, n), n, 4);
    NUMBER(type, (gpuprim_type)type);
    NUMBER(op, GPUPRIM_SUM);
    COUNT(count, n);
    OUTPUT(out_values, n, 4);
    OUTPUT(out_total, 1, 4);
}

static void segmented_scan(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(scan, gpuprim_scan_desc);
    d->type = (gpuprim_type)type;
    INPUT(values, unit_floats(op, n), n, 4);
    COUNT(count, n);
    SEGMENTS(n);
    OUTPUT(out_values, n, 4);
    OUTPUT(out_total, SEGMENT_COUNT, 4);
}

CALLER(compact)
static void compact(operation *op, uint32_t n, uint32_t record_size) {
    DESCRIBE(compact, gpuprim_compact_desc);
    INPUT(flags, random_words_below(op, n, 2), n, 4);
    INPUT(records, unit_floats(op, (size_t)n * record_size / 4), n, record_size);
    NUMBER(record_size, record_size);
    COUNT(count, n);
    INPUT(base, &(uint32_t){3}, 1, 4);
    NUMBER(capacity, n + 3);
    OUTPUT(out_indices, n + 3, 4);
    OUTPUT(out_records, n + 3, record_size);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(expand)
static void expand(operation *op, uint32_t n, uint32_t most) {
    DESCRIBE(expand, gpuprim_expand_desc);
    INPUT(counts, random_words_below(op, n, most + 1), n, 4);
    COUNT(count, n);
    NUMBER(capacity, most * n);
    OUTPUT(out_sources, d->capacity, 4);
    OUTPUT(out_ranks, d->capacity, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(gather)
static void gather(operation *op, uint32_t n, uint32_t record_size) {
    DESCRIBE(gather, gpuprim_gather_desc);
    INPUT(records, unit_floats(op, (size_t)n * record_size / 4), n, record_size);
    NUMBER(record_size, record_size);
    COUNT(record_count, n);
    INPUT(indices, random_words_below(op, n, n), n, 4);
    COUNT(count, n);
    OUTPUT(out_records, n, record_size);
}

/* The indices are distinct, so that there is one right answer. */
CALLER(scatter)
static void scatter(operation *op, uint32_t n, uint32_t record_size) {
    DESCRIBE(scatter, gpuprim_scatter_desc);
    INPUT(records, unit_floats(op, (size_t)n * record_size / 4), n, record_size);
    NUMBER(record_size, record_size);
    INPUT(indices, multiples_of(op, n, 2), n, 4);
    COUNT(count, n);
    NUMBER(capacity, 2 * n);
    OUTPUT(out_records, d->capacity, record_size);
}

CALLER(copy)
static void copy(operation *op, uint32_t n, uint32_t record_size) {
    DESCRIBE(copy, gpuprim_copy_desc);
    INPUT(records, unit_floats(op, (size_t)n * record_size / 4), n, record_size);
    NUMBER(record_size, record_size);
    COUNT(count, n);
    OUTPUT(out_records, n, record_size);
}

CALLER(fill)
static void fill(operation *op, uint32_t n, uint32_t step) {
    DESCRIBE(fill, gpuprim_fill_desc);
    COUNT(count, n);
    NUMBER(value, 7);
    NUMBER(step, step);
    OUTPUT(out_values, n, 4);
}

CALLER(search)
static void search(operation *op, uint32_t n, uint32_t mode) {
    DESCRIBE(search, gpuprim_search_desc);
    INPUT(keys, multiples_of(op, n, 3), n, 4);
    NUMBER(key_type, GPUPRIM_U32);
    NUMBER(first_bit, 0);
    NUMBER(bit_count, 0);
    COUNT(key_count, n);
    INPUT(queries, random_words_below(op, n, 3 * n), n, 4);
    COUNT(count, n);
    NUMBER(mode, (gpuprim_search_mode)mode);
    OUTPUT(out_indices, n, 4);
}

CALLER(sort)
static void sort_pairs(operation *op, uint32_t n, uint32_t algorithm) {
    DESCRIBE(sort, gpuprim_sort_desc);
    /* An odd step makes the keys distinct, so that every algorithm has one right answer. */
    VIEW(FIELD_OUTPUT, keys, multiples_of(op, n, 0x9E3779B1u), n, 4);
    NUMBER(key_type, GPUPRIM_U32);
    NUMBER(first_bit, 0);
    NUMBER(bit_count, 0);
    VIEW(FIELD_OUTPUT, values, multiples_of(op, n, 1), n, 4);
    COUNT(count, n);
    NUMBER(algorithm, (gpuprim_sort_algorithm)algorithm);
    NUMBER(periods, 0);
}

static void sort_indices(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(sort, gpuprim_sort_desc);
    INPUT(keys, unit_floats(op, 2 * (size_t)n), n, 8);
    NUMBER(key_type, (gpuprim_type)type);
    COUNT(count, n);
    OUTPUT(out_indices, n, 4);
    OUTPUT(out_keys, n, 8);
}

static void segmented_sort(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(sort, gpuprim_sort_desc);
    d->key_type = (gpuprim_type)type;
    VIEW(FIELD_OUTPUT, keys, unit_floats(op, n), n, 4);
    VIEW(FIELD_OUTPUT, values, multiples_of(op, n, 1), n, 4);
    COUNT(count, n);
    SEGMENTS(n);
}

CALLER(select)
static void select_first(operation *op, uint32_t n, uint32_t k) {
    DESCRIBE(select, gpuprim_select_desc);
    INPUT(keys, unit_floats(op, n), n, 4);
    NUMBER(key_type, GPUPRIM_F32);
    COUNT(count, n);
    NUMBER(k, k);
    OUTPUT(out_keys, k, 4);
    OUTPUT(out_indices, k, 4);
    OUTPUT(out_count, 1, 4);
}

CALLER(runs)
static void runs(operation *op, uint32_t n, uint32_t distinct) {
    DESCRIBE(runs, gpuprim_runs_desc);
    INPUT(keys, random_words_below(op, n, distinct), n, 4);
    NUMBER(key_type, GPUPRIM_U32);
    COUNT(count, n);
    NUMBER(first_bit, 0);
    NUMBER(bit_count, 0);
    NUMBER(capacity, n);
    OUTPUT(out_keys, n, 4);
    OUTPUT(out_offsets, n + 1, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

/* Floats go to few bins, and integers to more than a work group could hold. */
CALLER(histogram)
static void histogram(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(histogram, gpuprim_histogram_desc);
    INPUT(values, unit_floats(op, n), n, 4);
    NUMBER(type, (gpuprim_type)type);
    COUNT(count, n);
    NUMBER(bin_count, type == GPUPRIM_F32 ? 100 : 16000);
    NUMBER(low, 0);
    NUMBER(high, type == GPUPRIM_F32 ? 1 : 0x3F800001);
    OUTPUT(out_counts, d->bin_count, 4);
    OUTPUT(out_offsets, d->bin_count + 1, 4);
}

const operation_entry array_operations[] = {
    ENTRY(reduce, GPUPRIM_F32),
    ENTRY(reduce_indices, 9),
    ENTRY(segmented_reduce, 1),
    ENTRY(segmented_reduce, 2),
    ENTRY(scan, GPUPRIM_U32),
    ENTRY(scan, GPUPRIM_F32),
    ENTRY(segmented_scan, GPUPRIM_U32),
    ENTRY(segmented_scan, GPUPRIM_F32),
    ENTRY(compact, 12),
    ENTRY(expand, 2),
    ENTRY(gather, 16),
    ENTRY(scatter, 16),
    ENTRY(copy, 16),
    ENTRY(fill, 3),
    ENTRY(search, GPUPRIM_SEARCH_LOWER_BOUND),
    ENTRY(sort_pairs, GPUPRIM_SORT_AUTO),
    ENTRY(sort_pairs, GPUPRIM_SORT_RADIX),
    ENTRY(sort_pairs, GPUPRIM_SORT_BITONIC),
    ENTRY(sort_pairs, GPUPRIM_SORT_BALANCED),
    ENTRY(sort_indices, GPUPRIM_U64),
    ENTRY(segmented_sort, GPUPRIM_U32),
    ENTRY(select_first, 10),
    ENTRY(runs, 2),
    ENTRY(histogram, GPUPRIM_F32),
    ENTRY(histogram, GPUPRIM_I32),
    {0},
};
