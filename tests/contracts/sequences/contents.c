/* The kinds of input that several operations share. */
#include "arguments.h"
#include "array_reference.h"

#include <math.h>
#include <stdlib.h>

#define EXACT_FLOATS 16777216.0 /* every whole number up to this is a float */

static void make_any(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    (void)detail;
    const key_pattern pattern =
        rng_below(r, 2) ? KEYS_RANDOM : (key_pattern)rng_below(r, KEY_PATTERNS);
    make_keys(r, pattern, GPUPRIM_U32, (uint32_t)count, out_words);
}

content any_words(void) {
    return (content){.make = make_any};
}

static bool are_below(const uint32_t *words, size_t count, const void *bound) {
    for (size_t i = 0; i < count; i++) {
        if (words[i] >= *(const uint32_t *)bound) {
            return false;
        }
    }
    return true;
}

static void make_below(rng *r, uint32_t *out_words, size_t count, const void *bound) {
    for (size_t i = 0; i < count; i++) {
        out_words[i] = rng_below(r, *(const uint32_t *)bound);
    }
}

content words_below(const uint32_t *bound) {
    return (content){are_below, make_below, bound};
}

static bool is_permutation(const uint32_t *words, size_t count, const void *detail) {
    (void)detail;
    bool *seen = checked(calloc(count + 1, sizeof *seen));
    size_t i = 0;
    for (; i < count && words[i] < count && !seen[words[i]]; i++) {
        seen[words[i]] = true;
    }
    free(seen);
    return i == count;
}

static void make_permutation(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    (void)detail;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = rng_below(r, i + 1);
        out_words[i] = out_words[other];
        out_words[other] = i;
    }
    for (uint32_t holes = rng_below(r, (uint32_t)count / 8); holes > 0; holes--) {
        out_words[rng_below(r, (uint32_t)count)] = GPUPRIM_NONE;
    }
}

content permutation_with_holes(void) {
    return (content){.accepts = is_permutation, .make = make_permutation};
}

/* The sign of a sum of negative zeros depends on where the identity enters it. */
static bool are_summable(const uint32_t *words, size_t count, const void *detail) {
    (void)detail;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        const float value = float_of(words[i]);
        total += fabs((double)value);
        if (value != floorf(value) || words[i] == bits_of(-0.0f) || total > EXACT_FLOATS) {
            return false;
        }
    }
    return true;
}

static void make_summable(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    (void)detail;
    const size_t spacing = (size_t)(4 * (double)count / EXACT_FLOATS) + 1;
    for (size_t i = 0; i < count; i++) {
        out_words[i] = bits_of(i % spacing == 0 ? (float)rng_below(r, 8) - 3 : 0);
    }
}

content summable_floats(void) {
    return (content){.accepts = are_summable, .make = make_summable};
}
