/* Checks group_cases.c's results. Its floats are never negative, so they order as their bits. */
#include "common/group_cases.h"
#include "common/report.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One segment of a case, and the whole result. */
typedef struct segment {
    const group_case *c;
    const uint32_t *values;
    group_result result;
    uint32_t index, begin, end;
} segment;

static double as_double(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return (double)value;
}

/* The order of the additions is unspecified, so a sum need only be near the exact one. */
static bool is_near(uint32_t sum, double exact) {
    return fabs(as_double(sum) - exact) <= 1e-5 * exact;
}

static uint64_t pair(uint32_t key, uint32_t index) {
    return (uint64_t)key << 32 | index;
}

/* Whether these slots hold true pairs of key and index from the segment, strictly ascending. */
static bool are_ascending_pairs(const segment *s, uint32_t begin, uint32_t end) {
    const uint32_t *keys = s->result.first;
    const uint32_t *sources = s->result.second;
    for (uint32_t i = begin; i < end; i++) {
        if (sources[i] < s->begin || sources[i] >= s->end || keys[i] != s->values[sources[i]] ||
            (i > begin && pair(keys[i - 1], sources[i - 1]) >= pair(keys[i], sources[i]))) {
            return false;
        }
    }
    return true;
}

static bool is_stable_order(const segment *s) {
    return are_ascending_pairs(s, s->begin, s->end);
}

/* Whether the keys are in order, and have the same sum of 64-bit hashes as the input's. */
static bool are_sorted_keys(const segment *s) {
    uint64_t balance = 0;
    for (uint32_t i = s->begin; i < s->end; i++) {
        if (i > s->begin && s->result.first[i - 1] > s->result.first[i]) {
            return false;
        }
        balance += rng_u64(&(rng){s->values[i]}) - rng_u64(&(rng){s->result.first[i]});
    }
    return balance == 0;
}

static bool are_totals(const segment *s) {
    size_t components = s->c->components;
    double exact[GPUPRIM_MAX_COMPONENTS];
    memset(exact, 0, components * sizeof *exact);
    for (size_t i = s->begin; i < s->end; i++) {
        for (size_t k = 0; k < components; k++) {
            exact[k] += as_double(s->values[i * components + k]);
        }
    }
    for (size_t k = 0; k < components; k++) {
        if (!is_near(s->result.first[s->index * components + k], exact[k])) {
            return false;
        }
    }
    return true;
}

static bool is_least(const segment *s) {
    uint32_t least = s->begin;
    for (uint32_t i = s->begin; i < s->end; i++) {
        least = s->values[i] < s->values[least] ? i : least;
    }
    return s->result.first[s->index] == s->values[least] && s->result.second[s->index] == least;
}

static bool are_running_sums(const segment *s) {
    uint32_t whole = 0;
    double exact = 0;
    for (uint32_t i = s->begin; i < s->end; i++) {
        if (s->c->type == GPUPRIM_F32
                ? !is_near(s->result.first[i], exact += as_double(s->values[i]))
                : s->result.first[i] != (whole += s->values[i])) {
            return false;
        }
    }
    return true;
}

static bool is_run(const segment *s) {
    return s->result.first[s->index] == s->values[s->begin] &&
           s->result.second[s->index] == s->begin && s->result.second[s->index + 1] == s->end;
}

/* The number of bins is a power of two, so rounding cannot move a float to another bin. */
static bool are_bin_counts(const segment *s) {
    uint32_t *counts = allocate_or_exit(s->c->slots, 4);
    for (uint32_t i = s->begin; i < s->end; i++) {
        counts[s->c->type == GPUPRIM_F32 ? (uint32_t)(as_double(s->values[i]) * s->c->slots)
                                         : s->values[i]]++;
    }
    bool same = memcmp(counts, s->result.first, (size_t)s->c->slots * 4) == 0;
    free(counts);
    return same;
}

/* Whether the k results are in order, and no other item sorts before the last of them. */
static bool are_first_k(const segment *s) {
    uint32_t k = s->c->slots;
    uint64_t last = pair(s->result.first[k - 1], s->result.second[k - 1]);
    uint32_t up_to_last = 0;
    for (uint32_t i = s->begin; i < s->end; i++) {
        up_to_last += pair(s->values[i], i) <= last;
    }
    return up_to_last == k && are_ascending_pairs(s, 0, k);
}

static bool is_scattered(const group_case *c, const group_input *input, const uint32_t *records) {
    for (uint32_t i = 0; i < c->count; i++) {
        if (records[input->indices[i]] != input->values[i]) {
            return false;
        }
    }
    return true;
}

bool group_verify(const group_case *c, const group_input *input, group_result result) {
    static bool (*const checks[])(const segment *s) = {[GROUP_SORT_PAIRS] = is_stable_order,
                                                       [GROUP_SORT_KEYS] = are_sorted_keys,
                                                       [GROUP_SUM] = are_totals,
                                                       [GROUP_ARGMIN] = is_least,
                                                       [GROUP_SCAN] = are_running_sums,
                                                       [GROUP_RUNS] = is_run,
                                                       [GROUP_HISTOGRAM] = are_bin_counts,
                                                       [GROUP_SELECT] = are_first_k};
    if (c->operation == GROUP_SCATTER) {
        return is_scattered(c, input, result.first);
    }
    for (uint32_t i = 0; i < input->segment_count; i++) {
        segment s = {c, input->values, result, i, input->offsets[i], input->offsets[i + 1]};
        if (!checks[c->operation](&s)) {
            return false;
        }
    }
    return c->operation != GROUP_RUNS || result.count == input->segment_count;
}
