// The nearest point of one triangle.
//
// Vectors are rescaled before they are multiplied, so only keys can overflow or vanish, whatever the
// triangle's size. Each candidate is a point of the triangle, so rounding never makes a sliver too near.

#include "modules/bvh/distances.glsl"

struct gpm_impl_candidate {
    float key;
    vec3 offset; // from the query
    vec3 weights;
};

vec3 gpm_impl_rescaled(vec3 v) {
    return v * gpm_impl_scale_of(v);
}

// Improves `best` with an edge's nearest point. The corners are relative to the query. The arithmetic is
// symmetric in `from` and `to`, so triangles that share the edge tie exactly.
void gpm_impl_try_edge(inout gpm_impl_candidate best, mat3 corners, const int from, const int to) {
    vec3 along = gpm_impl_rescaled(corners[to] - corners[from]);
    precise vec3 ahead = corners[to] * along;
    precise vec3 behind = corners[from] * -along;
    precise vec2 parts = vec2(ahead.x + ahead.y + ahead.z, behind.x + behind.y + behind.z);
    precise vec2 shares = parts / (parts.x + parts.y);
    shares = parts.x <= 0.0 ? vec2(0.0, 1.0) : shares;
    shares = parts.y <= 0.0 ? vec2(1.0, 0.0) : shares;
    precise vec3 offset = corners[from] * shares.x + corners[to] * shares.y;
    if (gpm_impl_key(offset) < best.key) {
        best = gpm_impl_candidate(gpm_impl_key(offset), offset, vec3(0.0));
        best.weights[from] = shares.x;
        best.weights[to] = shares.y;
    }
}

// Projects the query onto the triangle's plane; the weights may be negative or NaN. The point is
// measured from the first corner, along axes that stay perpendicular even if the triangle has no area.
gpm_impl_candidate gpm_impl_foot(vec3 a, vec3 b, vec3 c, vec3 position) {
    vec3 ab = b - a;
    vec3 ac = c - a;
    vec3 along = gpm_impl_rescaled(ab);
    vec3 across = gpm_impl_rescaled(cross(cross(along, gpm_impl_rescaled(ac)), along));
    vec3 normal = cross(along, across);
    vec3 query = position - a;
    float y = dot(query, across) / dot(ac, across);
    float x = dot(query - y * ac, along) / dot(ab, along);
    vec3 offset = normal * (dot(normal, -query) / dot(normal, normal));
    // Adding 0 makes a -0 positive.
    precise vec3 weights = vec3(1.0 - x - y, x, y) + 0.0;
    return gpm_impl_candidate(gpm_impl_key(offset), offset, weights);
}

gpm_impl_candidate gpm_impl_nearest_on(mat3 triangle, vec3 position) {
    mat3 corners = triangle - mat3(position, position, position);
    // Measure from the corner nearest to the query, since a distant corner would cost precision.
    vec3 far = vec3(gpm_impl_largest(corners[0]), gpm_impl_largest(corners[1]),
                    gpm_impl_largest(corners[2]));
    bool second = far.y < min(far.x, far.z);
    bool third = !second && far.z < far.x;
    vec3 other = second ? triangle[1] : triangle[2];
    gpm_impl_candidate best =
        gpm_impl_foot(second || third ? other : triangle[0], second ? triangle[0] : triangle[1],
                      third ? triangle[0] : triangle[2], position);
    best.weights = second ? best.weights.yxz : best.weights;
    best.weights = third ? best.weights.zyx : best.weights;

    // As bits, a weight that is negative or NaN is above 1.
    uvec3 bits = floatBitsToUint(best.weights);
    if (max(max(bits.x, bits.y), bits.z) > floatBitsToUint(1.0)) {
        best.key = gpm_UNLIMITED;
        gpm_impl_try_edge(best, corners, 0, 1);
        gpm_impl_try_edge(best, corners, 1, 2);
        gpm_impl_try_edge(best, corners, 2, 0);
    }
    return best;
}

// Quick bounds on a triangle's key. Along any direction, no point of a triangle is nearer than all its
// corners. With the direction towards the nearest corner, this lower bound is far tighter than a box. The
// margin is for rounding.
vec2 gpm_impl_key_range(mat3 triangle, vec3 position) {
    mat3 corners = triangle - mat3(position, position, position);
    vec3 keys = vec3(gpm_impl_key(corners[0]), gpm_impl_key(corners[1]), gpm_impl_key(corners[2]));
    float nearest = min(min(keys.x, keys.y), keys.z);
    float margin = 4e-6 * max(max(keys.x, keys.y), keys.z);
    vec3 direction = keys.y == nearest ? corners[1] : corners[0];
    direction = keys.z == nearest ? corners[2] : direction;
    vec3 along = direction * corners;
    float least = min(min(along.x, along.y), along.z) - margin;
    return vec2(margin < 4e31 && least > 1e-30 ? least * (least / nearest) : 0.0, nearest + margin);
}

vec3 gpm_nearest_on(mat3 corners, vec3 position) {
    gpm_impl_candidate nearest = gpm_impl_nearest_on(corners, position);
    bool found = floatBitsToUint(nearest.key) < gpm_impl_infinity;
    return found ? position + nearest.offset : vec3(gpm_UNLIMITED);
}
