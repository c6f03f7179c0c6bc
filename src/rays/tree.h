/* The ray tree as its two files share it. */
#ifndef GPUPRIM_RAYS_TREE_H
#define GPUPRIM_RAYS_TREE_H

#include "core/call.h"
#include "gpuprim/rays.h"

/* The tree's rows as a checked view; absent after failing the call. */
gp_view gp_ray_tree_read(gp_call *call, const gpuprim_context *gp, const gpuprim_ray_tree *tree);

#endif
