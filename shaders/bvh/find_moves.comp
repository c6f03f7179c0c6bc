// Each fork looks for the move of one of its subtrees that shrinks the sum of the forks' areas most.
#include "bvh/moves.glsl"

@in wide forks, branches
@in ups
@param uint own_round, slot_bits // the second is how many bits hold any slot

const uint MOST_STEPS = 128u; // of a search, so that many items in one place cannot make it long

struct Search {
    gpm_impl_box box; // of the subtree that moves
    float gain;       // of the best move so far
    uint target;
    uint steps;
};

// Branches that are yet to be tried, and what a move gains on the way down to each.
const uint MOST_WAITING = 16u;
uint waiting[MOST_WAITING];
float waiting_gains[MOST_WAITING];

// `precise` is kept out of the loops below, where glslang would follow it for ever.
float plus(float a, float b) {
    precise float sum = a + b;
    return sum;
}

void consider(inout Search s, uint target, float gain) {
    if (gain > s.gain) {
        s.gain = gain;
        s.target = target;
    }
}

// Tries the targets below and at a branch. `gain` is what the move gains in the forks above it.
void search_below(inout Search s, uint branch, float gain) {
    float least_cost = area_of(s.box);
    uint depth = 0u;
    while (s.steps < MOST_STEPS) {
        s.steps++;
        Branch own = BRANCH_AT(branch);
        float here = plus(gain, -area_of(gpm_impl_join(own.box, s.box)));
        consider(s, branch, here);
        float below = plus(here, area_of(own.box));
        if (own.link < GP_BVH_LEAF && plus(below, -least_cost) > s.gain && depth < MOST_WAITING) {
            branch = 2u * own.link;
            gain = below;
            waiting[depth] = branch + 1u;
            waiting_gains[depth] = gain;
            depth++;
        } else if (depth > 0u) {
            depth--;
            branch = waiting[depth];
            gain = waiting_gains[depth];
        } else {
            return;
        }
    }
}

// Climbs from the fork, and searches the other subtree of each fork on the way. Those that it has passed
// lose the moving subtree, and shrink to `rest`.
Search search_from(uint moving) {
    Search s = Search(BRANCH_AT(moving).box, 0.0, GP_NONE, 0u);
    gpm_impl_box rest = gpm_impl_EMPTY;
    float gain = area_of(gpm_impl_join(s.box, BRANCH_AT(moving ^ 1u).box));
    uint branch = moving;
    while (s.steps < MOST_STEPS) {
        search_below(s, branch ^ 1u, gain);
        uint up = ups(branch / 2u);
        if (IS_TOP(up)) {
            break;
        }
        rest = gpm_impl_join(rest, BRANCH_AT(branch ^ 1u).box);
        if (branch != moving) {
            consider(s, BRANCH_OF(up), plus(gain, -area_of(rest)));
            gain = plus(gain, plus(area_of(gpm_impl_join(rest, s.box)), -area_of(rest)));
        }
        branch = BRANCH_OF(up);
    }
    return s;
}

void main() {
    uint fork = gp_item();
    if (fork >= gp_count()) {
        return;
    }
    uvec2 move = uvec2(0u);
    if (IS_FORK(fork) && !IS_TOP(ups(fork))) {
        uint side = own_round & 1u;
        Search s = search_from(2u * fork + side);
        if (s.target != GP_NONE && s.target / 2u != fork) {
            uint key = floatBitsToUint(s.gain) << 1u >> slot_bits << slot_bits | fork;
            move = uvec2(key, 2u * s.target + side);
            uvec3 claimed = CLAIMED_BY(fork, move);
            for (int i = 0; i < 3; i++) {
                atomicMax(claims(claimed[i]), move.x);
            }
        }
    }
    wishes_set_pair(fork, move);
}
