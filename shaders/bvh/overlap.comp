// The two runs of an overlap query: one counts, and after a scan the other writes. The first also notes what
// it finds, so that a query must walk again only if its notes had no room.

@inout notes            // a log for each party
@param uint log_size    // a multiple of 4
@param bool of_items    // the BVH's own items are the queries, and each pair is reported once
@param float widest_gap // the descriptor's margin
@option KIND            // of the BVH's items

#define gpm_impl_KIND KIND
// No walks nest here, so the walk may use the whole stack.
#define gpm_impl_WALK_BOTTOM 0u
#define ENTERS_INSTANCES false
#include "bvh/overlap.h"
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

// A party of neighbouring invocations shares one log of notes, so its short lists leave room for its long
// ones. A note is an item's index, with the number of the member that found it above that.
shared uint log_lengths[THREADS / GP_BVH_PARTY];

#define LOG_START (gp_item() / GP_BVH_PARTY * log_size)
#define OWN_MARK (GP_THREAD % GP_BVH_PARTY << GP_BVH_INDEX_BITS)

void take_note(uint index) {
    uint place = atomicAdd(log_lengths[GP_THREAD / GP_BVH_PARTY], 1u);
    if (place < log_size) {
        notes(LOG_START + place) = OWN_MARK | index;
    }
}

// Returns whether the log had the whole list. A log that lacks some of it is full, so the stale words after
// a log's end are never taken.
bool copy_notes(uint at, uint end) {
    for (uint place = 0u; place < log_size && at < end; place += 4u) {
        uint first = LOG_START + place;
        uvec4 indices = uvec4(notes(first), notes(first + 1u), notes(first + 2u), notes(first + 3u));
        indices ^= OWN_MARK;
        for (int i = 0; i < 4; i++) {
            if (indices[i] >> GP_BVH_INDEX_BITS == 0u && at < end) {
                out_indices(at) = indices[i];
                at++;
            }
        }
    }
    return at == end;
}

void answer(uint query, uint work) {
    begin_part();
    gpm_work_budget = work;
    uvec2 places = places_of(query);
    uint at = places.x, end = places.y;
    if (SHARED == 0 && !COUNTS && copy_notes(at, end)) {
        return;
    }
    gpm_impl_box box = box_of(query);
    gpm_walk walk = gpm_walk_box(box.low, box.high);
    walk.impl_margin = widest_gap;
    gpm_item item;
    while (at < end && gpm_impl_walk_on(walk)) {
        if (gpm_impl_offer(walk, item) && (!of_items || item.index > query)) {
            if (SHARED == 0 && COUNTS) {
                take_note(item.index);
            }
            out_indices(at) = item.index;
            at++;
        }
        gpm_impl_end_body(walk);
    }
    if (COUNTS) {
        end_count(query, at, walk.impl_cursor.link == gpm_impl_END);
    }
}

void main() {
    if (SHARED == 0 && COUNTS) {
        log_lengths[GP_THREAD / GP_BVH_PARTY] = 0u;
        GP_BARRIER();
    }
    answer_queries();
}
