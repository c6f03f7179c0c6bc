/* A region that moves must be written again, so each stays where it is for as long as it fits. One
 * that outgrows its place moves to the end, and leaves a gap. If that end is past the buffer's, the
 * buffer grows, but only for regions that together are larger than ever before. If the end is still
 * past it, the regions are packed.
 *
 * A refit cannot move the first region, which has the instances, so the gap before that region may
 * be wasted. Prepare mode cannot foresee such a gap. So instances that are no more than were
 * prepared go to the start. */
#include "bvh/places.h"

#include "core/context.h"

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

uint64_t gp_bvh_size_limit(gp_call *call) {
    return least(gp_device_of(call)->limits.block_size,
                 (uint64_t)GP_BVH_MOST_ROWS * GP_BVH_ROW_SIZE);
}

static uint64_t rows_of(const gpuprim_bvh *bvh) {
    return bvh->base.object.storage.size / GP_BVH_ROW_SIZE;
}

/* A first build may be the only one, and a prepared build is the largest, so they take none. */
static uint64_t with_headroom(gp_call *call, const gpuprim_bvh *bvh, uint64_t used) {
    const uint64_t most = gp_bvh_size_limit(call) / GP_BVH_ROW_SIZE;
    const bool takes_any = rows_of(bvh) != 0 && !call->gp->preparing && used < most;
    const uint64_t rows = takes_any ? least(used + used / 2, most) : used;
    return rows > rows_of(bvh) ? rows : rows_of(bvh);
}

uint64_t gp_bvh_rows_for(gp_call *call, const gpuprim_bvh *bvh, uint64_t used) {
    return used > rows_of(bvh) ? with_headroom(call, bvh, used) : rows_of(bvh);
}

static uint64_t end_of(gp_bvh_place place) {
    return place.row + place.room;
}

static bool has_outgrown(const gp_bvh_region *region) {
    return region->rows > region->place.room;
}

/* Those that have grown go last, where they can grow again. Returns the row after them. */
static uint64_t pack(gp_bvh_region *regions, uint32_t count) {
    const gp_bvh_place pinned =
        regions[0].pinned ? regions[0].next_place : (gp_bvh_place){GP_BVH_HEADER_ROWS, 0};
    uint64_t before = GP_BVH_HEADER_ROWS, after = end_of(pinned);
    for (int grown = 0; grown < 2; grown++) {
        for (gp_bvh_region *region = regions; region < regions + count; region++) {
            if (!region->pinned && has_outgrown(region) == grown) {
                uint64_t *row = before + region->rows <= pinned.row ? &before : &after;
                region->next_place = (gp_bvh_place){*row, region->rows};
                *row += region->rows;
            }
        }
    }
    return after;
}

static bool meet(gp_bvh_place a, gp_bvh_place b) {
    return a.row < end_of(b) && b.row < end_of(a);
}

/* The last region grows where it is. Any other that has grown once gets room to grow again. Returns
 * the row after them, or UINT64_MAX if one is in the way of the pinned region. */
static uint64_t keep(gp_bvh_region *regions, uint32_t count) {
    uint64_t end = GP_BVH_HEADER_ROWS;
    gp_bvh_region *last = NULL;
    for (gp_bvh_region *region = regions; region < regions + count; region++) {
        if (regions[0].pinned && !region->pinned && meet(region->place, regions[0].next_place)) {
            return UINT64_MAX;
        }
        region->next_place = region->pinned ? region->next_place : region->place;
        if (end_of(region->next_place) > end) {
            end = end_of(region->next_place);
            last = region;
        }
    }
    if (last && last->rows > last->next_place.room) {
        last->next_place.room = last->rows;
        end = end_of(last->next_place);
    }
    for (gp_bvh_region *region = regions; region < regions + count; region++) {
        if (region->rows > region->next_place.room) {
            const uint64_t spare = region->place.room != 0 ? region->rows / 2 : 0;
            region->next_place =
                (gp_bvh_place){end, gp_round_up(region->rows + spare, GP_BVH_NODE_ROWS)};
            end = end_of(region->next_place);
        }
    }
    return end;
}

uint64_t gp_bvh_place_regions(gp_call *call, gpuprim_bvh *bvh, gp_bvh_region *regions,
                              uint32_t count) {
    const bool preparing = call->gp->preparing;
    if (!regions[0].pinned && (preparing || regions[0].rows <= bvh->most_prepared_rows)) {
        regions[0].pinned = true;
        regions[0].next_place = (gp_bvh_place){GP_BVH_HEADER_ROWS, regions[0].rows};
    }
    const uint64_t packed = pack(regions, count), end = keep(regions, count);
    const uint64_t used = least(packed, end); /* packing around a pinned region can leave a gap */
    const bool is_largest = used > bvh->most_used_rows;
    const uint64_t rows = is_largest && end > rows_of(bvh) ? with_headroom(call, bvh, used)
                                                           : gp_bvh_rows_for(call, bvh, used);
    if (rows * GP_BVH_ROW_SIZE <= gp_bvh_size_limit(call)) {
        bvh->most_used_rows = is_largest ? used : bvh->most_used_rows;
        if (preparing && regions[0].rows > bvh->most_prepared_rows) {
            bvh->most_prepared_rows = regions[0].rows;
        }
    }
    if (end > rows) {
        pack(regions, count);
    }
    return rows;
}
