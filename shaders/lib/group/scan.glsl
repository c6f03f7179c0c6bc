// A scan across the work group, of uint sums unless GP_COMBINE(a, b) and GP_IDENTITY are defined
// first. The operator must be associative; the order of its applications is fixed.
// GP_SCAN_IN_TURN asks for gp_group_offsets on every path.
#include "lib/team/team.glsl"

#ifndef GP_COMBINE
#define GP_COMBINE(a, b) ((a) + (b))
#define GP_IDENTITY 0u
#endif

#if GP_SUBGROUP_KHR && !defined(GP_SCAN_IN_TURN)

shared uint gp_team_totals[GP_TEAMS];

// Inclusive, across a team.
uint gp_team_scan(uint value) {
    for (uint step = 1u; step < uint(GP_LANES); step *= 2u) {
        uint before = subgroupShuffleUp(value, step);
        value = gp_lane() >= step ? GP_COMBINE(before, value) : value;
    }
    return value;
}

// gp_group_scan for one value a team, which its last lane holds.
uint gp_scan_teams(uint value, out uint total) {
    if (gp_lane() == uint(GP_LANES) - 1u) {
        gp_team_totals[gp_team()] = value;
    }
    GP_BARRIER();
    uint before = GP_IDENTITY;
    total = GP_IDENTITY;
    for (uint first = 0u; first < GP_TEAMS; first += uint(GP_LANES)) {
        uint team = first + gp_lane();
        uint through = gp_team_scan(team < GP_TEAMS ? gp_team_totals[team] : GP_IDENTITY);
        through = GP_COMBINE(total, through);
        uint previous = gp_team() - 1u - first;
        uint candidate = subgroupShuffle(through, previous % uint(GP_LANES));
        before = previous < uint(GP_LANES) ? candidate : before;
        total = subgroupShuffle(through, uint(GP_LANES) - 1u);
    }
    GP_BARRIER();
    return before;
}

// The combination of the values of all lower invocations. The whole group must call it together,
// and may call it again at once. It acts as a barrier.
uint gp_group_scan(uint value, out uint total) {
    uint inclusive = gp_team_scan(value);
    uint in_team = subgroupShuffleUp(inclusive, 1u);
    uint before = gp_scan_teams(inclusive, total);
    return gp_lane() == 0u ? before : GP_COMBINE(before, in_team);
}

#else

// A few invocations each scan a run of values, then everyone adds up the runs before their own. Runs
// are padded by a word so that the scanning invocations use different banks.
#define GP_RUN (THREADS > 256u ? 32u : THREADS > 64u ? 16u : 8u)
#define GP_RUNS ((THREADS + GP_RUN - 1u) / GP_RUN)

shared uint gp_runs[GP_RUNS * (GP_RUN + 1u)];

// What comes before this invocation in its run, and before its run: each combined strictly in turn.
uvec2 gp_group_offsets(uint value, out uint total) {
    uint run = GP_THREAD / GP_RUN;
    gp_runs[GP_THREAD + run] = value;
    GP_BARRIER();
    if (GP_THREAD < GP_RUNS) {
        uint first = GP_THREAD * (GP_RUN + 1u);
        uint sum = GP_IDENTITY;
        for (uint i = 0u; i < GP_ROLLED(GP_RUN); i++) {
            bool exists = THREADS % GP_RUN == 0u || GP_THREAD * GP_RUN + i < THREADS;
            uint next = exists ? gp_runs[first + i] : GP_IDENTITY;
            gp_runs[first + i] = sum;
            sum = GP_COMBINE(sum, next);
        }
        gp_runs[first + GP_RUN] = sum;
    }
    GP_BARRIER();
    uint before = GP_IDENTITY;
    total = GP_IDENTITY;
    for (uint r = 0u; r < GP_ROLLED(GP_RUNS); r++) {
        before = r == run ? total : before;
        uint run_total = gp_runs[r * (GP_RUN + 1u) + GP_RUN];
        total = GP_COMBINE(total, run_total);
    }
    uint in_run = gp_runs[GP_THREAD + run];
    GP_BARRIER();
    return uvec2(in_run, before);
}

uint gp_group_scan(uint value, out uint total) {
    uvec2 offsets = gp_group_offsets(value, total);
    return GP_COMBINE(offsets.y, offsets.x);
}

#endif

#if GP_TUNED
// Across a team, for commutative operators.
uint gp_team_reduce(uint value) {
#if GP_SUBGROUP_KHR
    for (uint step = 1u; step < uint(GP_LANES); step *= 2u) {
        uint other = subgroupShuffleXor(value, step);
        value = GP_COMBINE(value, other);
    }
    return value;
#else
    uint sum = GP_IDENTITY;
    for (uint lane = 0u; lane < uint(GP_LANES); lane++) {
        uint other = gp_broadcast(value, lane);
        sum = GP_COMBINE(sum, other);
    }
    return sum;
#endif
}
#endif
