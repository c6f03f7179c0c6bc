// The k nearest, with an invocation for each query. Heavy queries are left to query_knn_heavy.comp.
#include "neighbours/tree_parts.glsl"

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

// A query far outside a grid's cells is sure to be heavy, since border cells reach outwards without end.
bool is_far(vec3 position) {
#if STRUCTURE == GP_POINT_TREE || GP_WRAPS
    return false;
#else
    vec3 place = gpm_impl_place(position);
    vec3 outside = abs(place - vec3(gpm_impl_cell_at(place)));
    return max(outside.x, max(outside.y, outside.z)) > 4.0;
#endif
}

void answer(uint item, uint work) {
    Query query = query_of(item);
    gpm_work_budget = is_capped && is_far(query.position) ? 0u : work;
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(query.position, query_radius, query.skip);
    gpm_impl_EACH_ROUND(first, int(wanted_k)) {
        gpm_impl_next_round(rounds, min(wanted_k - uint(first), uint(gpm_impl_ROOM)));
        GP_UNROLL(i, WRITE(out_indices, out_indices_set_quad, index_stride, gpm_impl_RANKED_INDEX, i))
        GP_UNROLL(i, WRITE(out_keys, out_keys_set_quad, key_stride, gpm_impl_RANKED_KEY, i))
    }
    end_query(rounds.complete);
    end_part(rounds.complete);
}

void main() {
    answer_queries();
}
