// The sets of a graph's vertices, which all work groups share.
//
// Atomics on one root queue up, so a large set should get its last root early. Low vertices are joined first,
// so a vertex yields to any whose number has fewer bits. That also keeps the tops of the trees in few cache
// lines. Among numbers of one length the order is scrambled, so the trees stay shallow.

@inout parents

#define have_one_length(a, b) (((a) ^ (b)) < ((a) & (b)))
#define yields_to(a, b) (have_one_length(a, b) ? scramble(a) > scramble(b) : (a) > (b))
#define MOVES_ONLY_THE_START
#include "graph/forest.glsl"
