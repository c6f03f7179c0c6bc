// Traces a batch of rays through a BVH.
#include "rays/supply.glsl"

@out out_instances, out_crossings
@option KIND  // of the BVH's items
@option CULLS // back faces
@param uint ray_mask

#define gpm_impl_TAG GP_TAG_OF(GPUPRIM_MODULE_BVH)
#define gpm_impl_KIND KIND
#include "modules/bvh/trace.glsl"
#include "modules/ray_loop.glsl"
#include "rays/hits.glsl"

const int goal = HAS_out_crossings != 0 ? gpm_impl_ALL : ANY_HIT != 0 ? gpm_impl_ANY : gpm_impl_CLOSEST;

#define whole_walk(walk) walk

void store_walk(uint ray, gpm_impl_trace walk) {
    store_hit(ray, walk.hit);
    out_instances(ray) = walk.hit.instance;
    out_crossings(ray) = walk.crossings;
}

void main() {
    gpm_mask = ray_mask;
    gpm_cull_back_faces = CULLS != 0;
    gpm_impl_trace_items(load_ray, store_walk, whole_walk, goal);
}
