// Cuts bundles into equal lengths along their longest axes, and makes a cluster of each piece (see
// merge.comp). A first run only counts each bundle's pieces.
#define KIND GP_BVH_TRIANGLES
#define CUTS 1
#include "bvh/first_cluster.glsl"
#include "bvh/leaves.glsl"
#include "bvh/waste.glsl"

@inout wide tree
@in wide bundles // from bundle.comp
@in bar
@in starts // the exclusive sums of the counts
@out out_counts
@out wide out_clusters

void set_levels(uint link, uint pieces) {
    gpm_impl_box box = leaf_bounds(link).box;
    vec3 size = box.high - box.low;
    int axis = longest_axis(size);
    for (uint next = link; next != GP_BVH_NONE;) {
        uint row = ROW_OF(GP_BVH_INDEX_OF(next));
        mat3 corners = CORNERS_AT(row);
        // Indexing the result of transpose() in a precise expression would crash ANGLE's compiler.
        mat3 by_axis = transpose(corners);
        precise vec3 shares = (by_axis[axis] - box.low[axis]) / size[axis];
        uvec3 own = uvec3(clamp(shares, 0.0, 1.0) * float(32u * pieces - 1u) + 0.5);
        uint levels = own.x | own.y << 10u | own.z << 20u | (next != link ? GP_BVH_FOLLOWS : 0u);
        tree_set_quad(row + 2u, uvec4(floatBitsToUint(corners[2]), levels));
        next = tree_quad(row).w;
    }
}

void main() {
    uint item = gp_item();
    if (item >= gp_count()) {
        return;
    }
    uvec2 bundle = bundles_pair(item);
    uint pieces = bundle.y != 0u ? pieces_for(bundle.x, bar(0u)) : 0u;
    out_counts(item) = pieces;
    if (HAS_out_clusters == 0) {
        return;
    }
    if (pieces > 1u) {
        set_levels(GP_BVH_LEAF | item, pieces);
    }
    for (uint piece = 0u; piece < pieces; piece++) {
        uint link = GP_BVH_LEAF | piece << GP_BVH_INDEX_BITS | item;
        write_cluster(starts(item) + piece, leaf_bounds(link).box, link, pieces == 1u ? bundle.y : 0u);
    }
}
