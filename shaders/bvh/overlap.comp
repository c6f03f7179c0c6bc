// The two walks of an overlap query: one counts, and after a scan the other writes.

#define gpm_impl_WALK_BOTTOM 0u
#include "bvh/query.glsl"
#include "modules/bvh/walk.glsl"

// An item that is never found asks with an empty box.
gpm_impl_box box_of(uint query) {
    if (OF_ITEMS == 0u) {
        return gpm_impl_box(query_corner(query, 0u), query_corner(query, 3u));
    }
    uint row = gpm_impl_item_row(gpm_impl_header(GP_BVH_HEADER_KIND), query);
    return gpm_impl_index_at(row) != gpm_NONE ? gpm_impl_item_box(row) : gpm_impl_EMPTY;
}

void main() {
    if (gp_item() >= gp_count()) {
        return;
    }
    uint query = begin_query();
#if HAS_out_indices
    uint at = min(starts(query), CAPACITY);
    uint end = min(starts(query + 1u), CAPACITY);
#else
    uint at = 0u;
    uint end = GP_NONE;
#endif
    gpm_impl_box box = at < end ? box_of(query) : gpm_impl_EMPTY;
    gpm_walk walk = gpm_walk_box(box.low, box.high);
    gpm_item item;
    while (at < end && gpm_impl_walk_on(walk)) {
        if (gpm_impl_offer(walk, item) && (OF_ITEMS == 0u || item.index > query)) {
#if HAS_out_indices
            out_indices(at) = item.index;
#endif
            at++;
        }
        gpm_impl_end_body(walk);
    }
#if !HAS_out_indices
    end_query(gpm_walk_complete(walk));
    out_counts(query) = at;
#endif
}
