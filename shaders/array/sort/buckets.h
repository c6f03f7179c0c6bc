// What the C and the kernels of the sort by buckets agree on. src/array/sort/buckets.c has the
// design.

// A plan is made from this many keys. Sample i is in the i-th of as many equal runs, of `gap` keys
// each. It is at a scattered place within its run, or periodic keys could all look the same.
#define SORT_SAMPLES 2048u
#define SORT_SAMPLE(i, gap) ((i) * (gap) + (((i) * (i) + 1u) * 0x9E3779B9u >> 8) % (gap))

// A *window* is one run that takes the samples of this many neighbouring runs: see samples.glsl.
#define SORT_WINDOW_SAMPLES 32u
#define SORT_WINDOW_SAMPLE(i, gap)                                                                 \
    (SORT_SAMPLE((i) / SORT_WINDOW_SAMPLES, SORT_WINDOW_SAMPLES) * (gap) +                         \
     SORT_SAMPLE(i, gap) / SORT_WINDOW_SAMPLES % (gap))

// A plan's *depth* is how many digits a bucket's number has: two of 7 bits, or three of 8.
#define SORT_SHALLOW 2u
#define SORT_DEEP 3u
#define SORT_DIGIT_BITS(depth) ((depth) + 5u)
#define SORT_MOST_DEPTH(passes) ((passes) < 2u * SORT_DEEP ? SORT_SHALLOW : SORT_DEEP)

// The zeroed words of the plan. The verdict is twice the last depth that was tried, plus 1 if a
// bucket may not fit a tile. A cell's word has the top 16 bits of its first position, and then of
// its length. Each digit has 256 counts.
#define PLAN_VERDICT 0u
#define PLAN_USES_CELLS 1u
#define PLAN_LEAST 2u // the members of a rank_range; the first two have two words each
#define PLAN_WIDTH 4u
#define PLAN_SHIFT 6u
#define PLAN_FACTOR 7u
#define PLAN_CELLS 8u
#define PLAN_DIGIT_COUNTS(depth) (PLAN_CELLS + 256u + ((depth)-SORT_SHALLOW) * 512u)
#define PLAN_WORDS (PLAN_DIGIT_COUNTS(SORT_DEEP) + 768u)
#define SORT_DEPTH_BY_VERDICT(verdict) ((verdict) % 2u == 0u ? (verdict) / 2u : 0u) // 0: no buckets

// The words of counters whose buckets one invocation of buckets_pack.comp packs into tiles.
#define WORDS_A_PACKER 64u

// A *gate* is the count of passes that may not be needed, and is 0 if they are not.
#define SORT_GATES (GATE_FINISH(SORT_DEEP) + 1u)
#define GATE_PASS(depth) (2u * ((depth)-SORT_SHALLOW)) // keys, for a pass after `depth` others
#define GATE_FINISH(depth) (GATE_PASS(depth) + 1u)     // batches, for the finish after as many
