// What the segmented sort's C and kernels agree on. By its length, a segment is:
//
//   tiny    up to SORT_TINY_LENGTH, and sorted by counting;
//   short   up to a radix tile, and sorted in shared memory, as buckets are;
//   long    sorted by the radix sort's passes.
//
// A batch is a few neighbouring tiles of the division. If a short segment starts in a batch, all of
// the batch's segments that are not long are sorted together. Tiny segments alone are left to
// counting, which is as fast for them, and twice as fast if their keys repeat.

#define SORT_TINY_LENGTH 64u
#define SORT_TINY_ROWS 4 // keys for each invocation of segments_tiny.comp

// The zeroed words at `survey`: whether any segment is long, then whether each batch has a short
// one.
#define SORT_SURVEY_ANY_LONG 0u
#define SORT_SURVEY_BATCH(batch) (1u + (batch))

// Each piece's zeroed words: its long segment's ends, and where that segment's digit totals start.
#define SORT_PIECE_BEGIN 0u
#define SORT_PIECE_END 1u
#define SORT_PIECE_TOTALS 2u
#define SORT_PIECE_WORDS 3u
