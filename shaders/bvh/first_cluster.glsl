// Writes the clusters that merge.comp starts from into the kernel's block `out_clusters`.
#include "modules/bvh/boxes.glsl"

// `items` is 1 if the cluster may share a leaf, and 0 if not.
void write_cluster(uint place, gpm_impl_box box, uint link, uint items) {
    uvec3 high = floatBitsToUint(box.high);
    out_clusters_set_quad(2u * place, uvec4(floatBitsToUint(box.low), high.x));
    out_clusters_set_quad(2u * place + 1u, uvec4(high.yz, link, items));
}
