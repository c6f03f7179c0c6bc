/* Plain serial versions of the operations on groups of items: segments, runs and bins. As in
 * array_reference.h, items are packed words. Outputs are written only where the library's are. */
#ifndef GPUPRIM_TESTS_GROUP_REFERENCE_H
#define GPUPRIM_TESTS_GROUP_REFERENCE_H

#include "array_reference.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both outputs have `components` words a segment. `out_indices` may be null. */
void reference_segmented_reduce(gpuprim_type type, gpuprim_op op, uint32_t components,
                                const uint32_t *values, const uint32_t *offsets,
                                uint32_t segment_count, uint32_t *out_totals,
                                uint32_t *out_indices);

void reference_segmented_scan(gpuprim_type type, gpuprim_op op, bool inclusive,
                              const uint32_t *values, const uint32_t *offsets,
                              uint32_t segment_count, uint32_t *out_values, uint32_t *out_totals);

/* The stable permutation of each segment, as indices into the whole array. */
void reference_segmented_sort(reference_order order, const uint32_t *keys, const uint32_t *offsets,
                              uint32_t segment_count, uint32_t *out_indices);

/* Returns the number of runs, and writes one more offset than that: count + 1 at most. */
uint32_t reference_runs(reference_order order, const uint32_t *keys, uint32_t count,
                        uint32_t *out_offsets);

typedef struct reference_bins {
    gpuprim_type type;
    uint32_t count;
    double low, high; /* as in a gpuprim_histogram_desc */
} reference_bins;

/* By the formula of array.h; GPUPRIM_NONE for a value that is not counted. */
uint32_t reference_bin(reference_bins bins, uint32_t value);

/* Writes every bin's count. */
void reference_histogram(reference_bins bins, const uint32_t *values, uint32_t count,
                         uint32_t *out_counts);

#ifdef __cplusplus
}
#endif

#endif
