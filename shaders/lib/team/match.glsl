// Finds the lanes of a team that hold the same 8-bit digit.
#include "lib/team/team.glsl"

struct gp_peers {
    uint below; // how many are lower than this lane
    uint count; // this lane included
    uint first; // the lowest
};

gp_peers gp_peers_in(gp_mask peers) {
    return gp_peers(gp_mask_count_below(peers), gp_mask_count(peers), gp_mask_first(peers));
}

#if GP_TUNED

gp_peers gp_match(uint digit) {
    gp_mask peers = GP_ALL_LANES;
    for (uint bit = 0u; bit < GP_ROLLED(8u); bit++) {
        bool is_set = (digit & 1u << bit) != 0u;
        peers &= gp_ballot(is_set) ^ (is_set ? 0u : GP_NONE);
    }
    return gp_peers_in(peers);
}

#define GP_MATCH_SYNC() gp_team_sync()

#else

// Here the whole group must call it together, with a GP_MATCH_SYNC between calls.
shared uint gp_digits[THREADS];

gp_peers gp_match(uint digit) {
    gp_digits[GP_THREAD] = digit;
    GP_BARRIER();
    uint peers = 0u;
    for (uint lane = 0u; lane < gp_opaque(uint(GP_LANES)); lane++) {
        peers |= gp_digits[gp_team() * uint(GP_LANES) + lane] == digit ? 1u << lane : 0u;
    }
    return gp_peers_in(peers);
}

#define GP_MATCH_SYNC() GP_BARRIER()

#endif
