// A ray against boxes, and against a triangle.
//
// A triangle is projected along the ray, so that the ray becomes the origin of a plane (Woop, Benthin
// and Wald 2013, "Watertight ray/triangle intersection"). A vertex lands on the same point in every
// triangle that shares it, and the origin's side of each edge is decided exactly. So the projected mesh
// has no gaps and no overlaps. This depends on identical rounding, hence `precise` throughout.

#include "modules/bvh/node.glsl"
#include "modules/bvh/product_error.glsl"

// The direction is scaled by a power of two, and distances along it are called depths.
struct gpm_impl_ray {
    vec3 origin;
    vec3 inverse; // of the scaled direction
    vec3 to_x;    // the projection's axes. Each has two components of the scaled direction, and a zero.
    vec3 to_y;
    float depth_per_t;
};

// A 1 on the axis that the ray runs along the most, and zeros.
vec3 gpm_impl_main_axis(vec3 inverse) {
    vec3 size = abs(inverse);
    float x = size.x <= min(size.y, size.z) ? 1.0 : 0.0;
    float y = size.y <= size.z ? 1.0 - x : 0.0;
    return vec3(x, y, 1.0 - x - y);
}

gpm_impl_ray gpm_impl_aim(vec3 origin, vec3 direction) {
    gpm_impl_ray ray;
    ray.origin = origin;
    float scale = gpm_impl_scale_of(direction);
    ray.depth_per_t = 1.0 / scale;
    direction *= scale;
    gpm_impl_invert(direction.x, ray.inverse.x);
    gpm_impl_invert(direction.y, ray.inverse.y);
    gpm_impl_invert(direction.z, ray.inverse.z);
    vec3 axis = gpm_impl_main_axis(ray.inverse);
    ray.to_x = axis.zxy * dot(axis, direction) - axis * dot(axis.zxy, direction);
    ray.to_y = axis.yzx * dot(axis, direction) - axis * dot(axis.yzx, direction);
    return ray;
}

// The scaled direction's component along the main axis.
float gpm_impl_speed(gpm_impl_ray ray) {
    return dot(gpm_impl_main_axis(ray.inverse).zxy, ray.to_x);
}

// The share of a depth that covers the rounding of both depths in a comparison. It makes a ray thicker the
// further it goes, so a distant ray's work grows with its square.
//
// In units of 2^-24, projecting a corner moves it by up to 3. A slab's depth is off by 3 more, and by 5 for
// the reciprocal. So two slabs disagree by up to 22. A hit's t is off by 12, so it and a slab disagree by up
// to 23. Adding the slack rounds once more, which makes 24, or 1.43e-6.
const float gpm_impl_tight_slack = 1.5e-6;

// This also allows for a test that is made elsewhere: in an instance's space, or by the body of a walk.
const float gpm_impl_loose_slack = 4e-6;

#define gpm_impl_beyond(depth, slack) ((depth) + abs(depth) * (slack))

// The depths at which the ray enters and leaves a slab. For an empty slab, the exit is before the entry.
vec2 gpm_impl_slab(gpm_impl_ray ray, gpm_impl_box box, const int axis) {
    precise vec2 depths =
        (vec2(box.low[axis], box.high[axis]) - ray.origin[axis]) * ray.inverse[axis];
    return ray.inverse[axis] < 0.0 ? depths.yx : depths;
}

// Whether the ray may touch the box between two depths.
bool gpm_impl_reaches(gpm_impl_ray ray, gpm_impl_box box, vec2 limits) {
    vec2 x = gpm_impl_slab(ray, box, 0);
    vec2 y = gpm_impl_slab(ray, box, 1);
    vec2 z = gpm_impl_slab(ray, box, 2);
    precise float exit = gpm_impl_beyond(min(min(x.y, y.y), min(z.y, limits.y)), gpm_impl_loose_slack);
    return max(max(x.x, y.x), max(z.x, limits.x)) <= exit;
}

// Cuts the ray's depths in a node's children down to their slabs along one axis, each made wider by
// `margin`. The node's centre is relative to the ray's origin.
void gpm_impl_clip(gpm_impl_ray ray, gpm_impl_node node, float margin, const int axis, inout vec4 entries,
                   inout vec4 exits) {
    bool down = ray.inverse[axis] < 0.0;
    vec4 near = gpm_impl_sides(node, down ? node.highs : node.lows, axis);
    vec4 far = gpm_impl_sides(node, down ? node.lows : node.highs, axis);
    if (margin != 0.0) {
        near -= down ? -margin : margin;
        far += down ? -margin : margin;
    }
    entries = max(entries, near * ray.inverse[axis]);
    exits = min(exits, far * ray.inverse[axis]);
}

// Which of a node's children the ray may touch between two depths, and from what depths on.
bvec4 gpm_impl_reaches(gpm_impl_ray ray, gpm_impl_node node, float margin, float slack, vec2 limits,
                       out vec4 entries) {
    vec4 exits = vec4(limits.y);
    entries = vec4(limits.x);
    node.centre -= ray.origin;
    gpm_impl_clip(ray, node, margin, 0, entries, exits);
    gpm_impl_clip(ray, node, margin, 1, entries, exits);
    gpm_impl_clip(ray, node, margin, 2, entries, exits);
    return lessThanEqual(entries, gpm_impl_beyond(exits, slack));
}

// `precise` prevents fusing, so a corner that the ray aims at lands exactly on the origin.
vec3 gpm_impl_project(mat3 corners, vec3 onto) {
    mat3 by_axis = transpose(corners);
    precise vec3 sums = by_axis[0] * onto.x + by_axis[1] * onto.y + by_axis[2] * onto.z;
    return sums;
}

// Whether a ray that starts there is far enough from a mesh to project its boxes.
bool gpm_impl_is_far(uint base, vec3 origin) {
    vec3 corner = gpm_impl_floats(base + uint(GP_BVH_HEADER_BOUNDS / 4)).xyz;
    return gpm_impl_largest(origin - corner) > gpm_impl_floats(base)[GP_BVH_HEADER_FAR];
}

// Whether the box's projection onto one axis holds 0. It is rounded as a triangle's is, and rounding keeps
// the order of numbers. So it holds the projection of every point in the box, with no slack.
bool gpm_impl_straddles(gpm_impl_box box, vec3 onto) {
    bvec3 down = lessThan(onto, vec3(0.0));
    vec3 least = mix(box.low, box.high, down);
    vec3 most = mix(box.high, box.low, down);
    vec2 ends = gpm_impl_project(mat3(least, most, most), onto).xy;
    return ends.x <= 0.0 && ends.y >= 0.0;
}

// Whether the ray's line may meet a triangle below the node. None of them may be cut.
bool gpm_impl_surrounds(gpm_impl_node node, gpm_impl_ray ray) {
    precise vec3 low = node.centre - 127.0 * node.step - ray.origin;
    precise vec3 high = node.centre + 127.0 * node.step - ray.origin;
    gpm_impl_box box = gpm_impl_box(low, high);
    return gpm_impl_straddles(box, ray.to_x) && gpm_impl_straddles(box, ray.to_y);
}

// For each corner, twice the area between the origin and the opposite edge, up to a common factor. The
// signs are exact and the sizes accurate, at any scale and however thin the triangle is.
vec3 gpm_impl_exact_areas(vec3 x, vec3 y) {
    float scale = gpm_impl_scale_of(max(abs(x), abs(y)) * 1e-18 + 1e-37);
    precise vec3 u = x * scale;
    precise vec3 v = y * scale;
    precise vec3 rounded = u.yzx * v.zxy - v.yzx * u.zxy;
    precise vec3 error = gpm_impl_product_error(u.yzx, v.zxy) - gpm_impl_product_error(v.yzx, u.zxy);
    precise vec3 areas = rounded * 1.0000002 + error; // so the error cannot cancel a sign
    return areas;
}

float gpm_impl_least(vec3 v) {
    return min(min(v.x, v.y), v.z);
}

bool gpm_impl_signs_differ(vec3 v) {
    return gpm_impl_least(v) < 0.0 && gpm_impl_least(-v) < 0.0;
}

// Returns 1 if the ray leaves through the triangle's counter-clockwise side, -1 if it enters there, and
// 0 if it does not cross. An origin on an edge counts as moved by (e, e * e), for an infinitesimal e
// (Edelsbrunner and Muecke 1990, "Simulation of simplicity"), so it lies in exactly one of the triangles
// that meet there.
int gpm_impl_crossing(gpm_impl_ray ray, vec3 areas, vec3 x, vec3 y) {
    vec3 sides = mix(areas, y.yzx - y.zxy, equal(areas, vec3(0.0)));
    sides = mix(sides, x.zxy - x.yzx, equal(sides, vec3(0.0)));
    int turn = (gpm_impl_least(sides) > 0.0 ? 1 : 0) - (gpm_impl_least(-sides) > 0.0 ? 1 : 0);
    return gpm_impl_speed(ray) > 0.0 ? turn : -turn;
}

// The t of the point with those weights. It is exact for a triangle perpendicular to the main axis.
float gpm_impl_t_at(gpm_impl_ray ray, mat3 corners, vec3 weights) {
    vec3 axis = gpm_impl_main_axis(ray.inverse);
    vec3 heights = axis * corners;
    float height = clamp(dot(weights, heights), gpm_impl_least(heights), -gpm_impl_least(-heights));
    float speed = gpm_impl_speed(ray);
    precise float rough = height * dot(axis, ray.inverse);
    precise float depth = fma(fma(-rough, speed, height), dot(axis, ray.inverse), rough);
    return depth / ray.depth_per_t;
}

// Whether the ray's line meets the triangle, its outline included. `front` says whether it comes from the
// counter-clockwise side, and holds on the outline too, where `crossing` may be 0.
bool gpm_impl_intersect(gpm_impl_ray ray, mat3 triangle, out float t, out vec2 weights, out int crossing,
                        out bool front) {
    precise mat3 corners = triangle - mat3(ray.origin, ray.origin, ray.origin);
    vec3 x = gpm_impl_project(corners, ray.to_x);
    vec3 y = gpm_impl_project(corners, ray.to_y);
    precise vec3 products = x.yzx * y.zxy;
    precise vec3 areas = products - y.yzx * x.zxy;
    t = 0.0;
    weights = vec2(0.0);
    crossing = 0;
    front = false;
    // Test the factors for size, since a compiler may assume that no product overflows.
    bool overflows = gpm_impl_largest(max(abs(x), abs(y))) > 1e18;
    if (gpm_impl_signs_differ(areas) && !overflows) {
        return false;
    }
    // A rounded area has the right sign or is 0, but its size may be far off.
    if (overflows || gpm_impl_least(abs(areas)) < 1e-30 ||
        gpm_impl_largest(products) > 4.0 * gpm_impl_largest(areas)) {
        areas = gpm_impl_exact_areas(x, y);
        if (gpm_impl_signs_differ(areas) || gpm_impl_largest(areas) == 0.0) {
            return false;
        }
    }
    vec3 shares = min(abs(areas) / abs(areas.x + areas.y + areas.z), 1.0);
    t = gpm_impl_t_at(ray, corners, shares);
    weights = vec2(shares.y, min(shares.z, 1.0 - shares.y));
    crossing = gpm_impl_crossing(ray, areas, x, y);
    front = (gpm_impl_least(areas) < 0.0) == (gpm_impl_speed(ray) > 0.0);
    return true;
}
