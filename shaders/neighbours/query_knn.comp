// The k nearest, with an invocation for each query.

#include "neighbours/query.glsl"

#include "modules/neighbours/nearest.glsl"

#define FOUR(ranked, i) uvec4(ranked(i), ranked(i + 1), ranked(i + 2), ranked(i + 3))

// The outputs are plain arrays of words. With QUADS, K and the strides are multiples of 4.
#if QUADS
#define WRITE(out_word, out_set_quad, stride, ranked, i)                                           \
    if ((i & 3) == 0 && uint(first + i) < K) {                                                     \
        out_set_quad((query.number * stride + uint(first + i)) / 4u, FOUR(ranked, (i & ~3)));      \
    }
#else
#define WRITE(out_word, out_set_quad, stride, ranked, i)                                           \
    if (uint(first + i) < K) {                                                                     \
        out_word(query.number * stride + uint(first + i)) = ranked(i);                             \
    }
#endif

#define WRITE_INDEX(i)                                                                             \
    WRITE(out_indices, out_indices_set_quad, INDEX_STRIDE, gpm_impl_RANKED_INDEX, i)
#define WRITE_KEY(i) WRITE(out_keys, out_keys_set_quad, KEY_STRIDE, gpm_impl_RANKED_KEY, i)

// Only the GPU knows whether a grid has strays, so with PAIRED a kernel for each case is launched.
bool is_wanted() {
#if STRUCTURE == 0
    return true;
#else
    return PAIRED == 0u || (gpm_impl_stray_count() != 0u) == (gpm_impl_FAR_CODE != 0);
#endif
}

void main() {
    if (gp_item() >= gp_count() || !is_wanted()) {
        return;
    }
    Query query = begin_query();
    gpm_impl_rounds rounds =
        gpm_impl_begin_rounds(query.position, uintBitsToFloat(RADIUS), query.skip);
    gpm_impl_EACH_ROUND(first, int(K)) {
        gpm_impl_next_round(rounds, min(K - uint(first), uint(gpm_impl_ROOM)));
#if HAS_out_indices
        gpm_impl_EACH(WRITE_INDEX)
#endif
#if HAS_out_keys
        gpm_impl_EACH(WRITE_KEY)
#endif
    }
    end_query(rounds.complete);
}
