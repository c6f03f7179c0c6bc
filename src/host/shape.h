/* The work groups of a host's pass. They follow from a count of items, a count of groups, or an
 * extent. shaders/host/entry.glsl numbers their invocations. */
#ifndef GPUPRIM_HOST_SHAPE_H
#define GPUPRIM_HOST_SHAPE_H

#include "core/call.h"
#include "gl/launch.h"

/* The most that gpuprim_item_count() can give in the pass. Any result above UINT32_MAX means too
 * many, and may not be exact. */
uint64_t gp_most_items(const gpuprim_pass *pass);

/* A new launch with the pass's work groups, and with the arguments that describe them to its
 * kernel. Null after failing the call. */
gp_launch *gp_add_shaped_launch(gp_call *call, uint32_t index, const gpuprim_pass *pass);

#endif
