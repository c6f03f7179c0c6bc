// Traces a buffer of rays through a BVH.

#include "modules/bvh/trace.glsl"

#include "rays/hits.glsl"

const int goal = HAS_out_crossings != 0 ? gpm_impl_ALL : ANY_HIT != 0 ? gpm_impl_ANY : gpm_impl_CLOSEST;

#define Walk gpm_impl_trace
#define start_walk gpm_impl_start
#define enter(walk)
#define take_step(walk) gpm_impl_step(walk, goal)
#define walks_again(walk) false

void store_result(uint ray, Walk walk) {
    store_hit(ray, walk.hit);
#if HAS_out_instances
    out_instances(ray) = walk.hit.instance;
#endif
#if HAS_out_crossings
    out_crossings(ray) = walk.crossings;
#endif
}

#include "rays/batch.glsl"
