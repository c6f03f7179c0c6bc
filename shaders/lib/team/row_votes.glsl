// A ballot for each bit of a word that every invocation holds, on either path. The whole group calls
// gp_open_votes together, once. Its `team_value` comes back as the team's first lane passed it.
#include "lib/team/team.glsl"

#if GP_TUNED

uint gp_own_votes;

uint gp_open_votes(uint votes, uint team_value) {
    gp_own_votes = votes;
    return gp_broadcast(team_value, 0u);
}

gp_mask gp_votes(uint bit) {
    return gp_ballot((gp_own_votes >> bit & 1u) != 0u);
}

#else

// An emulated team has 32 lanes, so its ballots are the transpose of a square of bits.
shared uint gp_lane_votes[THREADS];
shared uint gp_bit_votes[THREADS];
shared uint gp_team_values[GP_TEAMS];

uint gp_open_votes(uint votes, uint team_value) {
    gp_lane_votes[GP_THREAD] = votes;
    if (gp_lane() == 0u) {
        gp_team_values[gp_team()] = team_value;
    }
    GP_BARRIER();
    uint voters = 0u;
    for (uint lane = 0u; lane < GP_ROLLED(32u); lane++) {
        voters |= (gp_lane_votes[gp_team() * 32u + lane] >> gp_lane() & 1u) << lane;
    }
    gp_bit_votes[GP_THREAD] = voters;
    GP_BARRIER();
    return gp_team_values[gp_team()];
}

gp_mask gp_votes(uint bit) {
    return gp_bit_votes[gp_team() * 32u + bit];
}

#endif
