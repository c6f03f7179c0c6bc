// After subtrees have moved, works out the forks' boxes and plans again. It climbs as fit.comp does.
#include "bvh/branches.glsl"

@in wide forks
@inout ups
@inout received wide branches
@inout received plans // four words a fork
@inout arrivals       // for each fork: 0, and 1 while one of its two forks is finished
@option PLANS         // whether to make the plans; only the last round needs them

gpm_impl_box box_at(uint branch, uint link) {
    if (link >= GP_BVH_LEAF) {
        return BRANCH_AT(branch).box;
    }
    gpm_impl_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = uintBitsToFloat(gp_receive(branches_word(2u * branch, axis)));
        box.high[axis] = uintBitsToFloat(gp_receive(branches_word(2u * branch + 1u, axis)));
    }
    return box;
}

Plan plan_of(uint link) {
    Plan plan = LEAF_PLAN;
    if (link < GP_BVH_LEAF) {
        for (int i = 0; i < 3; i++) {
            plan.costs[i] = uintBitsToFloat(gp_receive(plans_word(link, i)));
        }
        plan.leaves = gp_receive(plans_word(link, 3));
    }
    return plan;
}

void send_plan(uint fork, uvec2 links, gpm_impl_box box) {
    uvec2 shares[2];
    Plan plan = plan_fork(box, plan_of(links.x), plan_of(links.y), shares[0], shares[1]);
    for (uint side = 0u; side < 2u; side++) {
        if (links[side] < GP_BVH_LEAF) {
            ups(links[side]) = UP_WORD(2u * fork + side, shares[side]);
        }
    }
    for (int i = 0; i < 3; i++) {
        gp_send(plans_word(fork, i), floatBitsToUint(plan.costs[i]));
    }
    gp_send(plans_word(fork, 3), plan.leaves);
}

void climb(uint fork, uvec2 links) {
    while (true) {
        gpm_impl_box box = gpm_impl_join(box_at(2u * fork, links.x), box_at(2u * fork + 1u, links.y));
        uint up = ups(fork);
        if (PLANS != 0) {
            send_plan(fork, links, box);
        }
        if (IS_TOP(up)) {
            return;
        }
        for (int axis = 0; axis < 3; axis++) {
            gp_send(branches_word(2u * BRANCH_OF(up), axis), floatBitsToUint(box.low[axis]));
            gp_send(branches_word(2u * BRANCH_OF(up) + 1u, axis), floatBitsToUint(box.high[axis]));
        }
        fork = PARENT_OF(up);
        links = forks_pair(fork);
        memoryBarrierBuffer();
        if (max(links.x, links.y) < GP_BVH_LEAF && atomicXor(arrivals(fork), 1u) == 0u) {
            return;
        }
        gp_fence_before_receiving();
    }
}

void main() {
    uint fork = gp_item();
    if (IS_FORK(fork) && min(forks_pair(fork).x, forks_pair(fork).y) >= GP_BVH_LEAF) {
        climb(fork, forks_pair(fork));
    }
}
