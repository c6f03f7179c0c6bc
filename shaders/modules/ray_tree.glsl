// Traces rays through a kd-tree with ropes, with no stack. docs/modules.md is the reference.
//
// The code works on one axis at a time, with at most one ?: in a statement, because NVIDIA's compiler
// turns boolean vectors into float conversions, and nested ?: or a variable component into branches.

#include "modules/ray_batch.glsl"
#include "modules/ray_tree.h"
#include "modules/ray_triangle.glsl"
#include "modules/stored_rows.glsl"

// For lib/opaque.glsl: the count's top bit, which is 0. It is at most 1 if a host bound the wrong buffer.
#ifndef GP_OPAQUE_ZERO
#define GP_OPAQUE_ZERO (gpm_impl_header(GP_RAY_HEADER_TRIANGLES) >> 31u)
#endif
#include "lib/opaque.glsl"

const float gpm_impl_half_ulp = 5.960465e-8; // just over 2^-24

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

// Whether the buffer is a ray tree, and has not lost its memory.
bool gpm_impl_is_bound() {
    return gpm_impl_header(GP_RAY_HEADER_TAG) == uint(gpm_impl_TAG);
}

mat3x4 gpm_impl_triangle(uint triangle) {
    uint row = GP_RAY_HEADER_ROWS + GP_RAY_TRIANGLE_ROWS * triangle;
    return mat3x4(uintBitsToFloat(gpm_impl_row(row)), uintBitsToFloat(gpm_impl_row(row + 1u)),
                  uintBitsToFloat(gpm_impl_row(row + 2u)));
}

mat3 gpm_corners(uint triangle) {
    bool exists = triangle < gpm_impl_header(GP_RAY_HEADER_TRIANGLES);
    return exists ? mat3(gpm_impl_triangle(triangle)) : mat3(0.0);
}

vec3 gpm_normal(uint triangle) {
    if (triangle >= gpm_impl_header(GP_RAY_HEADER_TRIANGLES)) {
        return vec3(0.0);
    }
    mat3x4 rows = gpm_impl_triangle(triangle);
    vec3 normal = vec3(rows[0].w, rows[1].w, rows[2].w);
    float size = gpm_impl_largest(normal);
    return size > 0.0 ? normalize(normal / size) : vec3(0.0);
}

// The state of one ray. Its position only moves forwards on each axis, and leaves each leaf through a
// face, so the walk has no gaps and always ends, whatever the rounding.
struct gpm_impl_walk {
    vec3 origin;
    vec3 direction; // times `scale`, a power of two that brings its largest component near 1
    vec3 inverse;   // finite. On an axis with no motion, if negative, the walk is just below the ray.
    float scale;
    float t_min;
    float t_max; // shrinks to the closest hit so far
    uint hit;

    vec3 position;   // where the next leaf is entered
    float t_next;    // slightly less than the t of `position`
    uint link;       // the node or leaf that holds `position`
    uint pending;    // the next list entry to test, or none
    uint cursor;     // the word of the buffer that `pending` came from
    float plane_gap; // becomes 0 if the origin lies in the plane of a visited leaf's lower face
};

// The next float down (Rump et al. 2009), for any coordinate that a plane can have.
float gpm_impl_below(float x) {
    precise float lower = fma(-abs(x), gpm_impl_half_ulp, x) - 1e-37;
    return lower;
}

// The ray's coordinate at t, rounded down, so that it compares with a plane as the exact value would.
// Rounding to nearest could be half an ulp off, which is a long way in a scene far from the origin.
float gpm_impl_coordinate(gpm_impl_walk w, const int axis, float t) {
    precise float offset = t * w.direction[axis];
    precise float x = w.origin[axis] + offset;
    precise float moved = x - w.origin[axis];
    return moved > offset ? fma(-abs(x), gpm_impl_half_ulp, x) : x;
}

float gpm_impl_earlier(float t) {
    return t - abs(t) * gpm_impl_slack;
}

gpm_impl_walk gpm_impl_start(vec3 origin, vec3 direction, float t_min, float t_max) {
    // An invalid ray is replaced by one whose range of t is empty.
    bool valid = gpm_impl_is_valid(origin, direction, t_min, t_max);
    gpm_impl_walk w;
    w.origin = valid ? origin : vec3(0.0);
    w.direction = valid ? direction : vec3(1.0);
    w.t_min = valid ? t_min : 1.0;
    w.t_max = valid ? t_max : 0.0;

    w.scale = gpm_impl_scale_of(w.direction);
    w.direction *= w.scale;
    gpm_impl_invert(w.direction.x, w.inverse.x);
    gpm_impl_invert(w.direction.y, w.inverse.y);
    gpm_impl_invert(w.direction.z, w.inverse.z);
    w.hit = GP_RAY_NONE;
    w.position = vec3(0.0);
    w.t_next = 0.0;
    w.link = GP_RAY_NONE;
    w.pending = GP_RAY_NONE;
    w.cursor = 0u;
    w.plane_gap = 1.0;
    return w;
}

bool gpm_impl_is_above(vec3 position, uint axis, uint plane) {
    float other = (axis & 2u) != 0u ? position.y : position.z;
    float x = (axis & 1u) != 0u ? position.x : other;
    return x >= uintBitsToFloat(plane);
}

bool gpm_impl_at_node(gpm_impl_walk w) {
    return (w.link & 3u) == GP_RAY_LINK_NODE;
}

// Descends two levels at once, since a node also holds its children's planes.
void gpm_impl_descend(inout gpm_impl_walk w) {
    uvec4 planes = gpm_impl_row(w.link >> 2u);
    uvec4 links = gpm_impl_row((w.link >> 2u) + 1u);
    bool above = gpm_impl_is_above(w.position, planes.w, planes.x);
    uvec2 pair = above ? links.zw : links.xy;
    uint axis = planes.w >> (above ? 8u : 4u);
    w.link = gpm_impl_is_above(w.position, axis, above ? planes.z : planes.y) ? pair.y : pair.x;
}

// The t at which the ray enters and leaves a slab. A ray that lies in the lower face counts as inside.
vec2 gpm_impl_span(gpm_impl_walk w, const int axis, vec3 lower, vec3 upper) {
    vec2 t = (vec2(lower[axis], upper[axis]) - w.origin[axis]) * w.inverse[axis];
    float near = min(t.x, t.y);
    return vec2(abs(near) + abs(w.direction[axis]) == 0.0 ? -gpm_impl_huge : near, max(t.x, t.y));
}

float gpm_impl_entrance(gpm_impl_walk w, const int axis, float t, vec3 lower, vec3 upper) {
    float x = gpm_impl_coordinate(w, axis, t);
    x = w.inverse[axis] == -gpm_impl_huge ? gpm_impl_below(x) : x;
    return clamp(x, lower[axis], gpm_impl_below(upper[axis]));
}

// Puts the walk in the ray's first leaf, if it has one.
void gpm_impl_enter(inout gpm_impl_walk w) {
    uvec4 min_and_root = gpm_impl_row(GP_RAY_HEADER_MIN / 4);
    vec3 lower = uintBitsToFloat(min_and_root.xyz);
    vec3 upper = uintBitsToFloat(gpm_impl_header3(GP_RAY_HEADER_MAX));
    vec2 x = gpm_impl_span(w, 0, lower, upper);
    vec2 y = gpm_impl_span(w, 1, lower, upper);
    vec2 z = gpm_impl_span(w, 2, lower, upper);
    float t = gpm_impl_earlier(max(max(x.x, y.x), max(z.x, w.t_min / w.scale)));

    w.position = vec3(gpm_impl_entrance(w, 0, t, lower, upper),
                      gpm_impl_entrance(w, 1, t, lower, upper),
                      gpm_impl_entrance(w, 2, t, lower, upper));
    w.t_next = t * w.scale;
    w.link = t <= min(min(x.y, y.y), z.y) ? min_and_root[GP_RAY_HEADER_ROOT] : GP_RAY_NONE;
    w.link = w.t_next <= w.t_max ? w.link : GP_RAY_NONE;
    w.link = gpm_impl_is_bound() ? w.link : GP_RAY_NONE;
    while (gpm_impl_at_node(w)) {
        gpm_impl_descend(w);
    }
}

// Of a leaf's two faces across an axis, the one that the ray moves towards.
struct gpm_impl_face {
    float plane;
    float t;
    uint rope;
};

gpm_impl_face gpm_impl_face_ahead(gpm_impl_walk w, const int axis, uvec4 row) {
    bool down = w.inverse[axis] < 0.0;
    float plane = uintBitsToFloat(down ? row.x : row.y);
    precise float t = (plane - w.origin[axis]) * w.inverse[axis];
    return gpm_impl_face(plane, t, down ? row.z : row.w);
}

// The walk's coordinate at t: just past the face if that is the exit, and otherwise short of it.
float gpm_impl_advance(gpm_impl_walk w, const int axis, float t, float plane, bool exit) {
    bool down = w.inverse[axis] < 0.0;
    float limit = down == exit ? gpm_impl_below(plane) : plane;
    float old = w.position[axis];
    float x = clamp(gpm_impl_coordinate(w, axis, t), min(old, limit), max(old, limit));
    return exit ? limit : x;
}

// Makes the leaf's triangles pending, and moves the walk out through the exit face.
void gpm_impl_cross_leaf(inout gpm_impl_walk w) {
    uint row = w.link >> 2u;
    uvec4 rows[3] = uvec4[3](gpm_impl_row(row), gpm_impl_row(row + 1u), gpm_impl_row(row + 2u));
    if ((w.link & 3u) == GP_RAY_LINK_FULL_LEAF) {
        w.pending = gpm_impl_row(row + GP_RAY_CELL_ROWS).x;
    }
    w.cursor = 4u * (row + GP_RAY_CELL_ROWS);

    gpm_impl_face x = gpm_impl_face_ahead(w, 0, rows[0]);
    gpm_impl_face y = gpm_impl_face_ahead(w, 1, rows[1]);
    gpm_impl_face z = gpm_impl_face_ahead(w, 2, rows[2]);
    float t = min(min(x.t, y.t), z.t);
    int exit = y.t == t ? 1 : 2;
    exit = x.t == t ? 0 : exit;
    w.link = y.t == t ? y.rope : z.rope;
    w.link = x.t == t ? x.rope : w.link;
    w.position = vec3(gpm_impl_advance(w, 0, t, x.plane, exit == 0),
                      gpm_impl_advance(w, 1, t, y.plane, exit == 1),
                      gpm_impl_advance(w, 2, t, z.plane, exit == 2));
    w.t_next = gpm_impl_earlier(t) * w.scale;

    vec3 gaps = abs(uintBitsToFloat(uvec3(rows[0].x, rows[1].x, rows[2].x)) - w.origin);
    w.plane_gap = min(min(w.plane_gap, gaps.x), min(gaps.y, gaps.z));
}

bool gpm_impl_meets(gpm_impl_walk w, mat3x4 rows, out float t, out vec2 weights) {
    vec3 normal = vec3(rows[0].w, rows[1].w, rows[2].w);
    return gpm_impl_intersect(mat3(rows), normal, w.origin, w.direction, t, weights);
}

void gpm_impl_test_pending(inout gpm_impl_walk w) {
    uint triangle = w.pending & ~GP_RAY_LAST_IN_LEAF;
    mat3x4 rows = gpm_impl_triangle(triangle);
    if (w.pending == triangle) {
        w.cursor++;
        uvec4 entries = gpm_impl_row(w.cursor >> 2u);
        uvec2 pair = (w.cursor & 2u) != 0u ? entries.zw : entries.xy;
        w.pending = (w.cursor & 1u) != 0u ? pair.y : pair.x;
    } else {
        w.pending = GP_RAY_NONE;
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
    bool at_leaf = (w.link & 3u) - GP_RAY_LINK_EMPTY_LEAF < 2u;
    if (w.pending == GP_RAY_NONE && at_leaf) {
        gpm_impl_cross_leaf(w);
    }
    if (w.pending != GP_RAY_NONE) {
        gpm_impl_test_pending(w);
    }
    return !(any_hit && w.hit != GP_RAY_NONE) &&
           (w.pending != GP_RAY_NONE || (w.link != GP_RAY_NONE && w.t_next <= w.t_max));
}

// One digit of a binary increment. The digits are the signs of `inverse` on the axes with no motion.
void gpm_impl_flip(inout float reciprocal, inout bool carry) {
    if (carry && abs(reciprocal) == gpm_impl_huge) {
        reciprocal = -reciprocal;
        carry = reciprocal > 0.0;
    }
}

// A ray that lies in a plane of the tree walks on the plane's upper side, and would miss the edge of a
// triangle that only touches the plane from below. So such a ray walks once for each combination of
// sides. This moves to the next combination, and returns false if none is left.
bool gpm_impl_change_sides(inout gpm_impl_walk w, bool any_hit) {
    if (w.plane_gap > 0.0 || (any_hit && w.hit != GP_RAY_NONE)) {
        return false;
    }
    bool carry = true;
    gpm_impl_flip(w.inverse.x, carry);
    gpm_impl_flip(w.inverse.y, carry);
    gpm_impl_flip(w.inverse.z, carry);
    return !carry;
}

// The weights are worked out again here, which frees two registers during the walk.
gpm_hit gpm_impl_result(gpm_impl_walk w) {
    gpm_hit hit = gpm_hit(uintBitsToFloat(gpm_impl_infinity), w.hit, vec2(0.0), false, true);
    if (w.hit != GP_RAY_NONE) {
        gpm_impl_meets(w, gpm_impl_triangle(w.hit), hit.t, hit.weights);
        hit.t = w.t_max;
        hit.found = true;
    }
    hit.complete = gp_loops_are_whole() && gpm_impl_is_bound();
    return hit;
}

gpm_hit gpm_impl_trace(vec3 origin, vec3 direction, float t_min, float t_max, bool any_hit) {
    gpm_impl_walk w = gpm_impl_start(origin, direction, t_min, t_max);
    do {
        gpm_impl_enter(w);
        while (gpm_impl_step(w, any_hit)) {
        }
    } while (gpm_impl_change_sides(w, any_hit));
    return gpm_impl_result(w);
}

gpm_hit gpm_closest_hit(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_trace(origin, direction, t_min, t_max, false);
}

gpm_hit gpm_any_hit(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_trace(origin, direction, t_min, t_max, true);
}

// For ray_loop.glsl.
#define gpm_impl_LOOP_WALK gpm_impl_walk
#define gpm_impl_LOOP_REFILL_PERCENT 40
#define gpm_impl_loop_enter gpm_impl_enter
#define gpm_impl_loop_step(w, goal) gpm_impl_step(w, goal == gpm_impl_ANY)
#define gpm_impl_loop_again(w, goal) gpm_impl_change_sides(w, goal == gpm_impl_ANY)
#define gpm_impl_loop_hit gpm_impl_result

gpm_impl_walk gpm_impl_loop_start(gpm_ray ray) {
    return gpm_impl_start(ray.origin, ray.direction, ray.t_min, ray.t_max);
}
