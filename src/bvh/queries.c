/* Closest-point, inside and overlap queries, sorted along a Morton curve. */
#include "bvh/bvh.h"
#include "geometry/curve.h"
#include "geometry/lists.h"
#include "shaders/bvh/overlap.h"

enum {
    POINT_SIZE = 3 * sizeof(float),
    BOX_SIZE = 6 * sizeof(float),
    NOTES_A_QUERY = 16, /* see shaders/bvh/overlap.comp */
    MOST_NOTES = 1 << 24
};

static void query_closest(gp_call *call, const gpuprim_query_closest_desc *desc) {
    const gp_bvh_source bvh = gp_bvh_read(call, desc->bvh, GP_BVH_TRIANGLES | GP_BVH_INSTANCES);
    gp_batch batch = gp_check_batch(call, bvh.whole, "queries", desc->queries, POINT_SIZE,
                                    desc->count, desc->work_budget);
    const float limit = gp_check_distance_limit(call, "max_distance", desc->max_distance);
    gp_view hits =
        gp_check_each(call, &batch, "out_hits", desc->out_hits, sizeof(gpuprim_hit), GP_OUTPUT);
    gp_view points =
        gp_check_each(call, &batch, "out_points", desc->out_points, POINT_SIZE, GP_OUTPUT);
    gp_view distances = gp_check_each(call, &batch, "out_signed_distances",
                                      desc->out_signed_distances, 4, GP_OUTPUT);
    gp_view instances =
        gp_check_each(call, &batch, "out_instances", desc->out_instances, 4, GP_OUTPUT);
    gp_require_an_output(call);

    gp_curve_order_batch(call, &batch);
    const uint32_t triangles = bvh.shape.traits == GP_BVH_INSTANCES
                                   ? bvh.whole.items / GP_BVH_ITEM_ROWS(GP_BVH_TRIANGLES)
                                   : bvh.shape.most;
    /* A kernel has too few blocks for all four outputs. A hit starts with its distance. */
    const bool copies_distances =
        hits.buffer && points.buffer && distances.buffer && instances.buffer;
    gp_bvh_closest_pass pass =
        GP_PASS(bvh_closest, .name = "bvh.closest", .batch = batch.part, .out_hits = hits,
                .out_points = points, .out_distances = copies_distances ? (gp_view){0} : distances,
                .out_instances = instances, .distance_limit = limit, .seen_bits = desc->mask,
                .KIND = bvh.shape.traits, .heavy = gp_expect_heavy(call, &batch, triangles));
    gp_run_batch(call, &batch, &pass.pass);
    pass.name = "bvh.closest_heavy";
    gp_share_heavy(call, &pass.pass, &pass.heavy);
    if (copies_distances) {
        hits.item_size = distances.item_size;
        gp_copy(call, hits, distances, batch.count);
    }
    if (distances.buffer) {
        GP_RUN_BATCH(call, &batch, bvh_inside, .name = "bvh.inside", .sides = distances,
                     .as_signs = true, .one_ray = desc->parity, .seen_bits = desc->mask,
                     .KIND = bvh.shape.traits);
    }
}

GP_OPERATION(gpuprim_query_closest, gpuprim_query_closest_desc, query_closest)

static void query_inside(gp_call *call, const gpuprim_query_inside_desc *desc) {
    const gp_bvh_source bvh = gp_bvh_read(call, desc->bvh, GP_BVH_TRIANGLES | GP_BVH_INSTANCES);
    gp_batch batch =
        gp_check_batch(call, bvh.whole, "queries", desc->queries, POINT_SIZE, desc->count, 0);
    gp_view flags = gp_check_each(call, &batch, "out_flags", desc->out_flags, 4, GP_WRITE);
    gp_curve_order_batch(call, &batch);
    GP_RUN_BATCH(call, &batch, bvh_inside, .name = "bvh.inside", .sides = flags,
                 .one_ray = desc->parity, .seen_bits = desc->mask, .KIND = bvh.shape.traits);
}

GP_OPERATION(gpuprim_query_inside, gpuprim_query_inside_desc, query_inside)

static gp_batch check_boxes(gp_call *call, const gpuprim_query_overlap_desc *desc,
                            gp_bvh_source bvh) {
    if (!desc->queries_are_items) {
        return gp_check_batch(call, bvh.whole, "boxes", desc->boxes, BOX_SIZE, desc->count,
                              desc->work_budget);
    }
    if (desc->boxes.buffer || desc->count.max || desc->count.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "queries_are_items takes no boxes and no count");
    }
    gp_batch batch =
        gp_batch_of_items(call, bvh.whole, &bvh.shape, GP_BVH_HEADER_COUNT, desc->work_budget);
    /* For sorting along the curve, each item counts as a point: its first corner. */
    batch.part.queries =
        (gp_view){.buffer = bvh.whole.buffer,
                  .items = bvh.shape.max,
                  .offset = ((uint64_t)GP_BVH_HEADER_ROWS + bvh.shape.item_shift) * GP_BVH_ROW_SIZE,
                  .stride = GP_BVH_ITEM_ROWS(bvh.shape.traits) * GP_BVH_ROW_SIZE,
                  .item_size = POINT_SIZE};
    batch.span = (uint64_t)batch.max * batch.part.queries.stride;
    return batch;
}

static void query_overlap(gp_call *call, const gpuprim_query_overlap_desc *desc) {
    const gp_bvh_source bvh =
        gp_bvh_read(call, desc->bvh, GP_BVH_TRIANGLES | GP_BVH_BOXES | GP_BVH_INSTANCES);
    gp_batch batch = check_boxes(call, desc, bvh);
    const float margin = gp_check_distance(call, "margin", desc->margin);
    gp_lists lists = gp_check_lists(call, &batch,
                                    &(gp_list_args){desc->capacity,
                                                    desc->out_offsets,
                                                    desc->out_indices,
                                                    desc->out_count,
                                                    desc->out_total,
                                                    NULL,
                                                    {"bvh.overlap_count", "bvh.overlap_offsets",
                                                     "bvh.overlap_write", "bvh.overlap_heavy"}});
    gp_curve_order_batch(call, &batch);
    const uint32_t logs = gp_ceil_div(gp_max(batch.count.max, 1), GP_BVH_PARTY);
    const uint32_t room =
        gp_min(MOST_NOTES, gp_saturate(gp_device_of(call)->limits.block_size / 4));
    const uint32_t notes = gp_min(gp_saturate((uint64_t)logs * GP_BVH_PARTY * NOTES_A_QUERY), room);
    gp_bvh_overlap_pass light =
        GP_PASS(bvh_overlap, .of_items = desc->queries_are_items, .widest_gap = margin,
                .KIND = bvh.shape.traits, .batch = batch.part, .log_size = notes / logs / 4 * 4,
                .notes = gp_scratch(call, notes, 4));
    light.heavy = gp_expect_heavy(call, &batch, bvh.shape.most);
    gp_bvh_overlap_pass shared = light;
    gp_begin_lists(call, &batch, &lists, GP_LIST_PASS(light));
    gp_finish_lists(call, &batch, &lists, GP_LIST_PASS(light), GP_LIST_PASS(shared));
}

GP_OPERATION(gpuprim_query_overlap, gpuprim_query_overlap_desc, query_overlap)
