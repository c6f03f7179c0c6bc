// Finds which moves can be made together: see moves.glsl.
#include "bvh/moves.glsl"

@in ups
@out out_verdicts // for each fork, 1 if its move is made

// Subtrees that move into one another would leave the tree, as a ring. So no target may lie in a subtree
// that a move with a higher key takes away. That stops the lowest move of any ring.
bool target_stays(uvec2 move) {
    for (uint branch = move.y / 2u; branch != BRANCH_OF(GP_NONE); branch = BRANCH_OF(ups(branch / 2u))) {
        uvec2 other = wishes_pair(branch / 2u);
        if (other.x > move.x && (other.y & 1u) == (branch & 1u)) {
            return false;
        }
    }
    return true;
}

void main() {
    uint fork = gp_item();
    if (fork >= gp_count()) {
        return;
    }
    uvec2 move = wishes_pair(fork);
    bool wins = move.x != 0u;
    if (wins) {
        uvec3 claimed = CLAIMED_BY(fork, move);
        wins = uvec3(claims(claimed.x), claims(claimed.y), claims(claimed.z)) == uvec3(move.x) &&
               target_stays(move);
    }
    out_verdicts(fork) = wins ? 1u : 0u;
}
