// Rays through a BVH of triangles or of instances: hits and crossings.

#include "modules/bvh/cursor.glsl"
#include "modules/bvh/pieces.glsl"
#include "modules/bvh/ray_tests.glsl"
#include "modules/ray_batch.glsl"

struct gpm_hit {
    float t;
    uint triangle;
    vec2 weights;
    uint instance;
    bool found;
    bool complete;
    bool front;
};

struct gpm_crossings {
    uint count;
    bool complete;
    int winding;
};

bool gpm_cull_back_faces = false;

#ifdef gpm_ACCEPT
bool gpm_ACCEPT(uint triangle, vec2 weights, float t);
#endif

// What a trace can be after, besides the goals in ray_batch.glsl.
#define gpm_impl_ALL 2  // the closest hit, and the crossings
#define gpm_impl_SIDE 3 // like ALL, but in one mesh, with no accept hook and no culling: for side.glsl

struct gpm_impl_trace {
    gpm_impl_ray ray; // in the space of the cursor's tree
    bool far;         // from that tree, so that the slack would let in many boxes
    gpm_impl_cursor cursor;
    uint leaf; // the link to one that the cursor has passed, and that is yet to be tested; or gpm_NONE
    float t_min;
    float t_max;
    uint mask; // never 0. It is a copy, since the accept hook may change gpm_mask for its own queries.
    gpm_hit hit;
    uint crossings;
    int winding;

    uint instance; // the one that the cursor is inside; gpm_NONE in the tree of instances
    float flat_t;  // in a flat instance, where the ray meets its plane; otherwise +inf
    gpm_impl_cursor among_instances;
    vec3 origin; // in the world
    vec3 direction;
};

gpm_impl_trace gpm_impl_start(vec3 origin, vec3 direction, float t_min, float t_max) {
    bool valid = gpm_impl_is_valid(origin, direction, t_min, t_max);
    gpm_impl_ray ray = gpm_impl_aim(origin, direction);
    gpm_impl_cursor cursor = gpm_impl_open(valid && gpm_impl_holds(gpm_impl_SURFACES), gpm_impl_stack_used);
    bool instanced = gpm_impl_kind() == GP_BVH_INSTANCES;
    uint mask = gpm_mask != 0u ? gpm_mask : 0xFFFFFFFFu;
    gpm_hit miss = gpm_hit(gpm_UNLIMITED, gpm_NONE, vec2(0.0), gpm_NONE, false, true, false);
    return gpm_impl_trace(ray, gpm_impl_is_far(0u, origin), cursor, gpm_NONE, t_min, t_max, mask, miss, 0u, 0,
                          instanced ? gpm_NONE : 0u, gpm_UNLIMITED, cursor, origin, direction);
}

bool gpm_impl_in_flat_instance(gpm_impl_trace r) {
    return gpm_impl_MAY_BE_INSTANCED && floatBitsToUint(r.flat_t) != gpm_impl_infinity;
}

vec2 gpm_impl_depth_limits(gpm_impl_trace r) {
    vec2 limits = vec2(r.t_min, r.t_max) * r.ray.depth_per_t;
    return gpm_impl_in_flat_instance(r) ? vec2(-gpm_UNLIMITED, gpm_UNLIMITED) : limits;
}

// If the cursor is at a leaf, sets that aside so that the cursor can move on (Aila and Laine 2009). It must
// wait while another is set aside, so leaves are still tested in order.
void gpm_impl_pass_leaf(inout gpm_impl_trace r) {
    if (gpm_impl_at_item(r.cursor) && r.leaf == gpm_NONE) {
        r.leaf = r.cursor.link;
        r.cursor.link = gpm_NONE;
    }
}

// Whether the node is in the tree of instances, and the ray sees none of those below it. This is one bitwise
// test, since two comparisons slow a trace by 2% on NVIDIA.
bool gpm_impl_skips(gpm_impl_trace r, gpm_impl_node node) {
    return gpm_impl_MAY_BE_INSTANCED && (node.masks & r.mask | ~r.instance) == 0u;
}

// Crossings and the accept hook need each triangle that is hit.
#ifdef gpm_ACCEPT
#define gpm_impl_needs_each(goal) true
#else
#define gpm_impl_needs_each(goal) ((goal) >= gpm_impl_ALL)
#endif

// Whether the node is a pile that the ray need not enter, since its lowest triangle will do or none can be
// hit. Among instances, `r.instance` clears the word, which holds masks there.
bool gpm_impl_passes_pile(gpm_impl_trace r, gpm_impl_node node, const int goal) {
    uint pile = gpm_impl_MAY_BE_INSTANCED ? node.pile & ~r.instance : node.pile;
    return pile >= (gpm_impl_needs_each(goal) ? GP_BVH_LEAF | GP_BVH_NO_AREA : GP_BVH_LEAF);
}

// A far ray drops the nodes that only the slack let in, and never one that it has entered before. It passes
// only the first node of a step, so that other rays pay for one branch a step.
void gpm_impl_pass_node(inout gpm_impl_trace r, const int goal, const bool is_first) {
    bool far = goal != gpm_impl_SIDE && r.far;
    gpm_impl_pass_leaf(r);
    gpm_impl_go_on(r.cursor);
    if (is_first && far && gpm_impl_at_node(r.cursor)) {
        r.cursor.link = gpm_impl_surrounds(gpm_impl_current_node(r.cursor), r.ray) ? r.cursor.link : gpm_NONE;
    }
    if (gpm_impl_at_node(r.cursor) && (is_first || !far)) {
        gpm_impl_node node = gpm_impl_current_node(r.cursor);
        vec2 limits = gpm_impl_depth_limits(r);
        bool passes_pile = gpm_impl_passes_pile(r, node, goal);
        limits.y = gpm_impl_skips(r, node) || passes_pile ? -gpm_impl_huge : limits.y;
        bool in_mesh = !gpm_impl_MAY_BE_INSTANCED || r.instance != gpm_NONE;
        float slack = in_mesh ? gpm_impl_tight_slack : gpm_impl_loose_slack;
        vec4 entries;
        bvec4 wanted = gpm_impl_reaches(r.ray, node, 0.0, slack, limits, entries);
        gpm_impl_descend(r.cursor, entries, wanted);
        r.cursor.link = passes_pile && !gpm_impl_needs_each(goal) ? node.pile : r.cursor.link;
    }
}

bool gpm_impl_comes_before(float t, uint instance, uint triangle, gpm_hit hit) {
    bool lower = instance < hit.instance || (instance == hit.instance && triangle < hit.triangle);
    return t < hit.t || (t == hit.t && lower);
}

// A triangle that no query may find needs no check: it is stored as zeros, so it has no area.
void gpm_impl_test_triangle(inout gpm_impl_trace r, uint link, const int goal) {
    uint triangle = GP_BVH_INDEX_OF(link);
    uint row = r.cursor.base + gpm_impl_item_row(GP_BVH_TRIANGLES, triangle);
    // The rest of the leaf is of the same piece, which matters only to crossings.
    r.leaf = gpm_impl_row(row).w | (goal >= gpm_impl_ALL ? GP_BVH_PIECE_OF(link) << GP_BVH_INDEX_BITS : 0u);
    float t;
    vec2 weights;
    int crossing;
    bool front;
    if (!gpm_impl_intersect(r.ray, mat3(gpm_impl_three_rows(row)), t, weights, crossing, front)) {
        return;
    }
    if (goal != gpm_impl_SIDE && gpm_cull_back_faces && !front) {
        return;
    }
    t = gpm_impl_in_flat_instance(r) ? r.flat_t : t;
    if (t < r.t_min || t > r.t_max) {
        return;
    }
    // Only crossings are changed by meeting a triangle in more than one of its pieces.
    if (goal >= gpm_impl_ALL &&
        gpm_impl_piece_at(gpm_impl_levels_at(row), weights) != GP_BVH_PIECE_OF(link)) {
        return;
    }
#ifdef gpm_ACCEPT
    if (goal != gpm_impl_SIDE) {
        uvec2 outer = gpm_impl_before_hook(r.cursor, r.instance);
        bool accepted = gpm_ACCEPT(triangle, weights, t);
        gpm_impl_after_hook(outer);
        if (!accepted) {
            return;
        }
    }
#endif
    r.crossings += crossing != 0 ? 1u : 0u;
    r.winding += crossing;
    if (gpm_impl_comes_before(t, r.instance, triangle, r.hit)) {
        r.hit = gpm_hit(t, triangle, weights, r.instance, true, true, front);
        r.t_max = goal == gpm_impl_CLOSEST ? t : r.t_max;
    }
}

// The ray meets a flat instance at one point, onto which a whole line of the mesh is flattened. That
// line becomes the ray, and all triangles on it are hit at one t. Returns whether that t is in range.
bool gpm_impl_meet_plane(inout gpm_impl_trace r, vec3 flattened, inout vec3 origin, inout vec3 direction) {
    float speed = dot(flattened, direction);
    r.flat_t = -dot(flattened, origin) / speed + 0.0;
    origin += r.flat_t * direction;
    direction = flattened * sign(speed);
    return r.flat_t >= r.t_min && r.flat_t <= r.t_max;
}

// The direction is transformed and not normalised, so t means the same in the mesh's space.
void gpm_impl_enter_instance(inout gpm_impl_trace r, uint link) {
    uint row = gpm_impl_item_row(GP_BVH_INSTANCES, GP_BVH_INDEX_OF(link));
    r.leaf = gpm_NONE; // an instance has a leaf to itself
    vec3 origin = r.origin - transpose(gpm_impl_transform_rows(row))[3];
    origin = origin * gpm_impl_inverse_rows(row);
    vec3 direction = r.direction * gpm_impl_inverse_rows(row);
    uint mask = gpm_impl_mask_at(row);
    if (gpm_impl_is_item(row) && gpm_impl_sees(r.mask, mask)) {
        r.instance = GP_BVH_INDEX_OF(link);
        bool may_hit = true;
        if (gpm_impl_is_flat(row)) {
            may_hit = gpm_impl_meet_plane(r, gpm_impl_flattened(row), origin, direction);
        }
        r.ray = gpm_impl_aim(origin, direction);
        r.far = gpm_impl_is_far(gpm_impl_mesh_base(row), origin);
        r.among_instances = r.cursor;
        r.cursor = gpm_impl_open_instance(may_hit && gpm_impl_is_valid(origin, direction, 0.0, 0.0), row,
                                          r.cursor.depth);
    }
}

void gpm_impl_leave_instance(inout gpm_impl_trace r) {
    r.instance = gpm_NONE;
    r.flat_t = gpm_UNLIMITED;
    r.ray = gpm_impl_aim(r.origin, r.direction);
    r.far = false;
    r.cursor = r.among_instances;
}

bool gpm_impl_is_done(gpm_impl_trace r) {
    return r.cursor.link == gpm_impl_END && r.leaf == gpm_NONE;
}

// Nodes far outnumber items, so a step passes two. Returns whether there is more.
bool gpm_impl_step(inout gpm_impl_trace r, const int goal) {
    bool instanced = gpm_impl_MAY_BE_INSTANCED && goal != gpm_impl_SIDE;
    gpm_impl_pass_node(r, goal, true);
    gpm_impl_pass_node(r, goal, false);
    gpm_impl_pass_leaf(r);
    if (r.leaf != gpm_NONE) {
        if (instanced && r.instance == gpm_NONE) {
            gpm_impl_enter_instance(r, r.leaf);
        } else {
            gpm_impl_test_triangle(r, r.leaf, goal);
        }
    }
    if (instanced && gpm_impl_is_done(r) && r.cursor.base != 0u) {
        gpm_impl_leave_instance(r);
    }
    return !gpm_impl_is_done(r) && !(goal == gpm_impl_ANY && r.hit.found);
}

gpm_impl_trace gpm_impl_run(vec3 origin, vec3 direction, float t_min, float t_max, const int goal) {
    gpm_impl_trace r = gpm_impl_start(origin, direction, t_min, t_max);
    for (bool more = true; more;) { // NVIDIA would compile a step in the condition twice
        more = gpm_impl_step(r, goal);
    }
    r.hit.complete = gpm_impl_is_sound(gpm_impl_SURFACES);
    return r;
}

gpm_hit gpm_closest_hit(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_run(origin, direction, t_min, t_max, gpm_impl_CLOSEST).hit;
}

gpm_hit gpm_any_hit(vec3 origin, vec3 direction, float t_min, float t_max) {
    return gpm_impl_run(origin, direction, t_min, t_max, gpm_impl_ANY).hit;
}

gpm_crossings gpm_count_crossings(vec3 origin, vec3 direction, float t_min, float t_max) {
    gpm_impl_trace r = gpm_impl_run(origin, direction, t_min, t_max, gpm_impl_ALL);
    return gpm_crossings(r.crossings, r.hit.complete, r.winding);
}

// For modules/ray_loop.glsl.
#define gpm_impl_LOOP_WALK gpm_impl_trace
#define gpm_impl_LOOP_REFILL_PERCENT 75
#define gpm_impl_loop_enter(r)
#define gpm_impl_loop_step gpm_impl_step
#define gpm_impl_loop_again(r, goal) false

gpm_impl_trace gpm_impl_loop_start(gpm_ray ray) {
    gpm_impl_trace r = gpm_impl_start(ray.origin, ray.direction, ray.t_min, ray.t_max);
    r.mask = ray.mask != 0u ? ray.mask : r.mask;
    return r;
}

gpm_hit gpm_impl_loop_hit(gpm_impl_trace r) {
    r.hit.complete = gpm_impl_is_sound(gpm_impl_SURFACES);
    return r.hit;
}
