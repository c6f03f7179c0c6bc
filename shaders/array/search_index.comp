// Builds the index of search_index.h. An invocation takes one run of NODE keys.
#include "array/key_order.glsl"
#include "array/search_index.h"

@in wide keys
@out wide tree
@option LOG_NODE
@param uint most_keys // the largest possible count, which fixes where the levels start

const uint NODE_BITS = uint(LOG_NODE), NODE = 1u << NODE_BITS;

void write_entry(uint level, uint entry, key_t rank) {
#if KEY_WORDS == 2
    tree_set_pair(LEVEL_START(NODE_BITS, most_keys, level) + entry, rank);
#else
    tree(LEVEL_START(NODE_BITS, most_keys, level) + entry) = rank;
#endif
}

void main() {
    uint runs = gp_item() + 1u;
    if (runs * NODE <= gp_count()) {
        key_t rank = key_rank(read_key(runs * NODE - 1u));
        for (uint level = 1u; level <= 1u + gp_lowest_bit(runs) / NODE_BITS; level++) {
            write_entry(level, (runs >> (NODE_BITS * (level - 1u))) - 1u, rank);
        }
    }
    uint level = gp_item() / NODE + 1u;
    if (level <= TOP_LEVEL(NODE_BITS)) {
        write_entry(level, (gp_count() >> (NODE_BITS * level)) + gp_item() % NODE, key_t(GP_NONE));
    }
}
