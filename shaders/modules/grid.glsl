// Neighbour queries on a gpuprim_grid. docs/modules.md is the reference.

#define GP_WRAPS 1
#include "modules/neighbours/points.glsl"

#include "modules/neighbours/grid_cursor.glsl"

#include "modules/neighbours/walk.glsl"

#include "modules/neighbours/nearest.glsl"

// Purcell et al., "Photon mapping on programmable graphics hardware" (2003).
gpm_walk gpm_walk_knn_grid(vec3 position, uint k, float max_radius) {
    return gpm_impl_walk(gpm_impl_begin(position, k == 0u ? -1.0 : max_radius), k);
}
