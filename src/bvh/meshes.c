/* A BVH of instances holds a copy of each mesh. A copy has room for the largest build of its mesh
 * so far, so it moves only when a mesh before it grows.
 *
 * The GPU may drop a build, as under conditional rendering. So each build repeats a copy until a
 * receipt shows that a build with that copy has run. Builds are named by their serials. */
#include "bvh/build.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct mesh_place {
    uint64_t build; /* the serial of the mesh's shape; 0 for none */
    uint64_t table_row;
    uint64_t row;
} mesh_place;

typedef struct mesh_copy {
    mesh_place listed; /* as listed by every build from `since` on */
    uint64_t since;
    mesh_place wanted; /* what the current call needs */
    gp_view source;
} mesh_copy;

static bool has_changed(const mesh_copy *copy) {
    return memcmp(&copy->listed, &copy->wanted, sizeof copy->listed) != 0;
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

uint64_t gp_bvh_place_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_shape *shape) {
    gp_list *copies = &desc->bvh->base.object.records;
    shape->mesh_room = gp_max(shape->mesh_room, desc->mesh_count);
    uint64_t table_row = gp_bvh_mesh_table_row(shape);
    uint64_t row = gp_round_up(table_row + gp_ceil_div(shape->mesh_room, 4), GP_BVH_NODE_ROWS);
    const uint64_t first_row = row;
    for (uint32_t i = 0; i < desc->mesh_count && gp_ok(call); i++) {
        check_room(call, desc->mesh_count,
                   row - first_row + (uint64_t)(desc->mesh_count - i) * GP_BVH_HEADER_ROWS);
        gp_shape mesh = check_mesh(call, desc, i);
        if (gp_ok(call) &&
            (i < copies->count || gp_list_add(gp_error_of(call), copies, sizeof(mesh_copy)))) {
            mesh_copy *copy = (mesh_copy *)copies->items + i;
            copy->wanted = (mesh_place){mesh.serial, table_row, row};
            copy->source = gp_packed_view(call, desc->meshes[i]->base.object.storage.buffer, 0,
                                          gp_bvh_end_row(&mesh, mesh.table_limit), GP_BVH_ROW_SIZE);
            row += gp_bvh_end_row(&mesh, mesh.table_room);
        }
    }
    return row;
}

void gp_bvh_copy_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_view tree) {
    gpuprim_bvh *bvh = desc->bvh;
    gp_receipt *receipt = &bvh->base.object.receipt;
    if (gp_receipt_shows_run(call, receipt)) {
        bvh->confirmed_build = bvh->awaited_build;
    }
    const mesh_copy *copies = bvh->base.object.records.items;
    bool copies_any = false;
    for (uint32_t i = 0; i < desc->mesh_count; i++) {
        const mesh_copy *copy = &copies[i];
        if (has_changed(copy) || copy->since > bvh->confirmed_build) {
            copies_any = true;
            GP_RUN(call, bvh_copy_mesh, .name = "bvh.copy_mesh",
                   .count = gp_exactly(copy->source.items), .mesh = copy->source, .tree = tree,
                   .mesh_index = i, .table_row = (uint32_t)copy->wanted.table_row,
                   .first_row = (uint32_t)copy->wanted.row);
        }
    }
    bvh->listed_meshes = desc->mesh_count;
    bvh->asks_for_receipt = copies_any && !receipt->awaited;
    if (bvh->asks_for_receipt) {
        gp_ask_for_receipt(call, receipt);
    }
}

void gp_bvh_remember_meshes(gpuprim_bvh *bvh) {
    const uint64_t build = bvh->base.built.serial;
    mesh_copy *copies = bvh->base.object.records.items;
    for (uint32_t i = 0; i < bvh->listed_meshes; i++) {
        copies[i].since = has_changed(&copies[i]) ? build : copies[i].since;
        copies[i].listed = copies[i].wanted;
    }
    bvh->base.object.records.count = bvh->listed_meshes;
    bvh->awaited_build = bvh->asks_for_receipt ? build : bvh->awaited_build;
}

void gp_bvh_forget_meshes(gpuprim_bvh *bvh) {
    mesh_copy *copies = bvh->base.object.records.items;
    for (uint32_t i = 0; i < bvh->base.object.records.count; i++) {
        copies[i].listed = (mesh_place){0};
    }
}
