// The layout of the search's temporary index, for C and GLSL. Level l, from 1 up, holds the rank of
// the last key of each whole run of 8^l keys, then a node's worth of the largest rank. Higher
// levels come first. A node of 8 entries fills a 32-byte sector, so a level costs one trip to
// memory rather than three.

#define NODE_BITS 3u
#define NODE (1u << NODE_BITS)
#define TOP_LEVEL 9u

// A level's first entry, a multiple of NODE. The levels above it together need under a quarter as
// many entries as it has, and four nodes each for their ends.
#define LEVEL_START(keys, level)                                                                   \
    (((keys) >> (NODE_BITS * (level) + 2u) & ~(NODE - 1u)) + 4u * NODE * (TOP_LEVEL - (level)))

#define INDEX_ENTRIES(keys) (LEVEL_START(keys, 1u) + (keys) / NODE + NODE)
