// What the selection's C and kernels agree on.

#define SELECT_DIGIT_BITS 11u
#define SELECT_DIGITS (1u << SELECT_DIGIT_BITS)

// The zeroed words at `select_state`.
#define SELECT_LIMIT 0u // three words, inverted: the last place that a candidate may have
#define SELECT_BELOW 3u // how many items come before all that share the limit's known bits
#define SELECT_DONE 4u  // whether the candidates fit
#define SELECT_STATE_WORDS 5u
