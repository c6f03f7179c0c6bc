// A round of reinsertion (Meister and Bittner 2018, "Parallel reinsertion for bounding volume hierarchy
// optimization"): find_moves.comp, check_moves.comp, make_moves.comp and replan.comp.
//
// A move takes the subtree at one branch of a fork, and puts it beside the subtree at a target branch. The
// fork goes with it to join the two, and the fork's other subtree takes its place.
//
// A move claims the forks whose branches it changes, with a key that no other move has. The highest key
// wins each fork, so the tree does not depend on timing.
#include "bvh/branches.glsl"

@inout wide wishes // for each fork: its move's key, or 0; and twice the target, plus the side that moves
@inout claims      // for each fork: the highest key that claims it

// The forks that a move changes: its own, the one above that, and the one that has the target.
#define CLAIMED_BY(fork, move) uvec3(fork, PARENT_OF(ups(fork)), (move).y / 4u)
