/* A block that moves must be written again, so each stays where it is for as long as it fits. One
 * that outgrows its place moves to the end, and leaves a gap. If that end is past the buffer's, the
 * buffer grows, but only for blocks that together are larger than ever before. If the end is still
 * past it, the blocks are packed.
 *
 * A refit cannot move the first block, which has the instances, so the gap before that block may be
 * wasted. Prepare mode cannot foresee such a gap. So instances that are no more than were prepared
 * go to the start. */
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

static bool has_outgrown(const gp_bvh_block *block) {
    return block->rows > block->place.room;
}

/* Those that have grown go last, where they can grow again. Returns the row after them. */
static uint64_t pack(gp_bvh_block *blocks, uint32_t count) {
    const gp_bvh_place pinned =
        blocks[0].pinned ? blocks[0].next_place : (gp_bvh_place){GP_BVH_HEADER_ROWS, 0};
    uint64_t before = GP_BVH_HEADER_ROWS, after = end_of(pinned);
    for (int grown = 0; grown < 2; grown++) {
        for (gp_bvh_block *block = blocks; block < blocks + count; block++) {
            if (!block->pinned && has_outgrown(block) == grown) {
                uint64_t *row = before + block->rows <= pinned.row ? &before : &after;
                block->next_place = (gp_bvh_place){*row, block->rows};
                *row += block->rows;
            }
        }
    }
    return after;
}

static bool meet(gp_bvh_place a, gp_bvh_place b) {
    return a.row < end_of(b) && b.row < end_of(a);
}

/* The last block grows where it is. Any other that has grown once gets room to grow again. Returns
 * the row after them, or UINT64_MAX if one is in the way of the pinned block. */
static uint64_t keep(gp_bvh_block *blocks, uint32_t count) {
    uint64_t end = GP_BVH_HEADER_ROWS;
    gp_bvh_block *last = NULL;
    for (gp_bvh_block *block = blocks; block < blocks + count; block++) {
        if (blocks[0].pinned && !block->pinned && meet(block->place, blocks[0].next_place)) {
            return UINT64_MAX;
        }
        block->next_place = block->pinned ? block->next_place : block->place;
        if (end_of(block->next_place) > end) {
            end = end_of(block->next_place);
            last = block;
        }
    }
    if (last && last->rows > last->next_place.room) {
        last->next_place.room = last->rows;
        end = end_of(last->next_place);
    }
    for (gp_bvh_block *block = blocks; block < blocks + count; block++) {
        if (block->rows > block->next_place.room) {
            const uint64_t spare = block->place.room != 0 ? block->rows / 2 : 0;
            block->next_place =
                (gp_bvh_place){end, gp_round_up(block->rows + spare, GP_BVH_NODE_ROWS)};
            end = end_of(block->next_place);
        }
    }
    return end;
}

uint64_t gp_bvh_place_blocks(gp_call *call, gpuprim_bvh *bvh, gp_bvh_block *blocks,
                             uint32_t count) {
    const bool preparing = call->gp->preparing;
    if (!blocks[0].pinned && (preparing || blocks[0].rows <= bvh->most_prepared_rows)) {
        blocks[0].pinned = true;
        blocks[0].next_place = (gp_bvh_place){GP_BVH_HEADER_ROWS, blocks[0].rows};
    }
    const uint64_t packed = pack(blocks, count), end = keep(blocks, count);
    const uint64_t used = least(packed, end); /* packing around a pinned block can leave a gap */
    const bool is_largest = used > bvh->most_used_rows;
    const uint64_t rows = is_largest && end > rows_of(bvh) ? with_headroom(call, bvh, used)
                                                           : gp_bvh_rows_for(call, bvh, used);
    if (rows * GP_BVH_ROW_SIZE <= gp_bvh_size_limit(call)) {
        bvh->most_used_rows = is_largest ? used : bvh->most_used_rows;
        if (preparing && blocks[0].rows > bvh->most_prepared_rows) {
            bvh->most_prepared_rows = blocks[0].rows;
        }
    }
    if (end > rows) {
        pack(blocks, count);
    }
    return rows;
}
