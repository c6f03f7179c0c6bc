// Traces a batch of rays through a BVH.
#include "rays/rays.glsl"

@out out_instances, out_crossings
@option KIND  // of the BVH's items
@option CULLS // back faces
@param uint ray_mask

#define gpm_impl_TAG GP_TAG_OF(GPUPRIM_MODULE_BVH)
#define gpm_impl_TRACED KIND
#include "modules/bvh/trace.glsl"
#include "rays/hits.glsl"

const int goal = HAS_out_crossings != 0 ? gpm_impl_ALL : ANY_HIT != 0 ? gpm_impl_ANY : gpm_impl_CLOSEST;

#define REFILL_PERCENT 75
#define Walk gpm_impl_trace
#define enter(walk)
#define take_step(walk) gpm_impl_step(walk, goal)
#define walks_again(walk) false

Walk start_walk(vec3 origin, vec3 direction, float t_min, float t_max) {
    gpm_mask = ray_mask;
    gpm_cull_back_faces = CULLS != 0;
    return gpm_impl_start(origin, direction, t_min, t_max);
}

void store_result(uint ray, Walk walk) {
    store_hit(ray, walk.hit);
    out_instances(ray) = walk.hit.instance;
    out_crossings(ray) = walk.crossings;
}

#include "rays/loop.glsl"
