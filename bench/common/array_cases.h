/* The array cases, their inputs and their checks, so that both programs do the same work. */
#ifndef GPUPRIM_BENCH_ARRAY_CASES_H
#define GPUPRIM_BENCH_ARRAY_CASES_H

#include "array_reference.h"
#include "sort_keys.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum array_operation {
    ARRAY_COPY, /* the rate that the others are measured against */
    ARRAY_REDUCE,
    ARRAY_SCAN,
    ARRAY_FLOAT_SCAN, /* inclusive */
    ARRAY_COMPACT,
    ARRAY_EXPAND,
    ARRAY_GATHER,
    ARRAY_SEARCH,
    ARRAY_SORT
} array_operation;

typedef struct array_case {
    char name[48];
    array_operation operation;
    uint32_t count;
    uint32_t max; /* if not 0, the count is on the GPU under this bound */
    reference_order order;
    key_pattern pattern;
    sort_keys keys; /* in place of the pattern */
    bool sparse;    /* one flag in 1,000 is set, and not one in 2 */
    bool pairs;
    gpuprim_sort_algorithm algorithm;
    bool in_place;   /* a sort always is */
    uint32_t offset; /* the byte offset of the view of `first` */
    uint32_t stride;
    bool ours_only; /* CUB and Thrust have no counterpart */
} array_case;

/* Writes the index-th case; false past the last. */
bool array_case_at(size_t index, array_case *out);

/* How many items the case's arrays have room for. */
uint32_t array_capacity(const array_case *c);

/* `first` is the values, records, counts or keys; `second` the flags, indices, queries or the
 * sort's values. */
typedef struct array_data {
    uint32_t *first;
    uint32_t *second;
} array_data;

/* Both arrays are null if the case is skipped for lack of a file. */
array_data array_input(const array_case *c);

/* `result.first` is the main output, which a reduction lacks; `result.second` the sorted values;
 * and `total` the reduction or the number of outputs. May reorder the keys of a sort with no
 * values, in the input too. */
bool array_verify(const array_case *c, array_data input, array_data result, uint32_t total);

void array_data_free(array_data data);

#ifdef __cplusplus
}
#endif

#endif
