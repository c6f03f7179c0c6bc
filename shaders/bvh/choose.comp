// Marks the forks that become nodes: see plan.glsl. Each looks up the tree until its share is certain.
#include "bvh/plan.glsl"

@in wide forks
@in ups
@out out_marks

bool becomes_node(uint fork) {
    uint cases = 2u; // bit s: whether it does, if the share of the fork reached so far is s
    uint up = ups(fork);
    while (up != GP_NONE && cases != 0u && cases != 14u) {
        uvec3 below = uvec3(cases) >> uvec3(SHARES_OF(up), 1u).xzy & 1u;
        cases = below.x << 1u | below.y << 2u | below.z << 3u;
        up = ups(PARENT_OF(up));
    }
    return (cases & 2u) != 0u;
}

void main() {
    uint fork = gp_item();
    if (fork < gp_count()) {
        out_marks(fork) = fork != 0u && forks_pair(fork).x != GP_BVH_NONE && becomes_node(fork) ? 1u : 0u;
    }
}
