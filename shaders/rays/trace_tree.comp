// Traces a buffer of rays through a ray tree.

#include "modules/ray_tree.glsl"

#include "rays/hits.glsl"

#define Walk gpm_impl_walk
#define start_walk gpm_impl_start
#define enter gpm_impl_enter
#define take_step(walk) gpm_impl_step(walk, ANY_HIT != 0)
#define walks_again(walk) gpm_impl_change_sides(walk, ANY_HIT != 0)
#define store_result(ray, walk) store_hit(ray, gpm_impl_result(walk))

#include "rays/batch.glsl"
