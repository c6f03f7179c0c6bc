// Links the triangles of each bundle into a leaf, and counts the bundles of each class: see waste.glsl.
#include "bvh/waste.glsl"
#include "lib/bits.glsl"

@out wide tree
@in wide keys // from weigh.comp, sorted
@in order     // their triangles
@in wastes
@out wide out_bundles      // for each triangle: the class and the size of the bundle that it leads, or zeros
@param zeroed class_counts // class 0 is never cut, so its word counts the triangles that lead no bundle

const uint MOST_TRIANGLES = 16u;

// How many places before this one have its key.
uint rank_among_equals(uint place) {
    uint rank = 0u;
    for (uint stride = 1u << gp_highest_bit(place | 1u); stride > 0u; stride /= 2u) {
        rank += rank + stride <= place && keys_pair(place - rank - stride) == keys_pair(place) ? stride : 0u;
    }
    return rank;
}

void main() {
    uint place = gp_item();
    if (place >= gp_count()) {
        return;
    }
    uvec2 key = keys_pair(place);
    uvec2 bundle = uvec2(0u, key.x == 0u ? 1u : 0u);
    if (key.x != 0u && rank_among_equals(place) % MOST_TRIANGLES == 0u) {
        uint end = place + 1u;
        for (; end < min(place + MOST_TRIANGLES, gp_count()) && keys_pair(end) == key; end++) {
            tree_word(ROW_OF(order(end - 1u)), 3u) = GP_BVH_LEAF | order(end);
        }
        float waste = uintBitsToFloat(wastes(order(place))) * float(end - place);
        bundle = uvec2(max(floatBitsToUint(waste) >> 20u, 1u), end - place);
    }
    if (key.x != 0u) {
        atomicAdd(gp_zeroed(class_counts + bundle.x), 1u);
    }
    out_bundles_set_pair(order(place), bundle);
}
