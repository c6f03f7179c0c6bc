// What every kernel of the library starts with. THREADS, TILE, the faults and the macros of a
// gp_target (src/compile/variant.h) are defined already. What the kernel declares comes next.
#include "lib/args.h"
#include "lib/stored_quad.glsl"

layout(location = 0) uniform uvec4 gp_args[GP_ARG_WORDS / 4];

#define gp_arg(word) gp_args[(word) / 4][(word) % 4]

// A param of each type, from its first word.
#define gp_uint_param(word) gp_arg(word)
#define gp_zeroed_param(word) gp_arg(word)
#define gp_int_param(word) int(gp_arg(word))
#define gp_bool_param(word) (gp_arg(word) != 0u)
#define gp_float_param(word) uintBitsToFloat(gp_arg(word))
#define gp_count_param(word) gp_count_at(gp_arg(word), gp_arg(word + 1))
#define gp_uvec3_param(word) uvec3(gp_arg(word), gp_arg(word + 1), gp_arg(word + 2))
#define gp_uvec4_param(word) uvec4(gp_uvec3_param(word), gp_arg(word + 3))
#define gp_vec3_param(word) uintBitsToFloat(gp_uvec3_param(word))

uint gp_nowhere; // takes the writes to absent outputs

#define GP_NONE 0xFFFFFFFFu

#define GP_OPAQUE_ZERO gp_arg(GP_ARG_OPAQUE_ZERO)

#include "lib/bits.glsl"
#include "lib/control.glsl"
#include "lib/opaque.glsl"
#include "lib/thread.glsl"

// llvmpipe compiles a loop several times faster if it cannot unroll it. So there GP_ROLLED hides the
// bound of a loop over memory, and GP_WRITTEN_OUT, which is GP_UNROLL on other drivers, is a plain loop.
#if GP_QUIRK_unrolls_slowly
#define GP_ROLLED(bound) gp_opaque(bound)
#define GP_WRITTEN_OUT(i, s) for (uint i = 0u; i < GP_ROLLED(uint(GP_UNROLL_COUNT)); i++) { s; }
#else
#define GP_ROLLED(bound) (bound)
#define GP_WRITTEN_OUT(i, s) GP_UNROLL(i, s)
#endif

uint gp_pass_count = 0u; // set by lib/entry.glsl

// The pass's item count.
uint gp_count() {
    return gp_pass_count;
}

uint gp_ceil_div(uint a, uint b) {
    return a / b + (a % b != 0u ? 1u : 0u);
}

// This work group's number. A large dispatch is folded into y and z, and this undoes that.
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
