// Searches sorted keys, with an invocation for each query. The index, if present, narrows the range first.
#include "array/key_order.glsl"
#include "array/search_index.h"

@in wide quads keys
@in quads tree // the index of search_index.h, as words; optional
@in queries
@out out_indices
@option MODE     // a gpuprim_search_mode
@option LOG_NODE // with `tree`: the log2 of the entries in a node
@param count key_count

bool precedes(key_t rank, key_t target) {
    return MODE == GPUPRIM_SEARCH_UPPER_BOUND ? !rank_less(target, rank) : rank_less(rank, target);
}

uint count_preceding(uvec4 ranks, key_t target) {
#if KEY_WORDS == 2
    return uint(precedes(ranks.xy, target)) + uint(precedes(ranks.zw, target));
#else
    return uint(precedes(ranks.x, target)) + uint(precedes(ranks.y, target)) +
           uint(precedes(ranks.z, target)) + uint(precedes(ranks.w, target));
#endif
}

#if HAS_tree
const uint NODE_BITS = uint(LOG_NODE), NODE = 1u << NODE_BITS;
const uint NODE_QUADS = NODE * uint(KEY_WORDS) / 4u;

uvec4 ranks_at(bool of_keys, uint quad) {
#if KEY_WORDS == 1
    if (of_keys) {
        uvec4 words = keys_quad(quad);
        return uvec4(key_rank(words.x), key_rank(words.y), key_rank(words.z), key_rank(words.w));
    }
#endif
    return tree_quad(quad);
}

// count_in_node tells how many entries precede the target, in the node that starts at quad `first`.
#if GP_SUBGROUP_KHR
#include "lib/team/team.glsl"

// A load costs as much as the cache lines that its lanes touch. So a few lanes read each of their nodes in
// turn together, a quad each, and must all call this. Each node has a byte of `counts`.
uint count_in_node(bool of_keys, uint first, key_t target) {
    uint own = gp_lane() % NODE_QUADS, counts = 0u;
    for (uint i = 0u; i < NODE_QUADS; i++) {
        uint lane = gp_lane() - own + i;
        uvec4 ranks = ranks_at(of_keys, subgroupShuffle(first, lane) + own);
        counts += count_preceding(ranks, subgroupShuffle(target, lane)) << 8u * i;
    }
    for (uint step = 1u; step < NODE_QUADS; step *= 2u) {
        counts += subgroupShuffleXor(counts, step);
    }
    return counts >> 8u * own & 0xFFu;
}
#else
uint count_in_node(bool of_keys, uint first, key_t target) {
    uint count = 0u;
    for (uint q = 0u; q < NODE_QUADS; q++) {
        count += count_preceding(ranks_at(of_keys, first + q), target);
    }
    return count;
}
#endif

// How many whole runs of NODE keys precede the target.
uint descend(key_t target, uint end) {
    uint runs = 0u;
    for (uint level = gp_highest_bit(end | 1u) / NODE_BITS; level > 0u; level--) {
        runs *= NODE;
        uint first = (LEVEL_START(NODE_BITS, key_count_max, level) + runs) * uint(KEY_WORDS) / 4u;
        runs = min(runs + count_in_node(false, first, target), end >> (NODE_BITS * level));
    }
    return runs;
}
#endif

uint bisect(key_t target, uint low, uint high) {
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (precedes(key_rank(read_key(middle)), target)) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

uint find_bound(key_t target, uint end) {
#if HAS_tree
    uint first = descend(target, end) * NODE;
    if (KEY_WORDS == 1 && end >= NODE) {
        bool is_whole = first + NODE <= end;
        uint within = count_in_node(true, is_whole ? first / 4u : 0u, target);
        if (is_whole) {
            return first + within;
        }
    }
    return bisect(target, first, min(first + NODE - 1u, end));
#else
    return bisect(target, 0u, end);
#endif
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    uint item = min(gp_item(), gp_count() - 1u); // an idle lane still reads for its neighbours
#if KEY_WORDS == 2
    key_t target = key_rank(uvec2(queries(item), queries_word(item, 1u)));
#else
    key_t target = key_rank(queries(item));
#endif
    uint end = key_count();
    uint bound = find_bound(target, end);
    if (MODE == GPUPRIM_SEARCH_EXACT &&
        (bound == end || key_rank(read_key(bound)) != target)) {
        bound = GP_NONE;
    }
    if (gp_item() == item) {
        out_indices(item) = bound;
    }
}
