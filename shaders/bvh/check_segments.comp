// One work group checks a build's segments, and lists them with no roots yet. If they are bad, the build goes
// on with no items and writes nothing, so the old tree stays.
#include "bvh/built.glsl"
#include "bvh/sections.glsl"
#include "lib/group/scan.glsl"

@out tree
@out out_count // of the triangles to build from
@param count triangle_count
@param zeroed refused

void main() {
    uint wrong = 0u;
    for (uint i = GP_THREAD; i < boundaries; i += THREADS) {
        wrong += uint(offsets(i) < start_of(i) || offsets(i) > triangle_count());
    }
    bool sound = gp_group_reduce(wrong) == 0u;
    for (uint i = GP_THREAD; sound && segment_count > 0u && i < boundaries; i += THREADS) {
        tree_word(SEGMENT_ROW(i), 3u) = offsets(i);
        tree_word(SEGMENT_ROW(i) + 1u, 3u) = GP_BVH_NONE;
    }
    if (GP_THREAD == 0u) {
        out_count(0u) = sound ? triangle_count() : 0u;
        gp_zeroed(refused) = uint(!sound);
        if (!sound) {
            gp_raise(GP_FAULT_INDEX_RANGE);
        }
    }
}
