// Searches sorted keys, with an invocation for each query. The index, if present, narrows the range first.
#include "array/key_order.glsl"
#include "array/search_index.h"

@in wide quads keys
@in quads tree // the index of search_index.h, as words; optional
@in queries
@out out_indices
@option MODE // a gpuprim_search_mode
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
// How many whole runs of NODE keys precede the target.
uint descend(key_t target, uint end) {
    uint runs = 0u;
    for (uint level = gp_highest_bit(end | 1u) / NODE_BITS; level > 0u; level--) {
        runs *= NODE;
        uint first = (LEVEL_START(key_count_max, level) + runs) * uint(KEY_WORDS) / 4u;
        for (uint q = 0u; q < NODE * uint(KEY_WORDS) / 4u; q++) {
            runs += count_preceding(tree_quad(first + q), target);
        }
        runs = min(runs, end >> (NODE_BITS * level));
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
#if KEY_WORDS == 1
    if (first + NODE <= end) {
        uint bound = first;
        for (uint q = 0u; q < NODE / 4u; q++) {
            uvec4 quad = keys_quad(first / 4u + q);
            bound += count_preceding(
                uvec4(key_rank(quad.x), key_rank(quad.y), key_rank(quad.z), key_rank(quad.w)),
                target);
        }
        return bound;
    }
#endif
    return bisect(target, first, min(first + NODE - 1u, end));
#else
    return bisect(target, 0u, end);
#endif
}

void main() {
    uint item = gp_item();
    if (item >= gp_count()) {
        return;
    }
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
    out_indices(item) = bound;
}
