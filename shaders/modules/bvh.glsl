// Queries on a gpuprim_bvh. docs/modules.md is the reference.

#include "modules/bvh/items.glsl"

#include "modules/bvh/trace.glsl"

#include "modules/bvh/side.glsl"

#include "modules/bvh/closest.glsl"

#include "modules/bvh/walk.glsl"
