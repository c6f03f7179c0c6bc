// The rough sizes of subtrees: see modules/bvh/layout.h.
#include "modules/bvh/rows.glsl"

// How many leaves are at or below a link of the tree at `base`. It may be up to a third too low, but is 0
// only for GP_BVH_NONE. An instance is one leaf, whatever its mesh.
uint size_below(uint base, uint link) {
    if (link >= GP_BVH_LEAF) {
        return link != GP_BVH_NONE ? 1u : 0u;
    }
    uint size = gpm_impl_row(base + link + 1u).w >> 24u;
    return (2u + (size & 1u)) << size / 2u >> 1u;
}
