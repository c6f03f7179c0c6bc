// Float sums for scan.comp, in the two passes of lib/device/chain.glsl. The order of the additions
// ensures two properties: the sums of non-negative items never fall, and an item of 0 changes nothing.
//
// Items are grouped at several levels: quads, lanes, rows, work groups, tiles. At each level a
// group's offset is the last sum of the group before it, to the bit, and an item's sum takes the
// offsets one at a time, the innermost first: tile + (team + (lane + own)). Rounding is monotonic,
// so each level keeps both properties. Adding the offsets up beforehand would lose them.

op_quad offset_by(gp_value offset, op_quad sums) {
    return op_quad(op_join(offset, sums.x), op_join(offset, sums.y), op_join(offset, sums.z),
                   op_join(offset, sums.w));
}

op_quad offset_by_all(op_quad offsets, op_quad sums) {
    return offset_by(offsets.w, offset_by(offsets.z, offset_by(offsets.y, offset_by(offsets.x, sums))));
}

// Turns a row's items into their sums since the start of `run`, and advances `run` past the row.
void scan_row(inout op_quad items, inout gp_value run) {
    gp_value through = op_fold(items);
    op_quad sums = op_scan(GP_IDENTITY, items, inclusive_scan);
#if GP_SUBGROUP_KHR
    for (uint i = 0u; i < GP_LANE_BITS; i++) {
        uint half_size = 1u << i;
        gp_value lower = subgroupShuffle(through, (gp_lane() & ~half_size) | (half_size - 1u));
        lower = (gp_lane() & half_size) != 0u ? lower : GP_IDENTITY;
        sums = offset_by(lower, sums);
        through = op_join(lower, through);
    }
    through = subgroupShuffle(through, ROW_LANES - 1u);
#endif
    items = offset_by(run, sums);
    run = op_join(run, through);
}

// Turns the items into their sums within the tile, and returns the tile's total.
gp_value scan_tile(inout op_quad rows[ROWS]) {
    gp_value run = GP_IDENTITY;
    EACH_ROW(scan_row(rows[row], run))
    gp_value inner, outer, total;
    gp_group_offsets(GP_THREAD % ROW_LANES == ROW_LANES - 1u ? run : GP_IDENTITY, inner, outer, total);
    EACH_ROW(rows[row] = offset_by(outer, offset_by(inner, rows[row])))
    return total;
}

gp_value tile_total(uint tile) {
    op_quad rows[ROWS];
    load_tile(tile, rows);
    return scan_tile(rows);
}

void write_sums(uint tile, op_quad rows[ROWS]) {
    op_quad prefix = op_quad(gp_prefix_part(tile, 0u), gp_prefix_part(tile, 1u),
                             gp_prefix_part(tile, 2u), gp_prefix_part(tile, 3u));
    gp_value total = scan_tile(rows);
    EACH_ROW(store_quad(tile, row, offset_by_all(prefix, rows[row])))
    finish_tile(tile, offset_by_all(prefix, op_quad(total, total, total, total)).x);
}
