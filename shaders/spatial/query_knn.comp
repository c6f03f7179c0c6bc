// The k nearest, with an invocation for each query.

#include "spatial/query.glsl"

#if SHARED_HEAP
// Entry-major, so that no two threads of a subgroup meet in a bank.
shared uint heap_keys[uint(gpm_MAX_K) * THREADS];
shared uint heap_indices[uint(gpm_MAX_K) * THREADS];
#define gpm_impl_KEY(i) heap_keys[(i) * THREADS + GP_THREAD]
#define gpm_impl_INDEX(i) heap_indices[(i) * THREADS + GP_THREAD]
#endif

#include "modules/neighbours/nearest.glsl"

#define FOUR(ranked, i) uvec4(ranked(i), ranked(i + 1), ranked(i + 2), ranked(i + 3))

// With QUADS, the outputs are plain arrays of words and K is a multiple of 4.
#if QUADS
#define WRITE(out_set_quad, out_word, ranked, i)                                                   \
    if (((i) & 3) == 0 && uint(i) < K) {                                                           \
        out_set_quad((query.number * K + uint(i)) / 4u, FOUR(ranked, ((i) & ~3)));                 \
    }
#else
#define WRITE(out_set_quad, out_word, ranked, i)                                                   \
    if (uint(i) < K) {                                                                             \
        out_word(query.number, i) = ranked(i);                                                     \
    }
#endif

#define WRITE_INDEX(i) WRITE(out_indices_set_quad, out_indices_word, gpm_impl_RANKED_INDEX, i)
#define WRITE_DISTANCE(i) WRITE(out_distances2_set_quad, out_distances2_word, gpm_impl_RANKED_BITS, i)

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    Query query = begin_query();
    end_query(gpm_impl_find_nearest(query.position, K, uintBitsToFloat(RADIUS), query.skip));
#if HAS_out_indices
    gpm_impl_EACH_RANK(WRITE_INDEX)
#endif
#if HAS_out_distances2
    gpm_impl_EACH_RANK(WRITE_DISTANCE)
#endif
}
