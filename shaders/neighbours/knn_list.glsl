// The search of one invocation, with its list in registers.
#include "neighbours/knn.glsl"

@option MOST_K, LONGEST_LIST // the largest k of this variant, and the most neighbours a round

#define gpm_impl_WEEDS (STRUCTURE == GP_DENSE_GRID)
#define gpm_MAX_K MOST_K
#define gpm_impl_LONGEST LONGEST_LIST
#include "modules/neighbours/nearest.glsl"
