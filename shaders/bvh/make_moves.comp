// Makes the moves that check_moves.comp allows, and clears the claims.
#include "bvh/moves.glsl"

@inout wide forks, branches
@inout ups
@in verdicts

// A fork's `up` word is changed only by the move that has claimed its parent.
void hang(uint branch, Branch subtree) {
    branches_set_quad(2u * branch, uvec4(floatBitsToUint(subtree.box.low), subtree.link));
    branches_set_quad(2u * branch + 1u, uvec4(floatBitsToUint(subtree.box.high), 0u));
    forks_word(branch / 2u, branch & 1u) = subtree.link;
    if (subtree.link < GP_BVH_LEAF) {
        ups(subtree.link) = UP_WORD(branch, uvec2(0u));
    }
}

void main() {
    uint fork = gp_item();
    if (fork >= gp_count()) {
        return;
    }
    claims(fork) = 0u;
    if (verdicts(fork) != 0u) {
        uint target = wishes_pair(fork).y / 2u;
        uint staying = 2u * fork + (~wishes_pair(fork).y & 1u);
        Branch joined = BRANCH_AT(target);
        hang(BRANCH_OF(ups(fork)), BRANCH_AT(staying));
        hang(staying, joined);
        hang(target, Branch(joined.box, fork));
    }
}
