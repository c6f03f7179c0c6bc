// Traces rays through a kd-tree with ropes, with no stack. gpuprim/rays.h lists the public names.
//
// The buffer is rows of four words:
//
//   header     (min.xyz, link to the root), (max.xyz, triangle count)
//   triangles  in the host's order, each (a, n.x), (b, n.y), (c, n.z) with n = (b - a) x (c - a)
//   nodes      (plane, lower child's plane, upper child's plane, their axes as 1, 2 or 4 in three
//              nibbles), (links to the four grandchildren). A child that is a leaf stands twice.
//   leaves     for each axis (min, max, rope below, rope above); then the triangles' indices, the
//              last with its top bit set
//
// A link is 4 * row + kind. Cells are half open, [min, max), and never flat.

#include "modules/ray_triangle.glsl"

layout(std430, binding = gpm_BINDING) restrict readonly buffer gpm_impl_block {
    uvec4 gpm_impl_rows[];
};

const uint gpm_impl_none = 0xFFFFFFFFu; // as a link: out of the tree
const uint gpm_impl_node = 0u;
const uint gpm_impl_full_leaf = 2u;
const uint gpm_impl_last = 0x80000000u;
const uint gpm_impl_infinity = 0x7F800000u;
const float gpm_impl_half_ulp = 5.960465e-8; // just over 2^-24
const float gpm_impl_farthest = 1e18; // of a vertex or an origin, on any axis

struct gpm_hit {
    float t;
    uint triangle;
    vec2 weights;
    bool found;
    bool complete;
};

#ifdef gpm_ACCEPT
bool gpm_ACCEPT(uint triangle, vec2 weights, float t);
#endif

mat3x4 gpm_impl_triangle(uint triangle) {
    uint row = 2u + 3u * triangle;
    return mat3x4(uintBitsToFloat(gpm_impl_rows[row]), uintBitsToFloat(gpm_impl_rows[row + 1u]),
                  uintBitsToFloat(gpm_impl_rows[row + 2u]));
}

mat3 gpm_corners(uint triangle) {
    return triangle < gpm_impl_rows[1].w ? mat3(gpm_impl_triangle(triangle)) : mat3(0.0);
}

vec3 gpm_normal(uint triangle) {
    if (triangle >= gpm_impl_rows[1].w) {
        return vec3(0.0);
    }
    mat3x4 rows = gpm_impl_triangle(triangle);
    vec3 normal = vec3(rows[0].w, rows[1].w, rows[2].w);
    float size = gpm_impl_largest(normal);
    return size > 0.0 ? normalize(normal / size) : vec3(0.0);
}

// A ray on its way. Its position only ever moves forwards on each axis, and leaves each leaf
// through a face, so the walk has no gaps and ends, whatever the rounding.
struct gpm_impl_walk {
    vec3 origin;
    vec3 direction; // times `scale`, a power of two that brings its largest component near 1
    vec3 inverse;   // finite. Where the direction is 0, negative keeps the walk just below the ray.
    float scale;
    float t_min;
    float t_max; // shrinks to the closest hit so far
    uint hit;

    vec3 position; // where the next leaf is entered
    float t_next;  // a little before that
    uint link;     // the node or leaf that holds `position`
    uint pending;  // the next list entry to test, or none
    uint cursor;   // the word that it came from
    bool in_plane; // the origin lies in a plane of some leaf on the way
};

// The next float down (Rump et al. 2009), for any coordinate that a plane can have.
vec3 gpm_impl_below(vec3 x) {
    precise vec3 lower = fma(-abs(x), vec3(gpm_impl_half_ulp), x) - 1e-37;
    return lower;
}

// The ray's point, rounded down, so that it compares with a plane as the true point would. Rounded
// to nearest it would be half a float off, which is a long way in a scene far from the origin.
vec3 gpm_impl_point(gpm_impl_walk w, float t) {
    precise vec3 offset = t * w.direction;
    precise vec3 point = w.origin + offset;
    precise vec3 moved = point - w.origin;
    return mix(point, fma(-abs(point), vec3(gpm_impl_half_ulp), point), greaterThan(moved, offset));
}

float gpm_impl_earlier(float t) {
    return t - abs(t) * gpm_impl_slack;
}

// Tests bits, since a compiler may assume that floats are finite.
bool gpm_impl_is_valid(vec3 origin, vec3 direction, float t_min, float t_max) {
    uvec3 o = floatBitsToUint(origin) & 0x7FFFFFFFu;
    uvec3 d = floatBitsToUint(direction) & 0x7FFFFFFFu;
    uvec2 limits = floatBitsToUint(vec2(t_min, t_max)) & 0x7FFFFFFFu;
    uint longest = max(max(d.x, d.y), d.z);
    return max(max(o.x, o.y), o.z) <= floatBitsToUint(gpm_impl_farthest) &&
           longest >= 0x00800000u && longest < gpm_impl_infinity &&
           max(limits.x, limits.y) <= gpm_impl_infinity && t_min <= t_max;
}

gpm_impl_walk gpm_impl_start(vec3 origin, vec3 direction, float t_min, float t_max) {
    // A ray that makes no sense becomes one with no length.
    bool valid = gpm_impl_is_valid(origin, direction, t_min, t_max);
    gpm_impl_walk w;
    w.origin = valid ? origin : vec3(0.0);
    w.direction = valid ? direction : vec3(1.0);
    w.t_min = valid ? t_min : 1.0;
    w.t_max = valid ? t_max : 0.0;

    uint exponent = min(floatBitsToUint(gpm_impl_largest(w.direction)) >> 23u, 253u);
    w.scale = uintBitsToFloat((254u - exponent) << 23u);
    w.direction *= w.scale;
    bvec3 still = lessThan(abs(w.direction), vec3(1e-30));
    w.direction = mix(w.direction, vec3(0.0), still);
    w.inverse = mix(1.0 / w.direction, vec3(3e38), still);
    w.hit = gpm_impl_none;
    w.position = vec3(0.0);
    w.t_next = 0.0;
    w.link = gpm_impl_none;
    w.pending = gpm_impl_none;
    w.cursor = 0u;
    w.in_plane = false;
    return w;
}

bool gpm_impl_is_above(vec3 position, uint axis, uint plane) {
    float x = (axis & 1u) != 0u ? position.x : (axis & 2u) != 0u ? position.y : position.z;
    return x >= uintBitsToFloat(plane);
}

bool gpm_impl_at_node(gpm_impl_walk w) {
    return (w.link & 3u) == gpm_impl_node;
}

// Two levels at once.
void gpm_impl_descend(inout gpm_impl_walk w) {
    uvec4 planes = gpm_impl_rows[w.link >> 2u];
    uvec4 links = gpm_impl_rows[(w.link >> 2u) + 1u];
    bool above = gpm_impl_is_above(w.position, planes.w, planes.x);
    uvec2 pair = above ? links.zw : links.xy;
    uint axis = planes.w >> (above ? 8u : 4u);
    w.link = gpm_impl_is_above(w.position, axis, above ? planes.z : planes.y) ? pair.y : pair.x;
}

// Puts the walk in the ray's first leaf, if it has one.
void gpm_impl_enter(inout gpm_impl_walk w) {
    uvec4 header = gpm_impl_rows[0];
    vec3 lower = uintBitsToFloat(header.xyz);
    vec3 upper = uintBitsToFloat(gpm_impl_rows[1].xyz);
    vec3 to_lower = (lower - w.origin) * w.inverse;
    vec3 to_upper = (upper - w.origin) * w.inverse;
    vec3 near = min(to_lower, to_upper);
    vec3 far = max(to_lower, to_upper);
    // A ray that lies in a face of the box is inside it for every t.
    near = mix(near, vec3(-3e38), equal(abs(near) + abs(w.direction), vec3(0.0)));
    float t = gpm_impl_earlier(max(max(near.x, near.y), max(near.z, w.t_min / w.scale)));

    vec3 point = gpm_impl_point(w, t);
    point = mix(point, gpm_impl_below(point), equal(w.inverse, vec3(-3e38)));
    w.position = clamp(point, lower, gpm_impl_below(upper));
    w.t_next = t * w.scale;
    w.link = t <= min(min(far.x, far.y), far.z) && w.t_next <= w.t_max ? header.w : gpm_impl_none;
    while (gpm_impl_at_node(w)) {
        gpm_impl_descend(w);
    }
}

// Takes up the leaf's triangles and moves the walk just past the face where the ray leaves it.
void gpm_impl_cross_leaf(inout gpm_impl_walk w) {
    uint row = w.link >> 2u;
    uvec4 x = gpm_impl_rows[row];
    uvec4 y = gpm_impl_rows[row + 1u];
    uvec4 z = gpm_impl_rows[row + 2u];
    if ((w.link & 3u) == gpm_impl_full_leaf) {
        w.pending = gpm_impl_rows[row + 3u].x;
    }
    w.cursor = 4u * (row + 3u);

    bvec3 down = lessThan(w.inverse, vec3(0.0));
    vec3 lower = uintBitsToFloat(uvec3(x.x, y.x, z.x));
    vec3 faces = mix(uintBitsToFloat(uvec3(x.y, y.y, z.y)), lower, down);
    precise vec3 times = (faces - w.origin) * w.inverse;
    float t = min(min(times.x, times.y), times.z);
    bvec3 exit = bvec3(times.x == t, times.x != t && times.y == t, times.x != t && times.y != t);

    vec3 under = gpm_impl_below(faces);
    vec3 within = clamp(gpm_impl_point(w, t), mix(w.position, faces, down),
                        mix(under, w.position, down));
    w.position = mix(within, mix(faces, under, down), exit);
    w.t_next = gpm_impl_earlier(t) * w.scale;
    w.link = exit.x ? (down.x ? x.z : x.w) : exit.y ? (down.y ? y.z : y.w) : (down.z ? z.z : z.w);
    w.in_plane = w.in_plane || any(equal(lower, w.origin));
}

bool gpm_impl_meets(gpm_impl_walk w, mat3x4 rows, out float t, out vec2 weights) {
    vec3 normal = vec3(rows[0].w, rows[1].w, rows[2].w);
    return gpm_impl_intersect(mat3(rows), normal, w.origin, w.direction, t, weights);
}

void gpm_impl_test_pending(inout gpm_impl_walk w) {
    uint triangle = w.pending & ~gpm_impl_last;
    mat3x4 rows = gpm_impl_triangle(triangle);
    if (w.pending == triangle) {
        w.cursor++;
        w.pending = gpm_impl_rows[w.cursor >> 2u][w.cursor & 3u];
    } else {
        w.pending = gpm_impl_none;
    }

    float t;
    vec2 weights;
    if (gpm_impl_meets(w, rows, t, weights)) {
        t *= w.scale;
        // The lower index wins a tie.
        bool closer = t >= w.t_min && (t < w.t_max || (t == w.t_max && triangle < w.hit));
#ifdef gpm_ACCEPT
        closer = closer && gpm_ACCEPT(triangle, weights, t);
#endif
        if (closer) {
            w.t_max = t;
            w.hit = triangle;
        }
    }
}

// Does a little of each kind of work, so that rays in different phases do not wait long for one
// another. A ray finds its next leaf while it still tests the last one's triangles.
// Returns whether there is more.
bool gpm_impl_step(inout gpm_impl_walk w, bool any_hit) {
    if (gpm_impl_at_node(w)) {
        gpm_impl_descend(w);
    }
    if (gpm_impl_at_node(w)) {
        gpm_impl_descend(w);
    }
    if (w.pending == gpm_impl_none && !gpm_impl_at_node(w) && w.link != gpm_impl_none) {
        gpm_impl_cross_leaf(w);
    }
    if (w.pending != gpm_impl_none) {
        gpm_impl_test_pending(w);
    }
    return !(any_hit && w.hit != gpm_impl_none) &&
           (w.pending != gpm_impl_none || (w.link != gpm_impl_none && w.t_next <= w.t_max));
}

// A ray that lies in a plane of the tree walks on its upper side, and would miss the edge of a
// triangle that only touches the plane from below. So it walks once for each combination of sides.
// Returns whether one is left to enter.
bool gpm_impl_change_sides(inout gpm_impl_walk w, bool any_hit) {
    if (!w.in_plane || (any_hit && w.hit != gpm_impl_none)) {
        return false;
    }
    // Counts in binary, with the signs of the still axes for digits.
    bvec3 still = equal(w.direction, vec3(0.0));
    bvec3 above = equal(w.inverse, vec3(3e38));
    w.inverse.x *= still.x ? -1.0 : 1.0;
    w.inverse.y *= still.y && !above.x ? -1.0 : 1.0;
    w.inverse.z *= still.z && !above.x && !above.y ? -1.0 : 1.0;
    return any(above);
}

// The weights are worked out again here, which frees two registers during the walk.
gpm_hit gpm_impl_result(gpm_impl_walk w) {
    gpm_hit hit = gpm_hit(uintBitsToFloat(gpm_impl_infinity), w.hit, vec2(0.0), false, true);
    if (w.hit != gpm_impl_none) {
        gpm_impl_meets(w, gpm_impl_triangle(w.hit), hit.t, hit.weights);
        hit.t = w.t_max;
        hit.found = true;
    }
    return hit;
}

// Once llvmpipe before Mesa 25 has spent its 65,535 trips, it ends every loop after one. The bound
// here is always 2, but the compiler cannot know.
bool gpm_impl_loops_intact() {
    uint sum = 0u;
    for (uint i = 0u; i < 2u + (gpm_impl_rows[1].w >> 31u); i++) {
        sum += i + 1u;
    }
    return sum == 3u;
}

gpm_hit gpm_impl_trace(vec3 origin, vec3 direction, float t_min, float t_max, bool any_hit) {
    gpm_impl_walk w = gpm_impl_start(origin, direction, t_min, t_max);
    do {
        gpm_impl_enter(w);
        while (gpm_impl_step(w, any_hit)) {
        }
    } while (gpm_impl_change_sides(w, any_hit));
    gpm_hit hit = gpm_impl_result(w);
    hit.complete = gpm_impl_loops_intact();
    return hit;
}

gpm_hit gpm_closest_hit(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_trace(origin, direction, t_min, t_max, false);
}

gpm_hit gpm_any_hit(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_trace(origin, direction, t_min, t_max, true);
}
