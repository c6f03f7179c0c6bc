// What src/geometry/heavy.c and heavy.glsl agree on.

#define HEAVY_ROUNDS 2u

// A round's record has a word for each listed query, a word for each part that the kernel may use
// as it likes, and three words for each work group of 64 or more parts.
#define HEAVY_RECORD_WORDS(queries, parts) ((queries) + (parts) + ((parts) / 64u + 1u) * 3u)

// If a round has no more queries than this, each may be spread over several work groups.
#define HEAVY_MOST_SPREAD 256u

// The zeroed words are the number of queries in each round, and then, round by round, a counter of
// the finished groups of each query that is spread.
#define HEAVY_STATE_WORDS (HEAVY_ROUNDS * (1u + HEAVY_MOST_SPREAD))
