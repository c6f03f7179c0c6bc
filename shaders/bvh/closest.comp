// Finds the closest point to each query. inside.comp gives the distance its sign afterwards.

@out wide out_hits
@out out_points, out_distances, out_instances
@param float distance_limit
@param uint seen_bits // the descriptor's mask
@option KIND          // of the BVH's items

// A part offers its best key, instance and triangle, and the least of those wins.
#define GP_VALUE_WORDS 3
#define GP_IDENTITY uvec3(GP_NONE)
#define GP_COMBINE(a, b) ((a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z) ? a : b)

#define gpm_impl_KIND KIND
#define ENTERS_INSTANCES (uint(KIND) == GP_BVH_INSTANCES)
#include "bvh/parts.glsl"
#include "bvh/waiting.glsl"

// A heavy query's best key so far. Its next round searches no farther.
#define best_key_of(query) round_word(0u, list_room + (query))

void write_result(uint query, gpm_closest closest) {
    out_hits_set_quad(query, uvec4(floatBitsToUint(closest.distance), closest.triangle,
                                   floatBitsToUint(closest.weights)));
    for (int axis = 0; axis < 3; axis++) {
        out_points_word(query, axis) = floatBitsToUint(closest.point[axis]);
    }
    out_distances(query) = floatBitsToUint(closest.distance);
    out_instances(query) = closest.instance;
}

#if SHARED

// Returns true in one invocation, whose search then has the best triangle of all the parts. If they found
// none, the query keeps the result that it has.
bool take_best_part(inout gpm_impl_search s) {
    uvec3 best = uvec3(floatBitsToUint(s.best.key), s.best_instance, s.best_triangle);
    if (!join_parts(best) || best.z == GP_NONE) {
        return false;
    }
    s.best.key = gpm_UNLIMITED;
    s.instance = best.y;
    s.cursor.base = s.instanced ? gpm_impl_mesh_base(gpm_impl_item_row(GP_BVH_INSTANCES, best.y)) : 0u;
    measure(s, best.z);
    return true;
}

#else

#define take_best_part(s) true

#endif

void answer(uint query, uint work) {
    begin_part();
    gpm_work_budget = work;
    gpm_mask = seen_bits;
    gpm_impl_search s = gpm_impl_begin_search(query_corner(query, 0u), distance_limit, ENTERS_INSTANCES);
    if (SHARED != 0) {
        s.best.key = s.limit = uintBitsToFloat(best_key_of(query));
    }
    run_search(s);
    bool complete = s.cursor.link == gpm_impl_END;
    end_part(complete);
    if (take_best_part(s)) {
        write_result(query, gpm_impl_result_of(s, distance_limit));
        if (SHARED != 0 || (is_capped && !complete)) {
            best_key_of(query) = floatBitsToUint(s.best.key);
        }
    }
}

void main() {
    answer_queries();
}
