// Neighbour queries on a gpuprim_point_tree. docs/modules.md is the reference.

#include "modules/neighbours/points.glsl"

#include "modules/neighbours/tree_cursor.glsl"

#include "modules/neighbours/walk.glsl"

#include "modules/neighbours/nearest.glsl"
