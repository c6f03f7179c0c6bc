// Finishes a sort by buckets. Its count is of batches, and batch b is the keys from cuts(2b) up to
// cuts(2b + 2). If those do not fit a tile, they are two parts, which meet at cuts(2b + 1).
#define SEGMENTED 0
#include "array/sort/tile_sort.glsl"

@in cuts // from buckets_pack.comp or buckets_cut.comp

uvec3 find_parts(uint batch) {
    if (batch >= gp_count()) {
        return uvec3(0u);
    }
    uvec3 ends = uvec3(cuts(2u * batch), cuts(2u * batch + 1u), cuts(2u * batch + 2u));
    return ends.z - ends.x > (GP_TEST_FALLBACKS != 0 ? 0u : ROOM) ? ends : ends.xzz;
}

bool open_part(uint begin, uint end) {
    start_tile(begin, end - begin);
    return begin < end;
}
