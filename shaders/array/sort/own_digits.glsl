// Shares a radix pass's digits among a work group. An invocation *owns* one digit, or a few neighbouring
// ones if there are fewer invocations than digits. If there are more, the last ones own none.
#include "array/sort/radix.h"

const uint OWN_DIGITS = (DIGITS + THREADS - 1u) / THREADS;

// A word for each of the invocation's digits.
#define digit_words uint[OWN_DIGITS]

// DIGITS or more in an invocation that owns none.
uint own_digit(uint k) {
    return GP_THREAD * OWN_DIGITS + k;
}

#define OWNS_DIGITS (GP_THREAD < DIGITS)

// The first runs in every invocation, and the second only in those that own digits. The number of trips is
// a constant, so no loop remains.
#define EACH_DIGIT_WORD(k) for (uint k = 0u; k < OWN_DIGITS; k++)
#define EACH_OWN_DIGIT(k) EACH_DIGIT_WORD(k) if (OWNS_DIGITS)
