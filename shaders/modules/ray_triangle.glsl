// The ray tree's triangle test.
//
// Rounding makes a walk through the tree stray from its ray by a few units in the last place of
// the distance travelled. The test therefore accepts a ray that passes within a millionth of that
// distance of a triangle. The walk is an unbroken path through the leaves, so it cannot cross a
// surface without meeting, in one of its leaves, a triangle that accepts: that makes it watertight.
//
// On a thin or edge-on triangle, rounding moves a hit a long way. So t and the weights are never solved
// for separately: one is derived from the other, so that both name the same point. The walk gets them
// from two calls of the test, which must round alike. Hence `precise`, and fma spelled out.

#include "modules/ray.glsl"

const float gpm_impl_slack = 9.5367432e-7; // 2^-20

float gpm_impl_dot(vec2 a, vec2 b) {
    precise float sum = fma(a.y, b.y, a.x * b.x);
    return sum;
}

float gpm_impl_dot(vec3 a, vec3 b) {
    precise float sum = fma(a.z, b.z, fma(a.y, b.y, a.x * b.x));
    return sum;
}

// The edge's nearest point to the origin: how far along the edge it is, and its squared distance.
vec2 gpm_impl_nearest(vec2 from, vec2 to) {
    precise vec2 edge = to - from;
    precise float along =
        clamp(-gpm_impl_dot(from, edge) / max(gpm_impl_dot(edge, edge), 1e-30), 0.0, 1.0);
    precise vec2 point = fma(vec2(along), edge, from);
    return vec2(along, gpm_impl_dot(point, point));
}

// The weights of a point in the triangle's plane, given relative to the first corner. `along` and
// `across` lie in that plane, parallel and perpendicular to ab. The second weight is found first, and
// the first is fitted to the remainder, which makes up for the second's error.
vec2 gpm_impl_weights(vec3 point, vec3 ab, vec3 ac, vec3 along, vec3 across) {
    precise float y = gpm_impl_dot(point, across) / gpm_impl_dot(ac, across);
    precise float x = gpm_impl_dot(fma(vec3(-y), ac, point), along) / gpm_impl_dot(ab, along);
    return vec2(x, y);
}

// Decides a close call in a plane across the ray, where a thin or edge-on triangle does no harm
// (the shear of Woop, Benthin and Wald 2013). The corners are relative to the ray's origin.
bool gpm_impl_graze(vec3 a, vec3 b, vec3 c, vec3 direction, float per_margin, out vec2 weights) {
    float longest = gpm_impl_largest(direction);
    if (abs(direction.x) == longest) {
        a = a.yzx, b = b.yzx, c = c.yzx, direction = direction.yzx;
    } else if (abs(direction.y) == longest) {
        a = a.zxy, b = b.zxy, c = c.zxy, direction = direction.zxy;
    }
    precise vec2 shear = -direction.xy / direction.z;
    precise vec2 p = fma(shear, a.zz, a.xy) * per_margin;
    precise vec2 q = fma(shear, b.zz, b.xy) * per_margin;
    precise vec2 r = fma(shear, c.zz, c.xy) * per_margin;

    precise vec3 pq = vec3(q - p, 0.0);
    precise vec3 pr = vec3(r - p, 0.0);
    weights = gpm_impl_weights(vec3(-p, 0.0), pq, pr, pq, vec3(-pq.y, pq.x, 0.0));
    // As bits, a weight is above 1 if it is negative, or NaN because the projection has no area.
    uvec2 bits = floatBitsToUint(weights);
    precise float sum = weights.x + weights.y;
    if (max(bits.x, bits.y) <= floatBitsToUint(1.0) && sum <= 1.0) {
        return true;
    }

    vec2 ab = gpm_impl_nearest(p, q);
    vec2 ac = gpm_impl_nearest(p, r);
    vec2 bc = gpm_impl_nearest(q, r);
    float least = min(min(ab.y, ac.y), bc.y);
    weights = ab.y == least ? vec2(ab.x, 0.0)
            : ac.y == least ? vec2(0.0, ac.x) : vec2(1.0 - bc.x, bc.x);
    return least <= 1.0;
}

// `normal` is the cross product of the edges from the first corner, and the direction's largest
// component is between 1 and 4. A ray that is parallel to the triangle misses it.
bool gpm_impl_intersect(mat3 corners, vec3 normal, vec3 origin, vec3 direction, out float t,
                        out vec2 weights) {
    precise vec3 a = corners[0] - origin;
    precise vec3 ab = corners[1] - corners[0];
    precise vec3 ac = corners[2] - corners[0];
    precise vec3 moment = fma(a.yzx, direction.zxy, -(a.zxy * direction.yzx));
    float facing = gpm_impl_dot(normal, direction);
    vec2 areas = vec2(gpm_impl_dot(ac, moment), -gpm_impl_dot(ab, moment));
    areas = facing < 0.0 ? -areas : areas;
    precise float inside = min(min(areas.x, areas.y), abs(facing) - areas.x - areas.y);

    float size = max(gpm_impl_largest(ab), gpm_impl_largest(ac));
    precise float margin = gpm_impl_slack * (gpm_impl_largest(a) + size);
    precise float doubt = 16.0 * margin * size;
    t = 0.0;
    weights = vec2(0.0);
    if (inside < -doubt || facing == 0.0) {
        return false;
    }
    precise vec3 scaled_normal = normal * (1.0 / facing);
    t = gpm_impl_dot(a, scaled_normal);
    if (inside > doubt) {
        vec3 along = ab / gpm_impl_largest(ab);
        vec3 point = fma(vec3(t), direction, -a);
        weights = gpm_impl_weights(point, ab, ac, along, cross(scaled_normal, along));
        return true;
    }

    // In units of the margin, squares neither overflow nor vanish.
    precise float per_margin = 1.0 / margin;
    precise vec3 b = corners[1] - origin;
    precise vec3 c = corners[2] - origin;
    if (!gpm_impl_graze(a, b, c, direction, per_margin, weights)) {
        return false;
    }
    // The t from the triangle's plane is more accurate, but is kept only if it agrees with the weights.
    precise vec3 point = fma(weights.xxx, ab, fma(weights.yyy, ac, a));
    precise vec3 gap = fma(vec3(-t), direction, point) * per_margin;
    precise float depth = gpm_impl_dot(point, direction) / gpm_impl_dot(direction, direction);
    t = gpm_impl_dot(gap, gap) <= 0.7 ? t : depth;
    return true;
}
