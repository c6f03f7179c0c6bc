// The two runs of an overlap query: one counts, and after a scan the other writes. The first also notes the
// start of each list, so that only the queries with longer lists must walk again.

@inout notes            // for each place in a list, a word for each query
@param uint noted       // how many places that is
@param bool of_items    // the BVH's own items are the queries, and each pair is reported once
@param float widest_gap // the descriptor's margin
@option KIND            // of the BVH's items

#define gpm_impl_KIND KIND
// No walks nest here, so the walk may use the whole stack.
#define gpm_impl_WALK_BOTTOM 0u
#define ENTERS_INSTANCES false
#include "bvh/parts.glsl"
#include "geometry/lists.glsl"
#include "modules/bvh/walk.glsl"

// The query's box. An item that is invalid, or hidden from all queries, gets an empty box and finds nothing.
gpm_impl_box box_of(uint query) {
    if (!of_items) {
        return gpm_impl_box(query_corner(query, 0u), query_corner(query, 3u));
    }
    uint row = gpm_impl_item_row(gpm_impl_kind(), query);
    bool exists = query < gpm_impl_header(GP_BVH_HEADER_COUNT); // the GPU may have dropped a larger build
    return exists && gpm_impl_is_seen(gpm_mask, row) ? gpm_impl_item_box(row) : gpm_impl_EMPTY;
}

void answer(uint query, uint work) {
    begin_part();
    gpm_work_budget = work;
    uvec2 places = places_of(query);
    uint at = places.x, end = places.y;
    if (SHARED == 0 && !COUNTS && end - at <= noted) {
        for (uint i = 0u; at < end; i++, at++) {
            out_indices(at) = notes(i * gp_count() + gp_item());
        }
    }
    gpm_impl_box box = at < end ? box_of(query) : gpm_impl_EMPTY;
    gpm_walk walk = gpm_walk_box(box.low, box.high);
    walk.impl_margin = widest_gap;
    gpm_item item;
    while (at < end && gpm_impl_walk_on(walk)) {
        if (gpm_impl_offer(walk, item) && (!of_items || item.index > query)) {
            if (SHARED == 0 && COUNTS && at < noted) {
                notes(at * gp_count() + gp_item()) = item.index;
            }
            out_indices(at) = item.index;
            at++;
        }
        gpm_impl_end_body(walk);
    }
    if (COUNTS) {
        end_query(gpm_walk_complete(walk));
        end_count(query, at, walk.impl_cursor.link == gpm_impl_END);
    }
}

void main() {
    answer_queries();
}
