/* The copies of meshes that a BVH of instances holds. Each has room for the largest build of its
 * mesh so far, so it stays in place while the meshes before it do not grow. */
#include "bvh/build.h"

#include <stdio.h>

typedef struct mesh_place {
    uint64_t build; /* the serial of the mesh's shape; 0 for none */
    uint64_t table_row;
    uint64_t row;
} mesh_place;

typedef struct mesh_copy {
    mesh_place held;
    mesh_place wanted; /* by the call under way */
    gp_view source;
} mesh_copy;

static gp_shape check_mesh(gp_call *call, const gpuprim_bvh_build_desc *desc, uint32_t i) {
    char field[32];
    (void)snprintf(field, sizeof field, "meshes[%u]", i);
    if (!gp_check_structure(call, field, desc->meshes[i])) {
        return (gp_shape){0};
    }
    if (desc->meshes[i] == desc->bvh) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s is the BVH that is being built", field);
    }
    gp_shape shape = gp_shape_to_reuse(call, field, &desc->meshes[i]->base);
    if (shape.traits != GP_BVH_TRIANGLES) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "%s is built over %s, not over triangles", field,
                gp_bvh_noun(shape.traits));
    }
    return shape;
}

uint64_t gp_bvh_place_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_shape *shape) {
    gp_list *copies = &desc->bvh->mesh_copies;
    shape->table_room = gp_max(shape->table_room, desc->mesh_count);
    uint64_t table_row = gp_bvh_mesh_table_row(shape);
    uint64_t row = gp_round_up(table_row + gp_ceil_div(shape->table_room, 4), GP_BVH_NODE_ROWS);
    for (uint32_t i = 0; i < desc->mesh_count && gp_ok(call); i++) {
        gp_shape mesh = check_mesh(call, desc, i);
        if (gp_ok(call) &&
            (i < copies->count || gp_list_add(gp_error_of(call), copies, sizeof(mesh_copy)))) {
            mesh_copy *copy = (mesh_copy *)copies->items + i;
            copy->wanted = (mesh_place){mesh.serial, table_row, row};
            copy->source = gp_packed_view(call, desc->meshes[i]->base.storage.buffer, 0,
                                          gp_bvh_end_row(&mesh, mesh.max), GP_BVH_ROW_SIZE);
            row += gp_bvh_end_row(&mesh, mesh.room);
        }
    }
    return row;
}

void gp_bvh_copy_meshes(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_view tree) {
    const mesh_copy *copies = desc->bvh->mesh_copies.items;
    for (uint32_t i = 0; i < desc->mesh_count; i++) {
        const mesh_copy *copy = &copies[i];
        if (memcmp(&copy->held, &copy->wanted, sizeof copy->held) != 0) {
            gp_run(call, &(gp_pass){
                             .name = "bvh.copy_mesh",
                             .shader = "bvh/copy_mesh.comp",
                             .count = gp_exactly(copy->source.items),
                             .buffers = {{"mesh", copy->source, GP_READ | GP_WIDE},
                                         {"tree", tree, GP_WRITE | GP_WIDE}},
                             .params = {{"MESH", i},
                                        {"MESH_TABLE_ROW", (uint32_t)copy->wanted.table_row},
                                        {"BASE", (uint32_t)copy->wanted.row}},
                         });
        }
    }
}

void gp_bvh_remember_meshes(gpuprim_bvh *bvh, uint32_t mesh_count) {
    mesh_copy *copies = bvh->mesh_copies.items;
    for (uint32_t i = 0; i < bvh->mesh_copies.count; i++) {
        copies[i].held = i < mesh_count ? copies[i].wanted : (mesh_place){0};
    }
}
