// The values of PHASE, as src/array/chain.c picks them:
//
//   LOOK_BACK  one pass, after Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled
//              Look-back" (2016). The operator must be commutative, and the input must not change.
//   TOTALS     a first pass stores each tile's total, and its last group scans them;
//   PREFIXES   a second pass reads the result.
//   ALONE      there is one tile.

#define LOOK_BACK 0
#define TOTALS 1
#define PREFIXES 2
#define ALONE 3
