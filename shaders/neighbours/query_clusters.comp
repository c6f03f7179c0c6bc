// Each finite point joins its set to those of the points within the radius that have earlier slots. If a
// point is heavy in a grid, all the points do so again in a tree over the grid.
#define gpm_impl_STARTS_AGAIN (STRUCTURE != GP_POINT_TREE && work_budget == GP_NONE)
#include "modules/neighbours/points.glsl"
#include "graph/sets.glsl"

@param float query_radius

uint own_slot;

#if STRUCTURE == GP_POINT_TREE

// A knot is a subtree whose box has a diagonal no longer than the radius. Its points' own invocations
// join them all to each other, so joining one of them is enough.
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

#elif STRUCTURE != GP_HASHED_GRID && !GP_WRAPS

#define gpm_impl_NO_HIGHER_LAYERS // their slots are later

#endif

#include "neighbours/query.glsl"
#include "geometry/heavy.glsl"
#include "modules/neighbours/marks.glsl"

// The sets hold the slots of the host's structure.
uint member_at(uint slot) {
    return STRUCTURE == GP_POINT_TREE && tile_leaves != 0u ? gpm_index(slot) : slot;
}

// Skips the rest of the current knot, once one of its points has been joined.
void leave_knot(inout gpm_impl_cursor cursor) {
#if STRUCTURE == GP_POINT_TREE
    uint within = cursor.pending & (max(knot_size, 1u) - 1u);
    cursor.pending ^= within;
    cursor.sibling_key = within == 0u ? cursor.sibling_key : 0u;
#endif
}

// Joins the range's points within the radius, and returns whether there were any. Joining a point twice
// is harmless, so gpm_impl_belongs is not needed.
bool join_range(gpm_impl_search search, inout uint root) {
    bool met = false;
    for (uint end = min(search.end, own_slot); search.slot < end; search.slot += 32u) {
        uint marks = gpm_impl_mark(search, 0u, gpm_NONE, min(end - search.slot, 32u));
        met = met || marks != 0u;
        for (; marks != 0u; marks &= marks - 1u) {
            root = join_sets(root, parents(member_at(search.slot + gp_lowest_bit(marks))));
        }
    }
    return met;
}

void answer(uint slot, uint work) {
    own_slot = slot;
    if (own_slot == 0u || own_slot >= gpm_point_count()) {
        return;
    }
    // A point equal to the one before it has the same neighbours, so joining that one is enough.
    if (gpm_impl_record(own_slot - 1u).xyz == gpm_impl_record(own_slot).xyz) {
        join_sets(member_at(own_slot), member_at(own_slot - 1u));
        return;
    }
    vec3 position = query_of(own_slot).position;
    gpm_work_budget = work;
    gpm_impl_search search = gpm_impl_begin(position, query_radius);
    gpm_impl_cursor cursor = gpm_impl_start(position);
    uint root = member_at(own_slot);
    while (gpm_impl_next_range(search, cursor, gpm_impl_ANY_ORDER)) {
        if (join_range(search, root)) {
            leave_knot(cursor);
        }
    }
    end_part(search.ended);
}

void main() {
    answer_queries();
}
