// The k nearest, with an invocation for each query.
#include "neighbours/query.glsl"
#include "neighbours/knn.glsl"

@option QUADS // k and the strides are multiples of 4

// Writes rank i of this round. With QUADS, every fourth rank writes four.
#if QUADS
#define FOUR(ranked, i) uvec4(ranked(i), ranked(i + 1u), ranked(i + 2u), ranked(i + 3u))
#define WRITE(out_word, out_set_quad, stride, ranked, i)                                           \
    if (i % 4u == 0u && uint(first) + i < wanted_k) {                                              \
        out_set_quad((query.number * stride + (uint(first) + i)) / 4u, FOUR(ranked, i / 4u * 4u)); \
    }
#else
#define WRITE(out_word, out_set_quad, stride, ranked, i)                                           \
    if (uint(first) + i < wanted_k) {                                                              \
        out_word(query.number * stride + (uint(first) + i)) = ranked(i);                           \
    }
#endif

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    Query query = query_of(query_at(gp_item()));
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(query.position, query_radius, query.skip);
    gpm_impl_EACH_ROUND(first, int(wanted_k)) {
        gpm_impl_next_round(rounds, min(wanted_k - uint(first), uint(gpm_impl_ROOM)));
        GP_UNROLL(i, WRITE(out_indices, out_indices_set_quad, index_stride, gpm_impl_RANKED_INDEX, i))
        GP_UNROLL(i, WRITE(out_keys, out_keys_set_quad, key_stride, gpm_impl_RANKED_KEY, i))
    }
    end_query(rounds.complete);
}
