/* A BVH of instances holds a copy of each BVH in its list of meshes, and a table with an entry for
 * each mesh. A copy has room for the largest build of its BVH so far.
 *
 * The GPU may drop a build, as under conditional rendering. So each build repeats a copy until a
 * receipt shows that a build with that copy has run. Builds are named by their serials. */
#include "bvh/build.h"

#include <inttypes.h>
#include <stdio.h>

/* The regions of the buffer. */
enum {
    INSTANCES, /* and their nodes */
    TABLE,
    FIRST_COPY
};

#define NO_MESH UINT64_MAX /* the build of an empty place in the list */

static bool needs_copy(const gp_bvh_region *region) {
    return region->contents.build != region->next_contents.build ||
           region->place.row != region->next_place.row;
}

static bool needs_entries(const gp_bvh_region *region) {
    return needs_copy(region) || region->contents.entry_row != region->next_contents.entry_row;
}

static gp_shape check_mesh(gp_call *call, const gpuprim_bvh_build_desc *desc, uint32_t i) {
    char field[32];
    (void)snprintf(field, sizeof field, "meshes[%u]", i);
    if (!gp_check_structure(call, field, desc->meshes[i])) {
        return (gp_shape){0};
    }
    if (desc->meshes[i] == desc->bvh) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s is the BVH that is being built", field);
    }
    gp_watch(call, &desc->meshes[i]->base.object);
    gp_shape shape = gp_shape_to_reuse(call, field, &desc->meshes[i]->base);
    if (shape.traits != GP_BVH_TRIANGLES) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "%s is built over %s, not over triangles", field,
                gp_bvh_noun(shape.traits));
    }
    return shape;
}

/* Fails the call if `least_rows`, a lower bound on the copies' rows, would not fit a block. */
static void check_room(gp_call *call, uint32_t mesh_count, uint64_t least_rows) {
    const uint64_t limit = gp_bvh_size_limit(call);
    if (least_rows * GP_BVH_ROW_SIZE > limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "mesh_count is %" PRIu32 ", and the copies of those meshes need at least %" PRIu64
                " bytes, but a block holds %" PRIu64,
                mesh_count, least_rows * GP_BVH_ROW_SIZE, limit);
    }
}

/* Returns null after failing the call. */
static gp_bvh_region *region_at(gp_call *call, gpuprim_bvh *bvh, uint32_t i) {
    gp_list *regions = &bvh->base.object.records;
    while (gp_ok(call) && regions->count <= i) {
        gp_list_add(gp_error_of(call), regions, sizeof(gp_bvh_region));
    }
    return gp_ok(call) ? (gp_bvh_region *)regions->items + i : NULL;
}

/* Sets what each copy needs, and returns how many meshes there are. */
static uint64_t list_copies(gp_call *call, const gpuprim_bvh_build_desc *desc) {
    uint64_t meshes = 0, rows = 0;
    for (uint32_t i = 0; i < desc->mesh_count && gp_ok(call); i++) {
        check_room(call, desc->mesh_count,
                   rows + (uint64_t)(desc->mesh_count - i) * GP_BVH_HEADER_ROWS);
        const gpuprim_bvh *mesh = gp_ok(call) ? desc->meshes[i] : NULL;
        const gp_shape shape =
            mesh ? check_mesh(call, desc, i) : (gp_shape){.serial = NO_MESH, .meshes = 1};
        gp_bvh_region *region = region_at(call, desc->bvh, FIRST_COPY + i);
        if (region) {
            region->rows = gp_bvh_end_row(&shape, shape.table_room);
            region->source = mesh ? gp_packed_view(call, mesh->base.object.storage.buffer, 0,
                                                   region->rows, GP_BVH_ROW_SIZE)
                                  : gp_scratch(call, 0, GP_BVH_ROW_SIZE);
            region->entries = shape.meshes;
            region->next_contents.build = shape.serial;
            meshes += shape.meshes;
            rows += region->rows;
        }
    }
    return meshes;
}

gp_bvh_layout gp_bvh_place_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc,
                                  gp_shape *shape) {
    const uint64_t meshes = list_copies(call, desc);
    if (meshes > 1 && desc->count.max > 0 && !desc->mesh_indices.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "mesh_indices is not set, but meshes[0] has %" PRIu64 " segments", meshes);
    }
    if (!region_at(call, desc->bvh, TABLE)) {
        return (gp_bvh_layout){0};
    }
    gp_bvh_region *regions = desc->bvh->base.object.records.items;
    const uint64_t first_row = GP_BVH_HEADER_ROWS + (uint64_t)shape->item_shift;
    regions[INSTANCES].rows = gp_bvh_end_row(shape, shape->table_room) - first_row;
    regions[INSTANCES].pinned = desc->refit;
    regions[INSTANCES].next_place = (gp_bvh_place){first_row, regions[INSTANCES].rows};
    regions[TABLE].rows = gp_round_up(2 * meshes, GP_BVH_NODE_ROWS);
    const uint32_t count = desc->bvh->listed_regions = FIRST_COPY + desc->mesh_count;
    const uint64_t rows = gp_bvh_place_regions(call, desc->bvh, regions, count);

    uint64_t entry_row = regions[TABLE].next_place.row;
    for (uint32_t i = FIRST_COPY; i < count; i++) {
        regions[i].next_contents.entry_row = entry_row;
        entry_row += UINT64_C(2) * regions[i].entries;
    }
    if (regions[INSTANCES].rows != 0) {
        shape->item_shift = (uint32_t)(regions[INSTANCES].next_place.row - GP_BVH_HEADER_ROWS);
    }
    return (gp_bvh_layout){rows, (uint32_t)regions[TABLE].next_place.row, (uint32_t)meshes};
}

void gp_bvh_copy_meshes(gp_call *call, gpuprim_bvh *bvh, gp_view tree) {
    gp_receipt *receipt = &bvh->base.object.receipt;
    if (gp_receipt_shows_run(call, receipt)) {
        bvh->confirmed_build = bvh->awaited_build;
    }
    bool copies_any = false;
    for (uint32_t i = FIRST_COPY; i < bvh->listed_regions; i++) {
        const gp_bvh_region *region = (const gp_bvh_region *)bvh->base.object.records.items + i;
        const bool copies = needs_copy(region) || region->copied_by > bvh->confirmed_build;
        if (needs_entries(region) || region->entered_by > bvh->confirmed_build) {
            const uint32_t rows = copies ? region->source.items : 0;
            copies_any = true;
            GP_RUN(call, bvh_copy_mesh, .name = rows != 0 ? "bvh.copy_mesh" : "bvh.list_mesh",
                   .count = gp_exactly(gp_max(gp_max(rows, region->entries), 1)),
                   .mesh = region->source, .tree = tree, .mesh_rows = region->source.items,
                   .first_row = (uint32_t)region->next_place.row, .copied_rows = rows,
                   .entry_row = (uint32_t)region->next_contents.entry_row,
                   .entries = region->entries);
        }
    }
    bvh->asks_for_receipt = copies_any && !receipt->awaited;
    if (bvh->asks_for_receipt) {
        gp_ask_for_receipt(call, receipt);
    }
}

void gp_bvh_remember_meshes(gpuprim_bvh *bvh) {
    const uint64_t build = bvh->base.built.serial;
    for (uint32_t i = 0; i < bvh->listed_regions; i++) {
        gp_bvh_region *region = (gp_bvh_region *)bvh->base.object.records.items + i;
        region->copied_by = needs_copy(region) ? build : region->copied_by;
        region->entered_by = needs_entries(region) ? build : region->entered_by;
        region->place = region->next_place;
        region->contents = region->next_contents;
    }
    bvh->base.object.records.count = bvh->listed_regions;
    bvh->awaited_build = bvh->asks_for_receipt ? build : bvh->awaited_build;
}

void gp_bvh_forget_meshes(gpuprim_bvh *bvh) {
    gp_bvh_region *regions = bvh->base.object.records.items;
    for (uint32_t i = 0; i < bvh->base.object.records.count; i++) {
        regions[i].contents = (gp_bvh_contents){0};
    }
}
