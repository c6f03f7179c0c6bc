// What every kernel of the library starts with. THREADS, TILE, the faults and the macros of a
// gp_target (src/compile/variant.h) are defined already. The pass's buffers and params follow.
#include "lib/args.h"

layout(location = 0) uniform uvec4 gp_args[GP_ARG_WORDS / 4];

#define gp_arg(word) gp_args[(word) / 4][(word) % 4]

#define GP_NONE 0xFFFFFFFFu
#define GP_THREAD gl_LocalInvocationIndex

#define GP_OPAQUE_ZERO gp_arg(GP_ARG_OPAQUE_ZERO)

#include "lib/bits.glsl"
#include "lib/control.glsl"
#include "lib/opaque.glsl"
#include "lib/stored_quad.glsl"

// The bound of a loop over memory. llvmpipe compiles one several times faster if it cannot unroll it.
#if GP_LOOP_LIMIT
#define GP_ROLLED(bound) gp_opaque(bound)
#else
#define GP_ROLLED(bound) (bound)
#endif

uint gp_pass_count = 0u; // set by lib/entry.glsl

// The pass's item count.
uint gp_count() {
    return gp_pass_count;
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
    return clamp(gp_ceil_div(gp_count(), TILE), 1u, gp_arg(GP_ARG_MAX_GROUPS));
}

// For kernels with one item an invocation. Compare it with gp_count().
uint gp_item() {
    return gp_group() * THREADS + GP_THREAD;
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
    uvec2 halves = unpackUint2x32(ballotARB(true));
    return ballotARB(!in_place) == 0ul ? gp_bit_count(halves.x) + gp_bit_count(halves.y) : GP_NONE;
#endif
}
#endif
