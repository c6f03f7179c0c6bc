// Walks over the items whose boxes a box, a ray or a sphere touches.

#include "modules/bvh/cursor.glsl"
#include "modules/bvh/distances.glsl"
#include "modules/bvh/pieces.glsl"
#include "modules/bvh/ray_tests.glsl"

// A host's walks may nest, and there is only one stack, so by default a walk does not use it.
#ifndef gpm_impl_WALK_BOTTOM
#define gpm_impl_WALK_BOTTOM gpm_impl_STACK
#endif

struct gpm_item {
    uint index;
    vec3 low;
    vec3 high;
};

// What a walk looks along or within.
#define gpm_impl_BOX 0
#define gpm_impl_RAY 1
#define gpm_impl_SPHERE 2

// The loop may lower `t_max` and `radius`, since the order of a node's children depends on neither.
struct gpm_walk {
    float t_max;
    float radius;
    int impl_shape;
    gpm_impl_box impl_box; // for a sphere, its centre
    gpm_impl_ray impl_ray;
    float impl_t_min;
    float impl_margin; // for a box or a ray, items count as this much wider on every side
    gpm_impl_cursor impl_cursor;
    uint impl_mask;
    uint impl_work;
    bool impl_broken; // true while the loop's body runs, so it stays true after a break
};

gpm_walk gpm_impl_walk(bool valid, int shape, gpm_impl_box box) {
    gpm_impl_cursor cursor = gpm_impl_open(valid && gpm_impl_holds(gpm_impl_KINDS), gpm_impl_WALK_BOTTOM);
    return gpm_walk(0.0, 0.0, shape, box, gpm_impl_aim(vec3(0.0), vec3(1.0)), 0.0, 0.0, cursor, gpm_mask,
                    gpm_work_budget, false);
}

gpm_walk gpm_walk_box(vec3 low, vec3 high) {
    gpm_impl_box box = gpm_impl_box(low, high);
    return gpm_impl_walk(gpm_impl_is_box(box, gpm_impl_infinity), gpm_impl_BOX, box);
}

gpm_walk gpm_walk_ray(vec3 origin, vec3 direction, float t_min, float t_max, float radius) {
    bool valid = gpm_impl_is_valid(origin, direction, t_min, t_max) && gpm_impl_is_distance(radius);
    gpm_walk walk = gpm_impl_walk(valid, gpm_impl_RAY, gpm_impl_EMPTY);
    walk.impl_ray = gpm_impl_aim(origin, direction);
    walk.impl_t_min = t_min;
    walk.t_max = t_max;
    walk.impl_margin = min(radius, gpm_impl_huge);
    return walk;
}

gpm_walk gpm_walk_ray(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_walk_ray(origin, direction, t_min, t_max, 0.0);
}

gpm_walk gpm_walk_sphere(vec3 centre, float radius) {
    bool valid = gpm_impl_largest_bits(centre) < gpm_impl_infinity && gpm_impl_is_distance(radius);
    gpm_walk walk = gpm_impl_walk(valid, gpm_impl_SPHERE, gpm_impl_box(centre, centre));
    walk.radius = radius;
    return walk;
}

vec2 gpm_impl_depth_limits(gpm_walk walk) {
    return vec2(walk.impl_t_min, walk.t_max) * walk.impl_ray.depth_per_t;
}

bool gpm_impl_wants(gpm_walk walk, gpm_impl_box box) {
    if (walk.impl_shape == gpm_impl_RAY) {
        box = gpm_impl_padded(gpm_impl_box(box.low - walk.impl_margin, box.high + walk.impl_margin));
        return gpm_impl_reaches(walk.impl_ray, box, gpm_impl_depth_limits(walk));
    }
    if (walk.impl_shape == gpm_impl_SPHERE) {
        return gpm_impl_box_key(box, walk.impl_box.low) <= gpm_impl_key_limit(walk.radius);
    }
    if (walk.impl_margin == 0.0) {
        return gpm_impl_touch(walk.impl_box, box);
    }
    // A gap rounds alike whichever of its boxes is the query. A box that was made wider would not.
    return gpm_impl_largest(gpm_impl_gaps(walk.impl_box, box)) <= walk.impl_margin;
}

bvec4 gpm_impl_wants(gpm_walk walk, gpm_impl_node node, out vec4 distances) {
    bool instanced = gpm_impl_kind() == GP_BVH_INSTANCES;
    float margin = (instanced ? 0.0 : node.overhang) + walk.impl_margin * 1.000001;
    distances = vec4(0.0);
    if (instanced && !gpm_impl_sees(walk.impl_mask, node.masks)) {
        return bvec4(false);
    }
    if (walk.impl_shape == gpm_impl_RAY) {
        vec2 limits = gpm_impl_depth_limits(walk);
        return gpm_impl_reaches(walk.impl_ray, node, margin, gpm_impl_loose_slack, limits, distances);
    }
    if (walk.impl_shape == gpm_impl_SPHERE) {
        distances = gpm_impl_children_keys(node, margin, walk.impl_box.low);
        return lessThanEqual(distances, vec4(gpm_impl_key_limit(walk.radius)));
    }
    // A finite box is never at a gap of NaN from an infinite one.
    gpm_impl_box box = gpm_impl_box(clamp(walk.impl_box.low, -gpm_impl_FLOAT_MAX, gpm_impl_FLOAT_MAX),
                                    clamp(walk.impl_box.high, -gpm_impl_FLOAT_MAX, gpm_impl_FLOAT_MAX));
    vec4 gaps = max(gpm_impl_gaps(node, box, 0), gpm_impl_gaps(node, box, 1));
    gaps = max(gaps, gpm_impl_gaps(node, box, 2));
    return lessThanEqual(gaps, vec4(margin));
}

// Advances the walk by at most one node. Returns whether there is more.
bool gpm_impl_walk_on(inout gpm_walk walk) {
    if (walk.impl_broken) {
        return false;
    }
    gpm_impl_go_on(walk.impl_cursor);
    if (gpm_impl_at_node(walk.impl_cursor) && gpm_impl_affords(walk.impl_cursor, walk.impl_work)) {
        walk.impl_work -= gpm_impl_at_work(walk.impl_cursor) ? 1u : 0u;
        vec4 distances;
        bvec4 wanted = gpm_impl_wants(walk, gpm_impl_current_node(walk.impl_cursor), distances);
        gpm_impl_descend(walk.impl_cursor, distances, wanted);
    }
    return walk.impl_cursor.link != gpm_impl_END && gpm_impl_affords(walk.impl_cursor, walk.impl_work);
}

// Whether the walk has come to an item that it wants.
bool gpm_impl_offer(inout gpm_walk walk, out gpm_item item) {
    item = gpm_item(gpm_NONE, vec3(0.0), vec3(0.0));
    if (gpm_impl_at_item(walk.impl_cursor) && walk.impl_work > 0u) {
        walk.impl_work--;
        uint kind = gpm_impl_kind();
        uint link = walk.impl_cursor.link;
        uint row = gpm_impl_take_item(walk.impl_cursor, kind);
        gpm_impl_box box = gpm_impl_item_box(row);
        item = gpm_item(GP_BVH_INDEX_OF(link), box.low, box.high);
        bool met = kind != GP_BVH_TRIANGLES || gpm_impl_is_met(gpm_impl_levels_at(row), link);
        walk.impl_cursor.link = met ? walk.impl_cursor.link : gpm_NONE;
        walk.impl_broken = met && gpm_impl_is_seen(walk.impl_mask, row) && gpm_impl_wants(walk, box);
    }
    return walk.impl_broken;
}

void gpm_impl_end_body(inout gpm_walk walk) {
    walk.impl_broken = false;
}

// The inner loop declares the item, and runs while a leaf offers more. This macro expands where the
// host's macros are defined, so every name in it has the prefix.
#define gpm_for_each(walk, name)                                                                   \
    while (gpm_impl_walk_on(walk))                                                                 \
        for (gpm_item name; gpm_impl_offer(walk, name); gpm_impl_end_body(walk))

bool gpm_walk_complete(gpm_walk walk) {
    return walk.impl_cursor.link == gpm_impl_END && gpm_impl_is_sound(gpm_impl_KINDS);
}
