// The layout of the search's temporary index, for C and GLSL. A node has n = 2^bits entries: 8 or
// 16. Level l, from 1 up, holds the rank of the last key of each whole run of n^l keys, then a
// node's worth of the largest rank. Higher levels come first. A node lies in one cache line, so a
// level costs one trip to memory rather than three or four.

#define TOP_LEVEL(bits) (29u / (bits))

// A level's first entry, a multiple of n. The levels above it together need under a quarter as
// many entries as it has, and four nodes each for their ends.
#define LEVEL_START(bits, keys, level)                                                             \
    ((((keys) >> ((bits) * (level) + 2u) >> (bits)) + 4u * (TOP_LEVEL(bits) - (level))) << (bits))

#define INDEX_ENTRIES(bits, keys)                                                                  \
    (LEVEL_START(bits, keys, 1u) + ((keys) >> (bits)) + (1u << (bits)))
