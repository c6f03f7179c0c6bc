// The nearest point in a BVH of triangles or of instances. An instance's triangles are turned and scaled
// into the world before they are measured, since its transform need not preserve distances.

#include "modules/bvh/cursor.glsl"
#include "modules/bvh/frame.glsl"
#include "modules/bvh/nearest_on.glsl"

struct gpm_closest {
    float distance;
    uint triangle;
    vec2 weights;
    vec3 point;
    bool found;
    bool complete;
    uint instance;
};

struct gpm_impl_search {
    vec3 position;
    uint mask;
    uint work;
    gpm_impl_cursor cursor;
    float limit; // the result's key will be no larger; a waiting triangle can put this below the best key
    gpm_impl_candidate best;
    uint best_instance;
    uint best_triangle;
    uint pile; // for the hook: the node whose lowest triangle is tried in its place, or gpm_NONE

    bool instanced;
    uint instance; // the one that the cursor is inside; gpm_NONE in the tree of instances
    gpm_impl_frame frame;
    gpm_impl_cursor among_instances;
};

#ifdef gpm_ACCEPT_CLOSEST
bool gpm_ACCEPT_CLOSEST(uint triangle);
#endif

// The library's kernel lets some triangles wait, and measures them later: see bvh/waiting.glsl.
#ifdef gpm_impl_may_wait
void gpm_impl_postpone(inout gpm_impl_search s, uint triangle, vec2 range);
#else
#define gpm_impl_may_wait(s) false
#define gpm_impl_postpone(s, triangle, range)
#endif

// If the hook refuses a pile's lowest triangle, the cursor goes back to the pile, to enter it after all.
bool gpm_impl_accepts(inout gpm_impl_search s, uint triangle) {
#ifdef gpm_ACCEPT_CLOSEST
    uvec2 outer = gpm_impl_before_hook(s.cursor, s.instance);
    bool accepted = gpm_ACCEPT_CLOSEST(triangle);
    gpm_impl_after_hook(outer);
    s.cursor.link = !accepted && s.pile != gpm_NONE ? s.pile : s.cursor.link;
    return accepted;
#else
    return true;
#endif
}

bool gpm_impl_is_among_instances(gpm_impl_search s) {
    return s.instanced && s.instance == gpm_NONE;
}

// If no triangle may wait, the limit is the best key. Reading that in its place saves a register.
#define gpm_impl_limit(s) (gpm_impl_may_wait(s) ? s.limit : s.best.key)

// The largest key of a box that is worth entering. From far away, rounding can put a box beyond one of its
// own triangles.
float gpm_impl_box_limit(gpm_impl_search s) {
    return gpm_impl_limit(s) * 1.000004;
}

// Whether the search goes straight to the current node's lowest triangle, and leaves out the others.
bool gpm_impl_takes_lowest(inout gpm_impl_search s, gpm_impl_node node) {
    bool takes = node.pile >= GP_BVH_LEAF && !gpm_impl_is_among_instances(s);
#ifdef gpm_ACCEPT_CLOSEST
    takes = takes && s.cursor.link != s.pile && s.cursor.link < gpm_impl_AGAIN;
    s.pile = takes ? s.cursor.link : gpm_NONE;
#endif
    return takes;
}

void gpm_impl_search_node(inout gpm_impl_search s) {
    s.work -= gpm_impl_at_work(s.cursor) ? 1u : 0u;
    gpm_impl_node node = gpm_impl_current_node(s.cursor);
    vec4 keys;
    if (s.instanced && s.instance != gpm_NONE) {
        keys = gpm_impl_children_keys(node, s.frame);
    } else {
        keys = gpm_impl_children_keys(node, 0.0, s.position);
    }
    bool hidden = gpm_impl_is_among_instances(s) && !gpm_impl_sees(s.mask, node.masks);
    bool takes_lowest = gpm_impl_takes_lowest(s, node);
    float limit = hidden || takes_lowest ? -1.0 : gpm_impl_box_limit(s);
    gpm_impl_descend(s.cursor, keys, lessThanEqual(keys, vec4(limit)));
    s.cursor.link = takes_lowest ? node.pile : s.cursor.link;
}

// `precise` lands a vertex on the same point in every triangle that shares it.
vec3 gpm_impl_turned(mat4x3 transform, vec3 v) {
    precise vec3 turned = fma(transform[2], v.zzz, fma(transform[1], v.yyy, transform[0] * v.x));
    return turned;
}

// Gives a triangle's corners, and the query in the same frame.
mat3 gpm_impl_corners_of(gpm_impl_search s, uint triangle, out vec3 position) {
    mat3 corners = mat3(gpm_impl_three_rows(s.cursor.base + gpm_impl_item_row(GP_BVH_TRIANGLES, triangle)));
    position = s.position;
    if (s.instanced) {
        mat4x3 m = transpose(gpm_impl_transform_rows(gpm_impl_item_row(GP_BVH_INSTANCES, s.instance)));
        corners = mat3(gpm_impl_turned(m, corners[0]), gpm_impl_turned(m, corners[1]),
                       gpm_impl_turned(m, corners[2]));
        position -= m[3];
    }
    return corners;
}

void gpm_impl_measure(inout gpm_impl_search s, uint triangle, mat3 corners, vec3 position) {
    gpm_impl_candidate next = gpm_impl_nearest_on(corners, position);
    bool lower = s.instanced && s.instance != s.best_instance ? s.instance < s.best_instance
                                                              : triangle < s.best_triangle;
    if ((next.key < s.best.key || (next.key == s.best.key && lower)) && gpm_impl_accepts(s, triangle)) {
        s.limit = min(s.limit, next.key);
        s.best = next;
        s.best_instance = s.instance;
        s.best_triangle = triangle;
    }
}

void gpm_impl_search_triangle(inout gpm_impl_search s) {
    uint triangle = GP_BVH_INDEX_OF(s.cursor.link);
    uint row = gpm_impl_take_item(s.cursor, GP_BVH_TRIANGLES);
    vec3 position;
    mat3 corners = gpm_impl_corners_of(s, triangle, position);
    vec2 range = gpm_impl_key_range(corners, position);
    if (!gpm_impl_is_item(row) || range.x > gpm_impl_limit(s)) {
        return;
    }
    if (gpm_impl_may_wait(s)) {
        gpm_impl_postpone(s, triangle, range);
    } else {
        gpm_impl_measure(s, triangle, corners, position);
    }
}

void gpm_impl_search_instance(inout gpm_impl_search s) {
    uint instance = GP_BVH_INDEX_OF(s.cursor.link);
    uint row = gpm_impl_take_item(s.cursor, GP_BVH_INSTANCES);
    if (gpm_impl_is_seen(s.mask, row) &&
        gpm_impl_box_key(gpm_impl_item_box(row), s.position) <= gpm_impl_box_limit(s)) {
        s.instance = instance;
        s.frame = gpm_impl_frame_of(row, s.position);
        s.among_instances = s.cursor;
        s.cursor = gpm_impl_open_instance(true, row, s.cursor.depth);
    }
}

void gpm_impl_search_step(inout gpm_impl_search s) {
    if (gpm_impl_at_node(s.cursor)) {
        gpm_impl_search_node(s);
    }
    if (gpm_impl_is_among_instances(s) && gpm_impl_at_item(s.cursor) && s.work > 0u) {
        s.work--;
        gpm_impl_search_instance(s);
    }
    while (gpm_impl_at_item(s.cursor) && s.work > 0u) {
        s.work--;
        gpm_impl_search_triangle(s);
    }
    s.pile = s.cursor.link == s.pile ? s.pile : gpm_NONE;
    gpm_impl_go_on(s.cursor);
    if (s.instanced && s.instance != gpm_NONE && s.cursor.link == gpm_impl_END) {
        s.instance = gpm_NONE;
        s.cursor = s.among_instances;
        gpm_impl_go_on(s.cursor);
    }
}

// A square root, refined by one Newton step so that the root of a perfect square is exact on every GPU.
float gpm_impl_root(float key) {
    float rough = sqrt(key);
    precise float root = rough + fma(-rough, rough, key) / max(2.0 * rough, 1e-30);
    return root;
}

gpm_impl_search gpm_impl_begin_search(vec3 position, float max_distance, const bool instanced) {
    bool possible = gpm_impl_is_distance(max_distance) && gpm_impl_holds(gpm_impl_SURFACES) &&
                    gpm_impl_largest_bits(position) < gpm_impl_infinity;
    gpm_impl_cursor cursor = gpm_impl_open(possible, gpm_impl_stack_used);
    // The limit is also compared as an integer, so it must be neither NaN nor -0.
    float limit = possible && max_distance > 0.0 ? min(gpm_impl_key_limit(max_distance), 1e38) : 0.0;
    gpm_impl_candidate none = gpm_impl_candidate(limit, vec3(0.0), vec3(0.0));
    return gpm_impl_search(position, gpm_mask, gpm_work_budget, cursor, limit, none, gpm_NONE, gpm_NONE,
                           gpm_NONE, instanced, instanced ? gpm_NONE : 0u,
                           gpm_impl_frame(mat3(0.0), vec3(0.0)), cursor);
}

void gpm_impl_run_search(inout gpm_impl_search s) {
    while (s.cursor.link != gpm_impl_END && gpm_impl_affords(s.cursor, s.work)) {
        gpm_impl_search_step(s);
    }
}

gpm_closest gpm_impl_result_of(gpm_impl_search s, float max_distance) {
    bool complete = s.cursor.link == gpm_impl_END && gpm_impl_is_sound(gpm_impl_SURFACES);
    float root = gpm_impl_root(s.best.key);
    if (s.best_triangle == gpm_NONE || root > max_distance) {
        return gpm_closest(gpm_UNLIMITED, gpm_NONE, vec2(0.0), vec3(gpm_UNLIMITED), false, complete,
                           gpm_NONE);
    }
    vec2 weights = vec2(s.best.weights.y, min(s.best.weights.z, 1.0 - s.best.weights.y));
    return gpm_closest(root, s.best_triangle, weights, s.position + s.best.offset, true, complete,
                       s.instanced ? s.best_instance : 0u);
}

gpm_closest gpm_impl_find_closest(vec3 position, float max_distance, const bool instanced) {
    gpm_impl_search s = gpm_impl_begin_search(position, max_distance, instanced);
    gpm_impl_run_search(s);
    return gpm_impl_result_of(s, max_distance);
}

// Each kind gets its own copy of the loop. One that served both would take two thirds longer on triangles.
gpm_closest gpm_closest_point(vec3 position, float max_distance) {
    if (gpm_impl_kind() == GP_BVH_INSTANCES) {
        return gpm_impl_find_closest(position, max_distance, true);
    }
    return gpm_impl_find_closest(position, max_distance, false);
}
