// Traces a batch of rays through a ray tree.
#include "rays/rays.glsl"

#define gpm_impl_TAG GP_TAG_OF(GPUPRIM_MODULE_RAY_TREE)
#include "modules/ray_tree.glsl"
#include "rays/hits.glsl"

#define REFILL_PERCENT 40
#define Walk gpm_impl_walk
#define start_walk gpm_impl_start
#define enter gpm_impl_enter
#define take_step(walk) gpm_impl_step(walk, ANY_HIT != 0)
#define walks_again(walk) gpm_impl_change_sides(walk, ANY_HIT != 0)
#define store_result(ray, walk) store_hit(ray, gpm_impl_result(walk))

#include "rays/loop.glsl"
