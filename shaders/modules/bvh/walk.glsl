// Walks over the items whose boxes a box or a ray touches. Children are always visited in the order
// given by the node's marks, so the order is the same with or without a stack.

#include "modules/bvh/cursor.glsl"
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

struct gpm_walk {
    float t_max;
    float impl_t_min;
    bool impl_is_ray;
    gpm_impl_ray impl_ray;
    gpm_impl_box impl_box;
    gpm_impl_cursor impl_cursor;
    uint impl_work;
    bool impl_broken; // true while the loop's body runs, so it stays true after a break
};

gpm_walk gpm_impl_walk(bool valid, bool is_ray, gpm_impl_ray ray, vec2 limits, gpm_impl_box box) {
    gpm_impl_cursor cursor = gpm_impl_open(valid && gpm_impl_holds(gpm_impl_ANY_KIND), 0u,
                                           gpm_impl_WALK_BOTTOM, gpm_impl_octant(ray));
    return gpm_walk(limits.y, limits.x, is_ray, ray, box, cursor, gpm_work_budget, false);
}

gpm_walk gpm_walk_box(vec3 low, vec3 high) {
    gpm_impl_box box = gpm_impl_box(low, high);
    return gpm_impl_walk(gpm_impl_is_box(box, gpm_impl_infinity), false,
                         gpm_impl_aim(vec3(0.0), vec3(1.0)), vec2(0.0), box);
}

gpm_walk gpm_walk_ray(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_walk(gpm_impl_is_valid(origin, direction, t_min, t_max), true,
                         gpm_impl_aim(origin, direction), vec2(t_min, t_max), gpm_impl_EMPTY);
}

bool gpm_impl_wants(gpm_walk walk, gpm_impl_box box) {
    if (!walk.impl_is_ray) {
        return gpm_impl_touch(walk.impl_box, box);
    }
    float entry;
    vec2 limits = vec2(walk.impl_t_min, walk.t_max) * walk.impl_ray.depth_per_t;
    return gpm_impl_reaches(walk.impl_ray, box, limits, entry);
}

// Advances the walk by at most one node. Returns whether there is more.
bool gpm_impl_walk_on(inout gpm_walk walk) {
    if (walk.impl_broken) {
        return false;
    }
    gpm_impl_go_on(walk.impl_cursor);
    if (gpm_impl_at_node(walk.impl_cursor) && walk.impl_work > 0u) {
        walk.impl_work--;
        gpm_impl_node node = gpm_impl_node_at(walk.impl_cursor.link);
        gpm_impl_descend(walk.impl_cursor, node.head, gpm_impl_wants(walk, node.first),
                         gpm_impl_wants(walk, node.second),
                         gpm_impl_marks_second(walk.impl_cursor, node.head));
    }
    bool costs = gpm_impl_at_node(walk.impl_cursor) || gpm_impl_at_item(walk.impl_cursor);
    return walk.impl_cursor.link != gpm_NONE && (walk.impl_work > 0u || !costs);
}

// Whether the walk has come to an item that it wants.
bool gpm_impl_offer(inout gpm_walk walk, out gpm_item item) {
    item = gpm_item(gpm_NONE, vec3(0.0), vec3(0.0));
    if (gpm_impl_at_item(walk.impl_cursor)) {
        walk.impl_work--;
        uint row = gpm_impl_take_item(walk.impl_cursor);
        gpm_impl_box box = gpm_impl_item_box(row);
        item = gpm_item(gpm_impl_index_at(row), box.low, box.high);
        walk.impl_broken = item.index != gpm_NONE &&
                           gpm_impl_wants(walk, walk.impl_is_ray ? gpm_impl_padded(box) : box);
    }
    return walk.impl_broken;
}

void gpm_impl_end_body(inout gpm_walk walk) {
    walk.impl_broken = false;
}

// The inner loop runs at most once, and is there to declare the item. This macro expands where the
// host's macros are defined, so every name in it has the prefix.
#define gpm_for_each(walk, name)                                                                   \
    while (gpm_impl_walk_on(walk))                                                                 \
        for (gpm_item name; gpm_impl_offer(walk, name); gpm_impl_end_body(walk))

bool gpm_walk_complete(gpm_walk walk) {
    return walk.impl_cursor.link == gpm_NONE && gpm_impl_is_sound(gpm_impl_ANY_KIND);
}
