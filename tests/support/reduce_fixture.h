/* A reduction in any of its forms, checked against the CPU's. */
#ifndef GPUPRIM_TESTS_REDUCE_FIXTURE_H
#define GPUPRIM_TESTS_REDUCE_FIXTURE_H

#include "array_fixture.h"

typedef enum reduce_outputs {
    TOTAL_ALONE,
    TOTAL_AND_INDICES,
    INDICES_ALONE
} reduce_outputs;

typedef struct reduce_case {
    gpuprim_type type;
    gpuprim_op op;
    uint32_t components;
    reduce_outputs outputs;
    key_pattern pattern;
    const void *values; /* in place of a pattern */
    uint32_t count;
    uint32_t spare; /* items past the count, which is then on the GPU */
    division segments;
    uint32_t spare_segments;
    layout layout;
} reduce_case;

/* Checks the GPU's result, and returns the indices. If the segments are invalid, it expects their
 * fault, and that the input and the spare segments' outputs are untouched. */
const uint32_t *check_reduction(test_env *env, reduce_case c);

#endif
