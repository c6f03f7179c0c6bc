/* The cases for segments, runs and bins, with their inputs and checks. Both programs use them. */
#ifndef GPUPRIM_BENCH_GROUP_CASES_H
#define GPUPRIM_BENCH_GROUP_CASES_H

#include "gpuprim/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Beside each: what it leaves in a result's `first` and `second`. */
typedef enum group_operation {
    GROUP_SORT_PAIRS, /* the keys; their values */
    GROUP_SORT_KEYS,  /* the keys */
    GROUP_SUM,        /* of floats: the totals */
    GROUP_ARGMIN,     /* the least values; their indices */
    GROUP_SCAN,       /* the inclusive sums */
    GROUP_RUNS,       /* the keys; the offsets */
    GROUP_HISTOGRAM,  /* the counts */
    GROUP_SELECT,     /* the keys; their indices */
    GROUP_SCATTER     /* the records */
} group_operation;

/* Floats lie in [0, 1). Integers are any words, or below a histogram's bin count. */
typedef enum group_pattern {
    GROUP_UNIFORM,
    GROUP_EQUAL,
    GROUP_FALLING /* floats only */
} group_pattern;

/* Lengths of segments, or of runs. The last is cut to fit. */
typedef struct group_division {
    const char *name;
    uint32_t least, most; /* both 0: no segments */
    bool log_uniform;
    uint32_t first; /* if not 0, the first one's length */
} group_division;

typedef struct group_case {
    char name[48];
    group_operation operation;
    gpuprim_type type;
    uint32_t count;
    uint32_t components;
    uint32_t slots; /* a histogram's bins, or a selection's k */
    group_pattern pattern;
    group_division division;
    bool has_baseline;
} group_case;

/* Writes the index-th case; false past the last. */
bool group_case_at(size_t index, group_case *out);

typedef struct group_input {
    uint32_t *values;
    uint32_t *indices; /* a sort's values, or a scatter's slots; otherwise null */
    uint32_t *offsets; /* describes a single segment if the case has no division */
    uint32_t segment_count;
    size_t value_words;
    size_t result_words; /* the room that `first` and `second` each need */
} group_input;

group_input group_input_make(const group_case *c);
void group_input_free(group_input input);

typedef struct group_result {
    const uint32_t *first;
    const uint32_t *second;
    uint32_t count; /* of runs */
} group_result;

bool group_has_second(const group_case *c);

/* Takes time linear in the items. */
bool group_verify(const group_case *c, const group_input *input, group_result result);

#ifdef __cplusplus
}
#endif

#endif
