// A build's first pass: copies the items, and makes a cluster of each (see merge.comp).
#include "bvh/inputs.glsl"

@inout wide tree
@out wide out_clusters

void main() {
    uint item = gp_item();
    if (item < gp_count()) {
        gpm_impl_box box = load_item(item, true, uvec2(GP_BVH_NONE, 0u));
        uvec3 high = floatBitsToUint(box.high);
        out_clusters_set_quad(2u * item, uvec4(floatBitsToUint(box.low), high.x));
        out_clusters_set_quad(2u * item + 1u, uvec4(high.yz, GP_BVH_LEAF | item, 1u));
    }
}
