// Finishes the segments that span tiles, by a scan of the tiles' rims (see rims.glsl). A work group
// takes one component of a run of tiles. There are few runs, so each group can afford to total what
// comes before its run by itself, and the order of operations is reproducible.
#include "array/results.glsl"
#include "array/segments/division.glsl"
#include "array/segments/rims.glsl"
#include "lib/group/scan.glsl"

@in rim_totals
@param count step_count
@param uint components, most_runs // words in an item, and the most runs that the tiles are split into

uint component;

gp_value read_rim(uint tile, uint side, bool starts) {
    return op_value(rim_word(tile, component, side, 0u), rim_word(tile, component, side, INDEXED),
                    uint(starts));
}

// The total so far of the segment that is open where a tile begins.
gp_value total_before(uint tile) {
    uint s = max(cut_of(tile), 1u) - 1u;
    gp_value sum = GP_IDENTITY;
    for (uint t = (offsets(s) + s) / steps_a_tile + GP_THREAD; t < tile; t += THREADS) {
        sum = op_join(sum, read_rim(t, CLOSING, false));
    }
    return gp_group_reduce(sum);
}

// Joins THREADS tiles from `first`, and advances `open`, the total so far of the open segment, past
// them. At a run's start, `open` is computed here and not in main, so that its reads overlap the others.
void join_tiles(uint first, uint end, bool starts_run, inout gp_value open) {
    uint tile = min(first + GP_THREAD, end - 1u);
    uvec2 boundaries = boundaries_of(tile);
    bool has_boundary = boundaries.x < boundaries.y;
    gp_value opening = read_rim(tile, OPENING, false);
    gp_value closing = read_rim(tile, CLOSING, has_boundary);
    if (offsets_are_bad()) {
        return;
    }
    if (starts_run) {
        open = total_before(first);
    }
    gp_value total;
    gp_value before = gp_group_scan(closing, total);
    if (first + GP_THREAD < end && has_boundary && boundaries.x > 0u) {
        write_result(boundaries.x - 1u, component, op_join(op_join(open, before), opening));
    }
    open = op_join(open, total);
}

void main() {
    component = gp_group() % components;
    uint tiles = gp_ceil_div(step_count(), steps_a_tile);
    uint run = gp_ceil_div(tiles, most_runs * THREADS) * THREADS;
    uint first = gp_group() / components * run;
    uint end = min(first + run, tiles);
    gp_value open = GP_IDENTITY;
    for (uint next = first; next < end; next += THREADS) {
        join_tiles(next, end, next == first, open);
    }
}
