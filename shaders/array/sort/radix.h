// What the radix sort's C and kernels agree on.

#define DIGIT_BITS 8u
#define DIGITS (1u << DIGIT_BITS)

// The zeroed words at `sort_state`: a ticket counter for each pass, then a flag that is set when a
// tile's guess (see tile_digit.glsl) was wrong. Later tiles then do not guess.
#define SORT_STATE_GUESS_FAILED 8u
#define SORT_STATE_WORDS 9u
