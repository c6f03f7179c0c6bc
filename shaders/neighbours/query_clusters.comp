// Each finite point joins its set to those of the points within the radius that have earlier slots.
//
// A knot is a run of slots whose box has a diagonal no longer than the radius. Its points' own invocations
// join them all to each other, so joining one of them is enough. In the tree, knots are subtrees.
#include "modules/neighbours/points.glsl"
#include "graph/sets.glsl"

@in wide knots // of a grid, from query_clusters_knots.comp
@option BLOCK  // the slots that share an entry of `knots`
@param float query_radius

uint own_slot;

#if STRUCTURE == GP_POINT_TREE

uint knot_size = 0u; // the leaves in the largest knot that the cursor is in; 0 if there is none

// Gives whether the subtree is a knot that lies wholly within the radius.
bool enter_subtree(gpm_impl_search search, uint first, uint size) {
    knot_size = size < knot_size ? knot_size : 0u;
    uint node = first | size;
    if (node > (own_slot - 1u) >> gpm_impl_header(GP_HEADER_LEAF_SHIFT)) {
        return false; // the root, which has no box
    }
    bool second = node == first;
    uint at = gpm_impl_table() + 3u * node + (second ? 1u : 0u);
    vec4 a = uintBitsToFloat(gpm_impl_row(at));
    vec4 b = uintBitsToFloat(gpm_impl_row(at + 1u));
    vec3 low = second ? vec3(a.zw, b.x) : a.xyz;
    vec3 high = second ? b.yzw : vec3(a.w, b.xy);
    bool is_knot = gpm_impl_key(high - low) < search.bound;
    knot_size = max(knot_size, is_knot ? size : 0u);
    vec3 to_far_corner = max(high - search.position, search.position - low);
    return is_knot && gpm_impl_key(to_far_corner) < search.bound;
}

#define gpm_impl_SEARCHED_SLOTS own_slot
#define gpm_impl_ONE_WILL_DO enter_subtree

#endif

#include "neighbours/query.glsl"

// Joins the range's points within the radius, and returns whether there were any. Joining a point twice
// is harmless, so gpm_impl_belongs is not needed.
bool join_points(gpm_impl_search search, bool one_will_do, inout uint root) {
    bool met = false;
    for (uint slot = search.slot; slot < min(search.end, own_slot) && !(met && one_will_do); slot++) {
        if (gpm_impl_key(gpm_impl_delta(search, gpm_point(slot))) < search.bound) {
            met = true;
            root = join_sets(root, parents(slot));
        }
    }
    return met;
}

#if STRUCTURE == GP_POINT_TREE

// Skips the rest of the current knot, once one of its points has been joined.
void join_range(gpm_impl_search search, inout gpm_impl_cursor cursor, inout uint root) {
    if (join_points(search, false, root)) {
        uint within = cursor.pending & (max(knot_size, 1u) - 1u);
        cursor.pending ^= within;
        cursor.sibling_key = within == 0u ? cursor.sibling_key : 0u;
    }
}

#else

bool is_in_reach(gpm_impl_search search, uvec3 low, uvec3 high) {
    vec3 gap = max(gpm_impl_delta(search, uintBitsToFloat(low)),
                   -gpm_impl_delta(search, uintBitsToFloat(high)));
    return gpm_impl_key(max(gap, 0.0)) < search.bound;
}

// Joins the range's points in its first block. Returns the next slot that may matter.
uint join_block(gpm_impl_search search, inout uint root) {
    uint block = search.slot / uint(BLOCK);
    uvec4 low = knots_quad(2u * block);
    uvec4 high = knots_quad(2u * block + 1u);
    uint knot_end = low.w;
    bool in_knot = knot_end != 0u;
    if (in_knot && (!is_in_reach(search, low.xyz, high.xyz) || find_root(search.slot) == root)) {
        return knot_end;
    }
    search.end = min(search.end, (block + 1u) * uint(BLOCK));
    bool met = join_points(search, in_knot, root);
    return met && in_knot ? knot_end : search.end;
}

// A short range would not repay the reads of its knots.
void join_range(gpm_impl_search search, gpm_impl_cursor cursor, inout uint root) {
    while (search.slot + uint(BLOCK) < min(search.end, own_slot)) {
        search.slot = join_block(search, root);
    }
    join_points(search, false, root);
}

#endif

void main() {
    own_slot = gp_item();
    if (own_slot == 0u || own_slot >= gp_count()) {
        return;
    }
    // A point equal to the one before it has the same neighbours, so joining that one is enough.
    if (gpm_impl_record(own_slot - 1u).xyz == gpm_impl_record(own_slot).xyz) {
        join_sets(own_slot, own_slot - 1u);
        return;
    }
    vec3 position = query_of(own_slot).position;
    gpm_impl_search search = gpm_impl_begin(position, query_radius);
    gpm_impl_cursor cursor = gpm_impl_start(position);
    uint root = own_slot;
    while (gpm_impl_next_range(search, cursor, gpm_impl_ANY_ORDER)) {
        join_range(search, cursor, root);
    }
    end_query(search.ended);
}
