// What the two kernels of the k nearest share.

@out quads out_indices, out_keys // plain words, in which a query's row starts every so many:
@param uint index_stride, key_stride
@inout far_queries               // lists those that are far outside the grid's bounds; optional
@param zeroed far_count
@param uint wanted_k
@param float query_radius
@option MOST_K, LONGEST_LIST

#define gpm_MAX_K MOST_K
#define gpm_impl_LONGEST LONGEST_LIST
#include "modules/neighbours/nearest.glsl"
