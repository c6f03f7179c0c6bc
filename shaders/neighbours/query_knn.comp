// The k nearest, with an invocation for each query. Heavy queries are left to query_knn_heavy.comp.
#include "neighbours/knn_list.glsl"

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

void answer(uint item, uint work) {
    Query query = query_of(item);
    gpm_work_budget = work;
    // A negative radius makes the search find nothing. Returning early would slow the other queries by 3%.
    float radius = query_radius;
    if (is_far(query.position)) {
        hand_on();
        radius = -1.0;
    }
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(query.position, radius, query.skip);
    gpm_impl_EACH_ROUND(first, int(wanted_k)) {
        gpm_impl_next_round(rounds, min(wanted_k - uint(first), uint(gpm_impl_ROOM)));
        query = query_of(query_at(gp_opaque(gp_item()))); // again, to free its registers during the search
        GP_UNROLL(i, WRITE(out_indices, out_indices_set_quad, index_stride, gpm_impl_RANKED_INDEX, i))
        GP_UNROLL(i, WRITE(out_keys, out_keys_set_quad, key_stride, gpm_impl_RANKED_KEY, i))
    }
    end_part(rounds.complete);
}

void main() {
    answer_queries();
}
