/* Integer arithmetic that every layer needs. */
#ifndef GPUPRIM_BASE_ARITHMETIC_H
#define GPUPRIM_BASE_ARITHMETIC_H

#include <stdint.h>
#include <string.h>

static inline uint32_t gp_min(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t gp_max(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline uint32_t gp_saturate(uint64_t a) {
    return a < UINT32_MAX ? (uint32_t)a : UINT32_MAX;
}

static inline uint32_t gp_ceil_div(uint32_t a, uint32_t b) {
    return a / b + (a % b != 0);
}

/* The least k with 2^k >= n. */
static inline uint32_t gp_ceil_log2(uint32_t n) {
    uint32_t k = 0;
    while ((UINT64_C(1) << k) < n) {
        k++;
    }
    return k;
}

static inline uint64_t gp_round_up(uint64_t a, uint64_t multiple) {
    return (a + multiple - 1) / multiple * multiple;
}

static inline uint32_t gp_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
