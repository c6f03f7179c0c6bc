// A scan of gp_values across the work group. The order of the operator's applications is fixed. A kernel
// that defines GP_SCAN_IN_TURN gets the shared-memory version, with gp_group_offsets, on every GPU.
#include "lib/team/team.glsl"
#include "lib/value.glsl"

#if GP_SUBGROUP_KHR && !defined(GP_SCAN_IN_TURN)

shared gp_value gp_team_totals[GP_TEAMS];

// An inclusive scan across a team.
gp_value gp_team_scan(gp_value value) {
    for (uint i = 0u; i < GP_LANE_BITS; i++) {
        uint step = 1u << i;
        gp_value before = subgroupShuffleUp(value, step);
        value = gp_lane() >= step ? GP_COMBINE(before, value) : value;
    }
    return value;
}

// gp_group_scan for one value a team, which its last lane holds.
gp_value gp_scan_teams(gp_value value, out gp_value total) {
    if (gp_lane() == uint(GP_LANES) - 1u) {
        gp_team_totals[gp_team()] = value;
    }
    GP_BARRIER();
    gp_value before = GP_IDENTITY;
    total = GP_IDENTITY;
    for (uint first = 0u; first < GP_TEAMS; first += uint(GP_LANES)) {
        uint team = first + gp_lane();
        gp_value through = gp_team_scan(team < GP_TEAMS ? gp_team_totals[team] : GP_IDENTITY);
        through = GP_COMBINE(total, through);
        uint previous = gp_team() - 1u - first;
        gp_value candidate = subgroupShuffle(through, previous % uint(GP_LANES));
        before = previous < uint(GP_LANES) ? candidate : before;
        total = subgroupShuffle(through, uint(GP_LANES) - 1u);
    }
    GP_BARRIER();
    return before;
}

// The combination of the values of all lower invocations. The whole group must call it together,
// and may call it again at once. It acts as a barrier.
gp_value gp_group_scan(gp_value value, out gp_value total) {
    gp_value inclusive = gp_team_scan(value);
    gp_value in_team = subgroupShuffleUp(inclusive, 1u);
    gp_value before = gp_scan_teams(inclusive, total);
    return gp_lane() == 0u ? before : GP_COMBINE(before, in_team);
}

#else

// A few invocations each scan a run of values, then everyone adds up the runs before their own. Runs
// are padded by a word so that the scanning invocations use different banks.
#define GP_RUN (THREADS > 256u ? 32u : THREADS > 64u ? 16u : 8u)
#define GP_RUNS ((THREADS + GP_RUN - 1u) / GP_RUN)

// A kernel that defines GP_SCAN_UNROLLED lets even llvmpipe unroll the loops below.
#ifdef GP_SCAN_UNROLLED
#define GP_SCAN_BOUND(bound) (bound)
#else
#define GP_SCAN_BOUND(bound) GP_ROLLED(bound)
#endif

shared gp_value gp_runs[GP_RUNS * (GP_RUN + 1u)];

// Combines, strictly from left to right, the values before this one in its run, and the runs before that.
void gp_group_offsets(gp_value value, out gp_value in_run, out gp_value before, out gp_value total) {
    uint run = GP_THREAD / GP_RUN;
    gp_runs[GP_THREAD + run] = value;
    GP_BARRIER();
    if (GP_THREAD < GP_RUNS) {
        uint first = GP_THREAD * (GP_RUN + 1u);
        gp_value sum = GP_IDENTITY;
        for (uint i = 0u; i < GP_SCAN_BOUND(GP_RUN); i++) {
            bool exists = THREADS % GP_RUN == 0u || GP_THREAD * GP_RUN + i < THREADS;
            gp_value next = exists ? gp_runs[first + i] : GP_IDENTITY;
            gp_runs[first + i] = sum;
            sum = GP_COMBINE(sum, next);
        }
        gp_runs[first + GP_RUN] = sum;
    }
    GP_BARRIER();
    before = GP_IDENTITY;
    total = GP_IDENTITY;
    for (uint r = 0u; r < GP_SCAN_BOUND(GP_RUNS); r++) {
        before = r == run ? total : before;
        gp_value run_total = gp_runs[r * (GP_RUN + 1u) + GP_RUN];
        total = GP_COMBINE(total, run_total);
    }
    in_run = gp_runs[GP_THREAD + run];
    GP_BARRIER();
}

gp_value gp_group_scan(gp_value value, out gp_value total) {
    gp_value in_run, before;
    gp_group_offsets(value, in_run, before, total);
    return GP_COMBINE(before, in_run);
}

#endif

gp_value gp_group_reduce(gp_value value) {
    gp_value total;
    gp_group_scan(value, total);
    return total;
}

#if GP_TUNED
// Combines a team's values, with its last lane as the earliest and its first as the latest.
gp_value gp_team_reduce_down(gp_value value) {
#if GP_SUBGROUP_KHR
    for (uint i = 0u; i < GP_LANE_BITS; i++) {
        uint step = 1u << i;
        gp_value other = subgroupShuffleXor(value, step);
        value = (gp_lane() & step) != 0u ? GP_COMBINE(value, other) : GP_COMBINE(other, value);
    }
    return value;
#else
    gp_value sum = GP_IDENTITY;
    for (uint lane = 0u; lane < uint(GP_LANES); lane++) {
        gp_value other;
        GP_EACH_WORD(w) {
            gp_word(other, w) = gp_broadcast(gp_word(value, w), lane);
        }
        sum = GP_COMBINE(other, sum);
    }
    return sum;
#endif
}
#endif
