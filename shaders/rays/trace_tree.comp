// Traces a batch of rays through a ray tree.
#include "rays/supply.glsl"

#define gpm_impl_TAG GP_TAG_OF(GPUPRIM_MODULE_RAY_TREE)
#include "modules/ray_tree.glsl"

#include "modules/ray_loop.glsl"
#include "rays/hits.glsl"

const int goal = ANY_HIT != 0 ? gpm_impl_ANY : gpm_impl_CLOSEST;

void main() {
    gpm_impl_trace_items(load_ray, store_hit, gpm_impl_result, goal);
}
