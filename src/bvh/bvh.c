#include "bvh/bvh.h"

gpuprim_status gpuprim_bvh_create(gpuprim_context *gp, const gpuprim_bvh_desc *desc,
                                  gpuprim_bvh **out_bvh) {
    if (out_bvh) {
        *out_bvh = NULL;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_bvh_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (GP_REQUIRE(call, out_bvh)) {
        *out_bvh = gp_structure_create(call, sizeof **out_bvh, GPUPRIM_MODULE_BVH,
                                       desc->name ? desc->name : "BVH");
    }
    return gp_end(call);
}

void gpuprim_bvh_destroy(gpuprim_context *gp, gpuprim_bvh *bvh) {
    gp_object_destroy(gp, "gpuprim_bvh_destroy", bvh);
}

/* A node starts on a multiple of its size, so that it lies in one cache line. */
uint64_t gp_bvh_node_row(const gp_shape *shape) {
    uint64_t item_rows = (uint64_t)shape->room * GP_BVH_ITEM_ROWS(shape->traits);
    uint64_t segment_rows = shape->segment_room != 0 ? 2 * (shape->segment_room + UINT64_C(1)) : 0;
    return gp_round_up(GP_BVH_HEADER_ROWS + item_rows + shape->item_shift + segment_rows,
                       GP_BVH_NODE_ROWS);
}

uint64_t gp_bvh_end_row(const gp_shape *shape, uint32_t nodes) {
    return gp_bvh_node_row(shape) + (uint64_t)nodes * GP_BVH_NODE_ROWS;
}

const char *gp_bvh_noun(uint32_t kind) {
    return kind & GP_BVH_TRIANGLES ? "triangles" : kind & GP_BVH_BOXES ? "boxes" : "instances";
}

gp_bvh_source gp_bvh_read(gp_call *call, const gpuprim_bvh *bvh, uint32_t kinds) {
    gp_bvh_source source = {0};
    if (!gp_check_structure(call, "bvh", bvh)) {
        return source;
    }
    source.shape = gp_shape_to_query(call, "bvh", &bvh->base, kinds);
    if (!(source.shape.traits & kinds)) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "bvh is built over %s, but this needs triangles%s",
                gp_bvh_noun(source.shape.traits), kinds & GP_BVH_INSTANCES ? " or instances" : "");
    }
    source.whole = gp_structure_claim(call, "bvh", &bvh->base, GP_READ);
    return source;
}

gpuprim_status gpuprim_bvh_get_info(gpuprim_context *gp, const gpuprim_bvh *bvh,
                                    gpuprim_bvh_info *out_info) {
    gp_call *call = gp_begin(gp, "gpuprim_bvh_get_info");
    if (!call) {
        return gp_refusal(gp);
    }
    if (!gp_check_structure(call, "bvh", bvh)) {
        return gp_end(call);
    }
    gp_shape shape = gp_shape_to_describe(call, "bvh", &bvh->base);
    uint32_t buffer = bvh->base.object.storage.buffer;
    gpuprim_bvh_info info = {
        .buffer = buffer,
        .size = (size_t)bvh->base.object.storage.size,
        .bounds = {buffer, GP_BVH_HEADER_BOUNDS * sizeof(float), 0},
    };
    if (shape.max > 0) {
        info.count = (gpuprim_count){shape.max, buffer, GP_BVH_HEADER_COUNT * sizeof(uint32_t)};
    }
    if (GP_REQUIRE(call, out_info) && gp_ok(call)) {
        *out_info = info;
    }
    return gp_end(call);
}
