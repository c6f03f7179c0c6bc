// Squads: runs of consecutive lanes that answer one query. The work group is a single team, whose squads
// must all reach a vote or an exchange together.
#include "lib/team/team.glsl"

@option SQUAD_BITS // the log2 of the lanes in a squad, which are at most 16

const uint SQUAD = 1u << uint(SQUAD_BITS);
const uint SQUADS = THREADS / SQUAD;

uint squad() {
    return GP_THREAD / SQUAD;
}

uint member() {
    return GP_THREAD % SQUAD;
}

// A bit for each member of this squad.
uint squad_ballot(bool vote) {
    uint first = squad() * SQUAD;
    uvec2 votes = uvec2(gp_ballot(vote));
    return (first < 32u ? votes.x : votes.y) >> (first % 32u) & ((1u << SQUAD) - 1u);
}

// from_partner gives the value of the member whose number differs from this one's in those bits.
#if GP_SUBGROUP_KHR

#define any_in_team(vote) subgroupAny(vote)
#define from_partner(value, bits) subgroupShuffleXor(value, bits)

#else

#define any_in_team(vote) gp_mask_any(gp_ballot(vote))

shared ivec2 exchanged[THREADS];

ivec2 from_partner(ivec2 value, uint bits) {
    gp_team_sync();
    exchanged[GP_THREAD] = value;
    gp_team_sync();
    return exchanged[GP_THREAD ^ bits];
}

#endif
