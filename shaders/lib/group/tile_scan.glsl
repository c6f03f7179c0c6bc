// A scan across a tile in which each invocation holds ROWS quads of items. With shuffles, a team's lanes
// take neighbouring quads, so that accesses coalesce; without, each invocation takes a run of its own.
#include "lib/group/scan.glsl"
#include "lib/rows.glsl"

const uint ROW_LANES = GP_SUBGROUP_KHR != 0 ? uint(GP_LANES) : 1u;

// The index in the tile of this invocation's quad in a row.
uint gp_tile_quad(uint row) {
    return (GP_THREAD / ROW_LANES * ROWS + row) * ROW_LANES + GP_THREAD % ROW_LANES;
}

#ifndef GP_SCAN_IN_TURN
// Turns each quad's total into the combination of the quads before it, and returns the tile's total.
gp_value gp_scan_rows(inout gp_value sums[ROWS]) {
    gp_value run = GP_IDENTITY;
    for (uint row = 0u; row < ROWS; row++) {
#if GP_SUBGROUP_KHR
        gp_value through = gp_team_scan(sums[row]);
        through = GP_COMBINE(run, through);
        gp_value previous = subgroupShuffleUp(through, 1u);
        sums[row] = gp_lane() == 0u ? run : previous;
        run = subgroupShuffle(through, ROW_LANES - 1u);
#else
        gp_value through = GP_COMBINE(run, sums[row]);
        sums[row] = run;
        run = through;
#endif
    }
    gp_value total;
#if GP_SUBGROUP_KHR
    gp_value before = gp_scan_teams(run, total);
#else
    gp_value before = gp_group_scan(run, total);
#endif
    for (uint row = 0u; row < ROWS; row++) {
        sums[row] = GP_COMBINE(before, sums[row]);
    }
    return total;
}
#endif
