// Cuts triangles into equal lengths along their longest axes, and makes a cluster of each piece (see
// merge.comp). A first run only counts each triangle's pieces.
#include "bvh/first_cluster.glsl"
#include "bvh/piece_box.glsl"
#include "bvh/waste.glsl"

@inout wide tree
@in classes, bar
@in starts // the exclusive sums of the counts
@out out_counts
@out wide out_clusters

uint levels_of(mat3 corners, uint pieces) {
    gpm_impl_box box = gpm_impl_box_around(corners);
    vec3 size = box.high - box.low;
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    precise vec3 shares = (transpose(corners)[axis] - box.low[axis]) / size[axis];
    uvec3 own = uvec3(clamp(shares, 0.0, 1.0) * float(32u * pieces - 1u) + 0.5);
    return own.x | own.y << 10u | own.z << 20u;
}

void main() {
    uint item = gp_item();
    if (item >= gp_count()) {
        return;
    }
    uint pieces = pieces_for(classes(item), bar(0u));
    out_counts(item) = pieces;
    if (HAS_out_clusters == 0) {
        return;
    }
    uint row = ROW_OF(item);
    mat3 corners = CORNERS_OF(item);
    if (pieces == 1u) {
        bool valid = tree_word(row + 1u, 3u) != GP_BVH_NONE;
        gpm_impl_box box = valid ? gpm_impl_padded(gpm_impl_box_around(corners)) : gpm_impl_EMPTY;
        write_cluster(starts(item), box, GP_BVH_LEAF | item, 1u);
        return;
    }
    uint levels = levels_of(corners, pieces);
    tree_word(row + 2u, 3u) = levels;
    for (uint piece = 0u; piece < pieces; piece++) {
        write_cluster(starts(item) + piece, piece_box(corners, levels, piece),
                      GP_BVH_LEAF | piece << GP_BVH_INDEX_BITS | item, 0u);
    }
}
