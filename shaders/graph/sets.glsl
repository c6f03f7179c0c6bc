// Disjoint sets in a buffer, which all work groups share.

@inout parents

#define yields_to(a, b) (scramble(a) > scramble(b))
#include "graph/forest.glsl"
