// Teams: runs of GP_LANES consecutive invocations. On the tuned path a team is a hardware subgroup,
// of any width, which lib/entry.glsl verifies; otherwise it is just a share of the work group.
// Every lane of a team must reach a ballot, broadcast or sync together.

#define GP_TEAMS ((THREADS + uint(GP_LANES) - 1u) / uint(GP_LANES))

// log2(GP_LANES). Compilers unroll a loop that counts to this, but not one that doubles a step.
const uint GP_LANE_BITS = GP_LANES == 8 ? 3u : GP_LANES == 16 ? 4u : GP_LANES == 32 ? 5u : 6u;

uint gp_lane() {
    return GP_THREAD % uint(GP_LANES);
}

uint gp_team() {
    return GP_THREAD / uint(GP_LANES);
}

// A bit for each lane. Masks combine with &, |, ^ and ~.
#if GP_LANES <= 32
#define gp_mask uint
#define GP_ALL_LANES (0xFFFFFFFFu >> (32 - GP_LANES))

gp_mask gp_lanes_below(uint lane) {
    return (1u << lane) - 1u;
}

bool gp_mask_has(gp_mask mask, uint lane) {
    return (mask & 1u << lane) != 0u;
}

uint gp_mask_count(gp_mask mask) {
    return gp_bit_count(mask);
}

// The lowest lane in the mask, or GP_NONE.
uint gp_mask_first(gp_mask mask) {
    return gp_lowest_bit(mask);
}

// The highest lane in the mask, which must not be empty.
uint gp_mask_last(gp_mask mask) {
    return gp_highest_bit(mask);
}
#else
#define gp_mask uvec2
#define GP_ALL_LANES uvec2(0xFFFFFFFFu)

gp_mask gp_lanes_below(uint lane) {
    uint part = (1u << (lane & 31u)) - 1u;
    return lane < 32u ? uvec2(part, 0u) : uvec2(0xFFFFFFFFu, part);
}

bool gp_mask_has(gp_mask mask, uint lane) {
    return ((lane < 32u ? mask.x : mask.y) & 1u << (lane & 31u)) != 0u;
}

uint gp_mask_count(gp_mask mask) {
    return gp_bit_count(mask.x) + gp_bit_count(mask.y);
}

uint gp_mask_first(gp_mask mask) {
    return mask.x != 0u ? gp_lowest_bit(mask.x) : gp_lowest_bit(mask.y) | 32u;
}

uint gp_mask_last(gp_mask mask) {
    return mask.y != 0u ? gp_highest_bit(mask.y) | 32u : gp_highest_bit(mask.x);
}
#endif

bool gp_mask_any(gp_mask mask) {
    return mask != gp_mask(0u);
}

// How many lanes of the mask are below this one.
uint gp_mask_count_below(gp_mask mask) {
    return gp_mask_count(mask & gp_lanes_below(gp_lane()));
}

#if GP_SUBGROUP_KHR

gp_mask gp_ballot(bool vote) {
    return gp_mask(subgroupBallot(vote));
}

// `lane` must be the same for the whole team. This is a shuffle, since subgroupBroadcast needs a constant.
uint gp_broadcast(uint value, uint lane) {
    return subgroupShuffle(value, lane);
}

// Orders the team's accesses to shared memory. Slow on NVIDIA, where it waits for global ones too.
#define gp_team_sync() subgroupBarrier()

#elif GP_TUNED

gp_mask gp_ballot(bool vote) {
    return gp_mask(unpackUint2x32(ballotARB(vote)));
}

uint gp_broadcast(uint value, uint lane) {
    return readInvocationARB(value, lane);
}

// ARB_shader_ballot's subgroups run in lock step.
#define gp_team_sync() memoryBarrierShared()

#endif
