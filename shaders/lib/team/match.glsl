// Finds the lanes of a team that hold the same 8-bit digit, for each of the invocation's rows.
#include "lib/rows.glsl"
#include "lib/team/team.glsl"

#if GP_TUNED

void gp_match(uint digits[ROWS], out gp_mask peers[ROWS]) {
    EACH_ROW(peers[row] = GP_ALL_LANES)
    for (uint bit = 0u; bit < gp_opaque(8u); bit++) {
        EACH_ROW(uint is_set = digits[row] & 1u << bit;
                 peers[row] &= gp_ballot(is_set != 0u) ^ uint(int(is_set - 1u) >> 31))
    }
}

#define GP_MATCH_SYNC() gp_team_sync()

#else

// On the portable path, the whole group must call gp_match together.
shared uint gp_digits[THREADS];

gp_mask gp_match_row(uint digit) {
    gp_digits[GP_THREAD] = digit;
    GP_BARRIER();
    uint peers = 0u;
    for (uint lane = 0u; lane < gp_opaque(uint(GP_LANES)); lane++) {
        peers |= gp_digits[gp_team() * uint(GP_LANES) + lane] == digit ? 1u << lane : 0u;
    }
    GP_BARRIER();
    return peers;
}

void gp_match(uint digits[ROWS], out gp_mask peers[ROWS]) {
    EACH_ROW(peers[row] = gp_match_row(digits[row]))
}

#define GP_MATCH_SYNC() GP_BARRIER()

#endif
