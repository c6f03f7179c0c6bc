// Sorts the batches that have short segments: see segments.h. If a batch's last segment does not fit a
// tile beside the others, it is a part on its own, unless it is long.
#define SEGMENTED 1
#include "array/segments/division.glsl"
#include "array/sort/segments.h"
#include "array/sort/tile_sort.glsl"

@param zeroed survey // see segments.h
@param uint tiles_a_batch

uvec3 find_parts(uint batch) {
    uint tiles = gp_ceil_div(gp_count(), steps_a_tile);
    uint first = cut_of(batch * tiles_a_batch);
    uint end = min(cut_of(min((batch + 1u) * tiles_a_batch, tiles)), segment_count());
    bool has_short = gp_zeroed(survey + SORT_SURVEY_BATCH(batch)) != 0u;
    if (offsets_are_bad() || !has_short) {
        return uvec3(0u);
    }
    return uvec3(first, offsets(end) - offsets(first) <= ROOM ? end : end - 1u, end);
}

bool open_part(uint begin, uint end) {
    start_tile(offsets(begin), offsets(end) - offsets(begin));
    if (tile.size == 0u || tile.size > ROOM) {
        return false;
    }
    number_segments(begin, end);
    return true;
}
