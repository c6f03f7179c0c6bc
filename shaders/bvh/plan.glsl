// Chooses, from the leaves up, how a binary tree is best gathered into nodes of four children (Ylitie,
// Karras and Laine 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs").
//
// The binary tree's nodes are called forks. Each subtree has a share: how many children of the node above
// it it makes up. A fork whose share is 1 becomes a node, and divides four among its two subtrees, or as
// many as it has leaves. Any other fork divides its own share. So only nodes of leaves can have fewer than
// four children, and there are at most two nodes for every three leaves.
#include "modules/bvh/boxes.glsl"
#include "modules/bvh/layout.h"

struct Plan {
    vec3 costs;  // the least sum of the nodes' areas in the subtree, for shares of 1, 2 and 3
    uint leaves; // in the subtree, counted only up to 4
};

const Plan LEAF_PLAN = Plan(vec3(0.0), 1u);

// A subtree hangs from a branch: twice its parent's slot, plus 1 in a second subtree. A fork's `up` word has
// its branch, and its share if the parent's is 1 and if it is 3. The root's is GP_NONE. In
// segments, the root of a section and the forks above it have GP_BVH_TOP too. Those forks never move.
#define UP_WORD(branch, shares) ((branch) << 4u | (shares).x << 2u | (shares).y)
#define BRANCH_OF(up) (((up) & ~GP_BVH_TOP) >> 4u)
#define PARENT_OF(up) (BRANCH_OF(up) / 2u)
#define IS_TOP(up) ((up) >= GP_BVH_TOP)
#define SHARES_OF(up) (uvec2((up) >> 2u, (up)) & 3u)

// Half a box's surface. It is limited, so that sums over a whole tree stay finite.
float area_of(gpm_impl_box box) {
    precise vec3 size = clamp(box.high - box.low, 0.0, 1e15);
    precise float area = fma(size.x, size.y + size.z, size.y * size.z);
    return area;
}

float cost_for(Plan plan, uint share) {
    return share == 1u ? plan.costs.x : share == 2u ? plan.costs.y : plan.costs.z;
}

// Divides a share between two subtrees at the least cost, and returns the first's part.
uint divide(Plan first, Plan second, uint share, out float least) {
    uint best = 0u;
    least = 0.0;
    for (uint part = 1u; part <= 3u; part++) {
        precise float cost = cost_for(first, part) + cost_for(second, share - part);
        bool possible = part < share && part <= first.leaves && share - part <= second.leaves;
        if (possible && (best == 0u || cost < least)) {
            best = part;
            least = cost;
        }
    }
    return best;
}

// The plan of a fork, and the shares of its subtrees for their `up` words.
Plan plan_fork(gpm_impl_box box, Plan first, Plan second, out uvec2 first_shares, out uvec2 second_shares) {
    uint leaves = min(first.leaves + second.leaves, 4u);
    uvec2 shares = uvec2(leaves, min(leaves, 3u));
    vec2 least;
    first_shares = uvec2(divide(first, second, shares.x, least.x), divide(first, second, shares.y, least.y));
    second_shares = shares - first_shares;
    precise vec3 costs = vec3(area_of(box) + least.x, first.costs.x + second.costs.x, least.y);
    return Plan(costs, leaves);
}
