#include "operations_common.h"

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
}

const operation_entry array_operations[] = {
    ENTRY(reduce, GPUPRIM_F32),
    ENTRY(scan, GPUPRIM_U32),
    ENTRY(scan, GPUPRIM_F32),
    ENTRY(compact, 12),
    ENTRY(expand, 2),
    ENTRY(gather, 16),
    ENTRY(search, GPUPRIM_SEARCH_LOWER_BOUND),
    ENTRY(sort_pairs, GPUPRIM_SORT_AUTO),
    ENTRY(sort_pairs, GPUPRIM_SORT_RADIX),
    ENTRY(sort_pairs, GPUPRIM_SORT_BITONIC),
    ENTRY(sort_pairs, GPUPRIM_SORT_BALANCED),
    ENTRY(sort_indices, GPUPRIM_U64),
    {0},
};
