// The binary tree while a thorough build improves it. The kernel declares the blocks `forks`, `ups` and
// `branches`. The last has two quads for each branch: the low corner of its subtree's box with its link,
// and the high corner.
#include "bvh/plan.glsl"

struct Branch {
    gpm_impl_box box;
    uint link;
};

#define BRANCH_AT(branch) branch_of(branches_quad(2u * (branch)), branches_quad(2u * (branch) + 1u))

Branch branch_of(uvec4 low, uvec4 high) {
    return Branch(gpm_impl_box(uintBitsToFloat(low.xyz), uintBitsToFloat(high.xyz)), low.w);
}

// Whether the slot holds a fork.
#define IS_FORK(slot) ((slot) != 0u && (slot) < gp_count() && forks_pair(slot).x != GP_BVH_NONE)
