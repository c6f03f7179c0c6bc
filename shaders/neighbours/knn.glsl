// The outputs and the search of the k nearest.

@out quads out_indices, out_keys     // arrays of words, with k for each query; a key is a squared distance
@param uint index_stride, key_stride // words from one query's results to the next's
@param uint wanted_k
@param float query_radius
@option MOST_K, LONGEST_LIST         // the largest k of this variant, and the most neighbours a round

#define gpm_MAX_K MOST_K
#define gpm_impl_LONGEST LONGEST_LIST
#include "modules/neighbours/nearest.glsl"
