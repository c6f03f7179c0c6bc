/* Plain serial versions of the array operations. Items are packed 32-bit words. */
#ifndef GPUPRIM_TESTS_ARRAY_REFERENCE_H
#define GPUPRIM_TESTS_ARRAY_REFERENCE_H

#include "gpuprim/array.h"
#include "random.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Float sums run in single precision, so they match the GPU's only where they are exact. */
uint32_t reference_identity(gpuprim_type type, gpuprim_op op);
uint32_t reference_combine(gpuprim_type type, gpuprim_op op, uint32_t a, uint32_t b);

/* Returns the total. */
uint32_t reference_scan(gpuprim_type type, gpuprim_op op, bool inclusive, const uint32_t *values,
                        uint32_t count, uint32_t *out_values);

/* Returns how many are kept. */
uint32_t reference_compact(const uint32_t *flags, uint32_t count, uint32_t *out_indices);

/* Writes `capacity` slots at most, and returns the saturated total. */
uint32_t reference_expand(const uint32_t *counts, uint32_t count, uint32_t capacity,
                          uint32_t *out_sources, uint32_t *out_ranks);

/* An index that is out of range gives zeros. */
void reference_gather(const void *records, size_t record_size, uint32_t record_count,
                      const uint32_t *indices, uint32_t count, void *out_records);

typedef struct reference_order {
    gpuprim_type type;
    bool descending;
    uint32_t first_bit;
    uint32_t bit_count; /* 0: all from first_bit up */
} reference_order;

size_t reference_key_size(gpuprim_type type);

/* Negative if key i of `a` comes before key j of `b`, 0 if they tie. */
int reference_compare(reference_order order, const uint32_t *a, size_t i, const uint32_t *b,
                      size_t j);

/* Writes the permutation that sorts the keys stably. */
void reference_sort(reference_order order, const uint32_t *keys, uint32_t count,
                    uint32_t *out_indices);

uint32_t reference_search(reference_order order, gpuprim_search_mode mode, const uint32_t *keys,
                          uint32_t key_count, const uint32_t *query);

typedef enum key_pattern {
    KEYS_RANDOM,
    KEYS_FEW,    /* 16 random values */
    KEYS_EQUAL,  /* a single value */
    KEYS_SORTED, /* ascending as unsigned integers */
    KEYS_REVERSED,
    KEYS_SPECIAL, /* zeros, infinities, NaNs, denormals and the integer extremes */
    KEY_PATTERNS
} key_pattern;

void make_keys(rng *r, key_pattern pattern, gpuprim_type type, uint32_t count, uint32_t *out_keys);

#ifdef __cplusplus
}
#endif

#endif
