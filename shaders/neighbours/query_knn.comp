// The k nearest, with an invocation for each query. Far queries are left to query_knn_far.comp.

#include "neighbours/query.glsl"

#include "modules/neighbours/nearest.glsl"

// Writes rank i of this round. The outputs are plain arrays of words. With QUADS, K and the strides
// are multiples of 4, and every fourth rank writes four.
#if QUADS
#define FOUR(ranked, i) uvec4(ranked(i), ranked(i + 1u), ranked(i + 2u), ranked(i + 3u))
#define WRITE(out_word, out_set_quad, stride, ranked, i)                                           \
    if (i % 4u == 0u && uint(first) + i < K) {                                                     \
        out_set_quad((query.number * stride + (uint(first) + i)) / 4u, FOUR(ranked, i / 4u * 4u)); \
    }
#else
#define WRITE(out_word, out_set_quad, stride, ranked, i)                                           \
    if (uint(first) + i < K) {                                                                     \
        out_word(query.number * stride + (uint(first) + i)) = ranked(i);                           \
    }
#endif

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    Query query = query_of(own_item());
    float radius = uintBitsToFloat(RADIUS);
#if HAS_far_items
    // A far query finds nothing here. To return instead would slow the others by 3%.
    if (is_far(query.position)) {
        far_items(atomicAdd(gp_zeroed(LISTED_AT), 1u)) = own_item();
        radius = -1.0;
    }
#endif
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(query.position, radius, query.skip);
    gpm_impl_EACH_ROUND(first, int(K)) {
        gpm_impl_next_round(rounds, min(K - uint(first), uint(gpm_impl_ROOM)));
#if HAS_out_indices
        GP_UNROLL(i, WRITE(out_indices, out_indices_set_quad, INDEX_STRIDE, gpm_impl_RANKED_INDEX, i))
#endif
#if HAS_out_keys
        GP_UNROLL(i, WRITE(out_keys, out_keys_set_quad, KEY_STRIDE, gpm_impl_RANKED_KEY, i))
#endif
    }
    end_query(rounds.complete);
}
