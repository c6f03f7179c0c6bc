// A closest-point search that measures its most promising triangles last.
//
// Measuring a triangle is slow, and the lanes of a subgroup would each do it at different times. So those
// triangles wait in registers for the end of the search, which rules most of them out. The module leaves this
// out: a hook may refuse any triangle, and each call in a host's shader would compile to far more code.

#define gpm_impl_may_wait(s) (!s.instanced)
#include "modules/bvh/closest.glsl"

#define MOST_WAITING 10
#define GP_UNROLL_COUNT MOST_WAITING
#include "lib/unroll.glsl"

// Each is a lower bound on a triangle's key, and its index. They ascend, and the last is always blank.
ivec2 waiting[MOST_WAITING + 1];

void measure(inout gpm_impl_search s, uint triangle) {
    vec3 position;
    mat3 corners = gpm_impl_corners_of(s, triangle, position);
    gpm_impl_measure(s, triangle, corners, position);
}

// Adds a triangle to those that wait, and measures the one that this pushes out. A triangle with a wide range
// is measured at once, since it may be far nearer than its corners, and so cut the search short.
void gpm_impl_postpone(inout gpm_impl_search s, uint triangle, vec2 range) {
    ivec2 next = ivec2(floatBitsToInt(range.x), triangle);
    if (range.x > 0.25 * range.y) {
        s.limit = min(s.limit, range.y);
        GP_UNROLL(i, gpm_impl_order(waiting[i], next))
    }
    if (next.x <= floatBitsToInt(s.limit)) {
        measure(s, uint(next.y));
    }
}

void run_search(inout gpm_impl_search s) {
    waiting[MOST_WAITING] = ivec2(gpm_impl_unwanted);
    GP_UNROLL(i, waiting[i] = ivec2(gpm_impl_unwanted))
    gpm_impl_run_search(s);
    while (gpm_impl_may_wait(s) && waiting[0].x <= floatBitsToInt(s.limit)) {
        measure(s, uint(waiting[0].y));
        GP_UNROLL(i, waiting[i] = waiting[i + 1u])
    }
}
