// What grid_bounds.comp tells grid_layout.comp: for each of RINGS nested rings of space, a Box and
// then a number of points. Ring 0 is never left out, so its points are not counted.

#include "geometry/box.glsl"

// As in grid.c.
const uint RINGS = 16u;
const uint RING_WORDS = 7u;
const uint RING_COUNT_WORD = 6u;

// As in grid.c. Lengths between these can be added and inverted.
const float SHORTEST = 1e-30;
const float LONGEST = 1e30;

shared uint rings[RINGS * RING_WORDS];

vec3 within_reach(uvec3 ordered) {
    return clamp(from_ordered(ordered), -LONGEST, LONGEST);
}
