// A tile as ROWS quads of items an invocation, and a scan across it. With shuffles, a team's lanes
// take neighbouring quads, so that accesses coalesce; without, each invocation takes a run of its own.
#include "lib/group/scan.glsl"

const uint ROWS = TILE / THREADS / 4u;
const uint ROW_LANES = GP_SUBGROUP_KHR != 0 ? uint(GP_LANES) : 1u;

// The index in the whole array of this invocation's quad in a row.
uint gp_tile_quad(uint tile, uint row) {
    return tile * (TILE / 4u) + (GP_THREAD / ROW_LANES * ROWS + row) * ROW_LANES +
           GP_THREAD % ROW_LANES;
}

bool gp_tile_is_full(uint tile) {
    return gp_count() - tile * TILE >= TILE;
}

#ifndef GP_SCAN_IN_TURN
// Turns each quad's total into the combination of the quads before it, and returns the tile's total.
uint gp_scan_rows(inout uint sums[ROWS]) {
    uint run = GP_IDENTITY;
    for (uint row = 0u; row < ROWS; row++) {
#if GP_SUBGROUP_KHR
        uint through = gp_team_scan(sums[row]);
        through = GP_COMBINE(run, through);
        uint previous = subgroupShuffleUp(through, 1u);
        sums[row] = gp_lane() == 0u ? run : previous;
        run = subgroupShuffle(through, ROW_LANES - 1u);
#else
        uint through = GP_COMBINE(run, sums[row]);
        sums[row] = run;
        run = through;
#endif
    }
    uint total;
#if GP_SUBGROUP_KHR
    uint before = gp_scan_teams(run, total);
#else
    uint before = gp_group_scan(run, total);
#endif
    for (uint row = 0u; row < ROWS; row++) {
        sums[row] = GP_COMBINE(before, sums[row]);
    }
    return total;
}
#endif
