/* A stable sort in any of its forms, checked against the CPU's. */
#ifndef GPUPRIM_TESTS_SORT_FIXTURE_H
#define GPUPRIM_TESTS_SORT_FIXTURE_H

#include "array_fixture.h"

typedef enum sort_payload {
    KEYS_ALONE,
    WITH_VALUES,
    WITH_INDICES
} sort_payload;

typedef enum sort_out_keys {
    NO_OUT_KEYS,
    OUT_KEYS_APART,
    OUT_KEYS_IN_PLACE
} sort_out_keys;

typedef struct sort_case {
    reference_order order;
    gpuprim_sort_algorithm algorithm;
    sort_payload payload;
    sort_out_keys out_keys;
    key_pattern pattern;
    const uint32_t *keys; /* in place of a pattern */
    uint32_t count;
    uint32_t spare; /* items past the count, which is then on the GPU */
    division segments;
    uint32_t spare_segments;
    layout layout;
} sort_case;

/* Checks the GPU's result, and returns the permutation. If the segments are invalid, it expects
 * their fault, that an in-place sort loses no item, and that the spare items are untouched. */
const uint32_t *check_stable_sort(test_env *env, sort_case c);

/* Past every GPU's limit for medium radix tiles. */
enum {
    LARGE_SORT = (1 << 21) + 4321
};

#endif
