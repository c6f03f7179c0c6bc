// The layout of the search's temporary index. Level l, from 1 up, holds the rank of the last key of
// each whole run of 8^l keys, then a node's worth of the largest rank. Higher levels come first. A
// node of 8 entries fills a 32-byte sector, so a level costs one trip to memory rather than three.
#include "array/key_order.glsl"

const uint NODE_BITS = 3u;
const uint NODE = 1u << NODE_BITS;
const uint TOP_LEVEL = 9u;

// As src/array/search.c sizes it. A multiple of NODE.
uint level_start(uint level) {
    return (key_max >> (NODE_BITS * level + 2u) & ~(NODE - 1u)) + 4u * NODE * (TOP_LEVEL - level);
}
