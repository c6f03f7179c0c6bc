// What every kernel of the library starts with. The dispatcher has already defined THREADS, TILE,
// GP_TUNED, GP_SUBGROUP_KHR, GP_LANES, GP_SHARED_SIZE and GP_TEST_FALLBACKS, and declared the
// pass's buffers and params as src/core/call.h says.

// src/core/context.h gives the layout.
layout(location = 0) uniform uvec4 gp_args[GP_ARG_VECTORS];

#define GP_NONE 0xFFFFFFFFu
#define GP_THREAD gl_LocalInvocationIndex

#include "lib/control.glsl"

uint gp_pass_count = 0u; // set by lib/entry.glsl

// The pass's item count.
uint gp_count() {
    return gp_pass_count;
}

// 0, which the compiler cannot know.
uint gp_hidden_zero() {
    return gp_args[0].w - 2u;
}

uint gp_ceil_div(uint a, uint b) {
    return a / b + (a % b != 0u ? 1u : 0u);
}

// This work group's number, however the dispatch was folded.
uint gp_group() {
    return (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x +
           gl_WorkGroupID.x;
}

// How many work groups run main(): at least one, even with no items.
uint gp_group_count() {
#if GP_OWN_INDIRECT
    return gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z;
#else
    return clamp(gp_ceil_div(gp_count(), TILE), 1u, gp_args[0].z);
#endif
}

// For kernels with one item an invocation. Compare it with gp_count().
uint gp_item() {
    return gp_group() * THREADS + GP_THREAD;
}

// A dispatch of at least `groups` work groups within the device's limit per axis.
uvec3 gp_fold_groups(uint groups) {
    uint rows = max(gp_ceil_div(groups, GP_GROUP_LIMIT), 1u);
    uint z = gp_ceil_div(rows, GP_GROUP_LIMIT);
    uint y = gp_ceil_div(rows, z);
    return uvec3(gp_ceil_div(groups, y * z), y, z);
}

// Waits for the work group and makes its writes to shared memory visible. barrier() does both, as
// GLSL 4.60 spells out; memoryBarrierShared() would also make NVIDIA wait for global accesses.
#define GP_BARRIER() barrier()

#if GP_TUNED
// How many invocations this one's subgroup has, or GP_NONE if they are not a team of `lanes`:
// consecutive, and in order.
uint gp_count_lanes(uint lanes) {
#if GP_SUBGROUP_KHR
    uint lane = gl_SubgroupInvocationID;
    uint leader = subgroupBroadcastFirst(GP_THREAD);
    bool in_place = lane == GP_THREAD % lanes && leader + lane == GP_THREAD;
    return subgroupAll(in_place) ? subgroupBallotBitCount(subgroupBallot(true)) : GP_NONE;
#else
    uint lane = gl_SubGroupInvocationARB;
    uint leader = readFirstInvocationARB(GP_THREAD);
    bool in_place = lane == GP_THREAD % lanes && leader + lane == GP_THREAD;
    ivec2 halves = bitCount(unpackUint2x32(ballotARB(true)));
    return ballotARB(!in_place) == 0ul ? uint(halves.x + halves.y) : GP_NONE;
#endif
}
#endif
