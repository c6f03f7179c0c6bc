/* A seeded generator (SplitMix64) for tests and benchmarks. Compiles as C and as CUDA C++. */
#ifndef GPUPRIM_TESTS_RANDOM_H
#define GPUPRIM_TESTS_RANDOM_H

#include <stdint.h>

typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t rng_u64(rng *r) {
    r->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t z = r->state;
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

static inline uint32_t rng_u32(rng *r) {
    return (uint32_t)(rng_u64(r) >> 32);
}

/* In [0, bound). */
static inline uint32_t rng_below(rng *r, uint32_t bound) {
    return (uint32_t)(((uint64_t)rng_u32(r) * bound) >> 32);
}

/* In [0, 1). */
static inline float rng_unit(rng *r) {
    return (float)(rng_u32(r) >> 8) / 16777216.0f;
}

#endif
