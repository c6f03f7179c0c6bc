// Reports the subgroup width, and whether subgroups are what lib/subgroup.glsl takes them for: full,
// and made of consecutive invocations.

void main() {
#if GP_SUBGROUP_KHR
    uint size = gl_SubgroupSize;
    uint lane = gl_SubgroupInvocationID;
    uint present = subgroupBallotBitCount(subgroupBallot(true));
    uint leader = subgroupBroadcastFirst(GP_THREAD);
#else
    uint size = gl_SubGroupSizeARB;
    uint lane = gl_SubGroupInvocationARB;
    ivec2 halves = bitCount(unpackUint2x32(ballotARB(true)));
    uint present = uint(halves.x + halves.y);
    uint leader = readFirstInvocationARB(GP_THREAD);
#endif
    bool regular = present == size && lane == GP_THREAD % size && leader + lane == GP_THREAD;
    atomicMax(width(0u), regular ? size : GP_NONE);
}
