// Whether a point is inside a mesh, from the signed crossings of six rays: both ways along each axis.
//
// In a closed mesh with consistent winding, every ray's count is the point's winding number, which is 0
// outside. With mixed winding, the counts are still all odd or all even. If some are odd and some even,
// the mesh has holes, and the point is inside if most of the counts are not 0.
//
// Each instance is judged on its own, in its mesh's space.

#include "modules/bvh/distances.glsl"
#include "modules/bvh/trace.glsl"

struct gpm_side {
    bool inside;
    bool complete;
};

// The sum of a ray's signed crossings with one instance's mesh. Without an instance, the BVH is the mesh.
// `bottom` is the first free entry of the stack.
int gpm_impl_winding(uint instance, uint bottom, vec3 origin, vec3 direction) {
    gpm_impl_trace r = gpm_impl_start(origin, direction, 0.0, gpm_UNLIMITED);
    if (instance != gpm_NONE) {
        r.instance = instance;
        r.cursor = gpm_impl_open_instance(gpm_impl_is_valid(origin, direction, 0.0, 0.0),
                                          gpm_impl_item_row(GP_BVH_INSTANCES, instance), bottom);
    }
    for (bool more = true; more;) {
        more = gpm_impl_step(r, gpm_impl_SIDE);
    }
    return r.winding;
}

// With `by_parity`, the first ray alone decides.
bool gpm_impl_encloses(uint instance, uint bottom, vec3 position, bool by_parity) {
    uint rays = gp_opaque(by_parity ? 1u : 6u); // so that no compiler writes out six traces
    uint zeros = 0u;
    uint odds = 0u;
    int first = 0;
    bool all_agree = true;
    // After three zeros or four odd counts, no other ray could change the answer.
    for (uint ray = 0u; ray < rays && zeros < 3u && odds < 4u; ray++) {
        vec3 direction = vec3(equal(uvec3(ray % 3u), uvec3(0u, 1u, 2u))) * (ray < 3u ? 1.0 : -1.0);
        int winding = gpm_impl_winding(instance, bottom, position, direction);
        first = ray == 0u ? winding : first;
        all_agree = all_agree && winding == first;
        zeros += winding == 0 ? 1u : 0u;
        odds += uint(winding) & 1u;
    }
    return odds != 0u ? zeros < 3u : all_agree && first != 0 && !by_parity;
}

// The inverse of a very uneven transform is imprecise, so the point is corrected twice by what it misses.
vec3 gpm_impl_into_mesh(uint row, vec3 position) {
    mat4x3 transform = transpose(gpm_impl_transform_rows(row));
    mat3 inverse_rows = gpm_impl_inverse_rows(row);
    position -= transform[3];
    vec3 own = position * inverse_rows;
    own += (position - mat3(transform) * own) * inverse_rows;
    return own + (position - mat3(transform) * own) * inverse_rows;
}

// The next instance that is not flat and whose box holds the point, or gpm_NONE.
uint gpm_impl_next_solid(inout gpm_impl_cursor cursor, vec3 position) {
    uint found = gpm_NONE;
    while (found == gpm_NONE && cursor.link != gpm_impl_END) {
        if (gpm_impl_at_node(cursor)) {
            gpm_impl_node node = gpm_impl_current_node(cursor);
            vec4 keys = gpm_impl_children_keys(node, 0.0, position);
            float limit = gpm_impl_sees(gpm_mask, node.masks) ? 0.0 : -1.0;
            gpm_impl_descend(cursor, vec4(0.0), lessThanEqual(keys, vec4(limit)));
        }
        if (gpm_impl_at_item(cursor)) {
            uint instance = GP_BVH_INDEX_OF(cursor.link);
            uint row = gpm_impl_take_item(cursor, GP_BVH_INSTANCES);
            bool holds = gpm_impl_touch(gpm_impl_item_box(row), gpm_impl_box(position, position));
            found = holds && gpm_impl_is_seen(gpm_mask, row) && !gpm_impl_is_flat(row) ? instance : gpm_NONE;
        }
        gpm_impl_go_on(cursor);
    }
    return found;
}

// A BVH of triangles takes one round of the loop, so that a shader holds the code for the rays only once.
gpm_side gpm_impl_find_side(vec3 position, bool by_parity) {
    bool instanced = gpm_impl_kind() == GP_BVH_INSTANCES;
    bool more = gpm_impl_holds(gpm_impl_SURFACES) && gpm_impl_is_valid(position, vec3(1.0), 0.0, 0.0) &&
                gpm_impl_touch(gpm_impl_bounds(), gpm_impl_box(position, position));
    gpm_impl_cursor cursor = gpm_impl_open(more, gpm_impl_stack_used);
    bool inside = false;
    while (more) {
        uint instance = gpm_NONE;
        vec3 own = position;
        if (instanced) {
            instance = gpm_impl_next_solid(cursor, position);
            if (instance == gpm_NONE) {
                break;
            }
            own = gpm_impl_into_mesh(gpm_impl_item_row(GP_BVH_INSTANCES, instance), position);
        }
        inside = gpm_impl_encloses(instance, cursor.depth, own, by_parity);
        more = instanced && !inside;
    }
    return gpm_side(inside, gpm_impl_is_sound(gpm_impl_SURFACES));
}

gpm_side gpm_find_side(vec3 position) {
    return gpm_impl_find_side(position, false);
}
