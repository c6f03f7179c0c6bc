// How tiles learn what comes before them, for C and GLSL. A kernel has one of these as PHASE:
//
//   LOOK_BACK  one pass, after Merrill and Garland, "Single-pass Parallel Prefix Scan with
//              Decoupled Look-back" (2016). The input must not change.
//   TOTALS     a first pass stores each tile's total, and its last group scans them;
//   PREFIXES   a second pass reads the result.
//   ALONE      there is one tile.

#define GP_CHAIN_LOOK_BACK 0
#define GP_CHAIN_TOTALS 1
#define GP_CHAIN_PREFIXES 2
#define GP_CHAIN_ALONE 3

// Look-back's zeroed words: a ticket counter and a spare word, then two for each word of a value.
#define GP_CHAIN_STATE(word) (2u + 2u * (word))
