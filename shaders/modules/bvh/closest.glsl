// The nearest point of a BVH's triangles. Distances are compared as their squares, called keys.
//
// Vectors are rescaled before they are multiplied, so only keys can overflow or vanish, whatever the
// triangle's size. Each candidate is a point of the triangle, so rounding never makes a sliver too near.

#include "modules/bvh/cursor.glsl"

struct gpm_closest {
    float distance;
    uint triangle;
    vec2 weights;
    vec3 point;
    bool found;
    bool complete;
};

struct gpm_impl_candidate {
    float key;
    vec3 offset; // from the query
    vec3 weights;
};

float gpm_impl_key(vec3 offset) {
    precise float key = fma(offset.z, offset.z, fma(offset.y, offset.y, offset.x * offset.x));
    return key;
}

vec4 gpm_impl_children_keys(gpm_impl_node node, vec3 position) {
    gpm_impl_box point = gpm_impl_box(position, position);
    vec4 x = max(gpm_impl_gaps(node, point, 0), 0.0);
    vec4 y = max(gpm_impl_gaps(node, point, 1), 0.0);
    vec4 z = max(gpm_impl_gaps(node, point, 2), 0.0);
    precise vec4 keys = fma(z, z, fma(y, y, x * x));
    return keys;
}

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

// A quick rejection. Along any direction, no point of a triangle is nearer than its nearest corner. With
// the direction towards a corner, this bound is far tighter than a box. The margins are for rounding.
bool gpm_impl_is_beyond(mat3 triangle, vec3 position, float bound) {
    mat3 corners = triangle - mat3(position, position, position);
    vec3 reaches = corners[0] * corners;
    float farthest = max(reaches.x, max(gpm_impl_key(corners[1]), gpm_impl_key(corners[2])));
    float least = min(min(reaches.x, reaches.y), reaches.z) - 4e-6 * farthest;
    return farthest < 1e37 && least > 1e-30 && least * (least / reaches.x) > bound;
}

// A square root, refined by one Newton step so that the root of a perfect square is exact on every GPU.
float gpm_impl_root(float key) {
    float rough = sqrt(key);
    precise float root = rough + fma(-rough, rough, key) / max(2.0 * rough, 1e-30);
    return root;
}

void gpm_impl_pass_node(inout gpm_impl_cursor cursor, inout uint work, vec3 position, float bound) {
    if (gpm_impl_at_node(cursor) && gpm_impl_affords(cursor, work)) {
        work -= gpm_impl_at_work(cursor) ? 1u : 0u;
        vec4 keys = gpm_impl_children_keys(gpm_impl_current_node(cursor), position);
        gpm_impl_descend(cursor, keys, lessThanEqual(keys, vec4(bound)));
    }
}

gpm_closest gpm_closest_point(vec3 position, float max_distance) {
    uint reach = floatBitsToUint(max_distance);
    bool possible = (reach <= gpm_impl_infinity || reach == 0x80000000u) &&
                    gpm_impl_largest_bits(position) < gpm_impl_infinity &&
                    gpm_impl_holds(GP_BVH_TRIANGLES);
    gpm_impl_cursor cursor = gpm_impl_open(possible, gpm_impl_stack_used);
    float bound = min(max_distance * max_distance * 1.000001, 1e38);
    gpm_impl_candidate best = gpm_impl_candidate(bound, vec3(0.0), vec3(0.0));
    uint triangle = gpm_NONE;
    uint work = gpm_work_budget;
    while (cursor.link != gpm_impl_END && gpm_impl_affords(cursor, work)) {
        gpm_impl_pass_node(cursor, work, position, best.key);
        while (gpm_impl_at_item(cursor) && work > 0u) {
            work--;
            uint index = GP_BVH_INDEX_OF(cursor.link);
            uint row = gpm_impl_take_item(cursor, GP_BVH_TRIANGLES);
            mat3 corners = mat3(gpm_impl_three_rows(row));
            if (gpm_impl_is_item(row) && !gpm_impl_is_beyond(corners, position, best.key)) {
                gpm_impl_candidate next = gpm_impl_nearest_on(corners, position);
                if (next.key < best.key || (next.key == best.key && index < triangle)) {
                    best = next;
                    triangle = index;
                }
            }
        }
        gpm_impl_go_on(cursor);
    }
    bool complete = cursor.link == gpm_impl_END && gpm_impl_is_sound(GP_BVH_TRIANGLES);
    float root = gpm_impl_root(best.key);
    if (triangle == gpm_NONE || root > max_distance) {
        return gpm_closest(gpm_UNLIMITED, gpm_NONE, vec2(0.0), vec3(gpm_UNLIMITED), false, complete);
    }
    vec2 weights = vec2(best.weights.y, min(best.weights.z, 1.0 - best.weights.y));
    return gpm_closest(root, triangle, weights, position + best.offset, true, complete);
}
