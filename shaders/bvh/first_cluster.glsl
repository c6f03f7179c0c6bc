// Writes the clusters that merge.comp starts from into the kernel's block `out_clusters`.
#include "modules/bvh/boxes.glsl"

// `items` counts those of the leaf, or is 0 if it may not take more.
void write_cluster(uint place, gpm_impl_box box, uint link, uint items) {
    uvec3 high = floatBitsToUint(box.high);
    out_clusters_set_quad(2u * place, uvec4(floatBitsToUint(box.low), high.x));
    out_clusters_set_quad(2u * place + 1u, uvec4(high.yz, link, items));
}
