// Finds the lanes of a team that hold the same 8-bit digit, and hands them consecutive numbers.
#include "lib/subgroup.glsl"

#if GP_TUNED

// x: how many lower lanes take part with this lane's digit. y: how many lanes do in all.
uvec2 gp_match(uint digit, bool takes_part) {
    gp_mask peers = gp_ballot(takes_part);
    for (uint bit = 0u; bit < 8u; bit++) {
        bool is_set = (digit & 1u << bit) != 0u;
        gp_mask voters = gp_ballot(is_set);
        peers &= is_set ? voters : ~voters;
    }
    return uvec2(gp_mask_count_below(peers), gp_mask_count(peers));
}

#define GP_MATCH_SYNC() gp_team_sync()

#else

// The same, but the whole group must call it together, with a GP_MATCH_SYNC between calls.
shared uint gp_digits[THREADS];

uvec2 gp_match(uint digit, bool takes_part) {
    gp_digits[GP_THREAD] = takes_part ? digit : GP_NONE;
    GP_BARRIER();
    uint peers = 0u;
    for (uint lane = 0u; lane < uint(GP_LANES); lane++) {
        peers |= gp_digits[gp_team() * uint(GP_LANES) + lane] == digit ? 1u << lane : 0u;
    }
    return uvec2(bitCount(uvec2(peers & ((1u << gp_lane()) - 1u), peers)));
}

#define GP_MATCH_SYNC() GP_BARRIER()

#endif
