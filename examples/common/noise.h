/* Random numbers for generated scenes: a 64-bit linear congruential generator, with any seed. */
#ifndef GPUPRIM_EXAMPLES_NOISE_H
#define GPUPRIM_EXAMPLES_NOISE_H

#include <stdint.h>

/* Returns a number in [0, bound). */
static inline uint32_t demo_random_below(uint64_t *state, uint32_t bound) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state >> 32) * bound >> 32);
}

#endif
