// What the selection's C and kernels agree on.

#define SELECT_DIGIT_BITS 11u
#define SELECT_DIGITS (1u << SELECT_DIGIT_BITS)

#define SELECT_CHUNK 128u     // neighbouring keys that are read or skipped together
#define SELECT_CHUNK_LANES 8u // the invocations that share a chunk

// The words of `state`. The *range* is the ranks that start with the k-th item's known digits.
#define SELECT_FIRST 0u // two words: the range's first rank
#define SELECT_LAST 2u  // two words: its last
#define SELECT_BELOW 4u // how many items come before the range
#define SELECT_BAR 5u   // a chunk is live if its floor is at most this
#define SELECT_DONE 6u  // whether the candidates fit
#define SELECT_STATE_WORDS 7u
