// Float sums, in the two passes of lib/device/chain.glsl, with an order of additions that never
// lets the sums of non-negative items fall, and lets a 0 change nothing.
//
// Items are grouped at several levels: quads, lanes, rows, work groups, tiles. At each level a
// group's offset is the last sum of the group before it, to the bit, and an item's sum takes the
// offsets one at a time, the innermost first: tile + (team + (lane + own)). Rounding is monotonic,
// so each level keeps both properties. Adding the offsets up beforehand would lose them.
#define GP_SCAN_IN_TURN
#include "array/scan_tile.glsl"
#include "lib/device/chain.h"
#include "lib/device/last_group.glsl"

uvec4 offset_by(uint offset, uvec4 sums) {
    return op_combine4(uvec4(offset), sums);
}

// Turns the items into their sums within the tile, and gives its total.
uint scan_tile(inout uvec4 rows[ROWS]) {
    uint run = 0u;
    for (uint row = 0u; row < ROWS; row++) {
        uint through = op_fold(rows[row]);
        uvec4 sums = scan_quad(0u, rows[row]);
#if GP_SUBGROUP_KHR
        for (uint half_size = 1u; half_size < ROW_LANES; half_size *= 2u) {
            uint lower = subgroupShuffle(through, (gp_lane() & ~half_size) | (half_size - 1u));
            lower = (gp_lane() & half_size) != 0u ? lower : 0u;
            sums = offset_by(lower, sums);
            through = op_combine(lower, through);
        }
        through = subgroupShuffle(through, ROW_LANES - 1u);
#endif
        rows[row] = offset_by(run, sums);
        run = op_combine(run, through);
    }
    uint total;
    uvec2 offsets = gp_group_offsets(GP_THREAD % ROW_LANES == ROW_LANES - 1u ? run : 0u, total);
    for (uint row = 0u; row < ROWS; row++) {
        rows[row] = offset_by(offsets.y, offset_by(offsets.x, rows[row]));
    }
    return total;
}

#if PHASE == GP_CHAIN_TOTALS

// Replaces each tile's total by its four offsets, the innermost first.
void scan_totals() {
    const uint BATCH = 8u;
    uint tiles = gp_group_count();
    uint carry = 0u;
    for (uint start = 0u; start < tiles; start += BATCH * THREADS) {
        uint first = start + BATCH * GP_THREAD;
        uint before[BATCH];
        uint sum = 0u;
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            uint own = first + k < tiles ? gp_receive(chain_totals(first + k)) : 0u;
            before[k] = sum;
            sum = op_combine(sum, own);
        }
        uint total;
        uvec2 offsets = gp_group_offsets(sum, total);
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            if (first + k < tiles) {
                chain_totals_set_quad(first + k, uvec4(before[k], offsets, carry));
            }
        }
        carry = op_combine(carry, total);
    }
}

void main() {
    // Backwards, so that the second pass starts on what is still in the cache.
    uint tile = gp_group_count() - 1u - gp_group();
    uvec4 rows[ROWS];
    load_tile(tile, rows);
    uint total = scan_tile(rows);
    if (GP_THREAD == 0u) {
        gp_send(chain_totals(tile), total);
    }
    if (gp_finishes_last(chain_state)) {
        scan_totals();
    }
}

#else

uvec4 offset_by_all(uvec4 offsets, uvec4 sums) {
    return offset_by(offsets.w, offset_by(offsets.z, offset_by(offsets.y, offset_by(offsets.x, sums))));
}

void main() {
    uint tile = gp_group();
    uvec4 rows[ROWS];
    load_tile(tile, rows);
#if PHASE == GP_CHAIN_PREFIXES
    uvec4 offsets = chain_totals_quad(tile);
#else
    uvec4 offsets = uvec4(0u);
#endif
    uint total = scan_tile(rows);
    for (uint row = 0u; row < ROWS; row++) {
        store_quad(tile, row, offset_by_all(offsets, rows[row]));
    }
#if HAS_out_total
    if (tile == gp_group_count() - 1u && GP_THREAD == 0u) {
        out_total(0u) = offset_by_all(offsets, uvec4(total)).x;
    }
#endif
}

#endif
