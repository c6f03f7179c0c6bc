// A build's first pass: copies the items, and makes a cluster of each (see merge.comp).
#include "bvh/first_cluster.glsl"
#include "bvh/inputs.glsl"

@inout wide tree
@out wide out_clusters

void main() {
    uint item = gp_item();
    if (item < gp_count()) {
        gpm_impl_box box = load_item(item, true, uvec2(GP_BVH_NONE, 0u));
        write_cluster(item, box, GP_BVH_LEAF | item, 1u);
    }
}
