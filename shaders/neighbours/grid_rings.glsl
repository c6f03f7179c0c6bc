// A work group's copy of the rings of grid_build.h.

#include "geometry/box.glsl"
#include "neighbours/grid_build.h"

shared uint rings[RINGS * RING_WORDS];
