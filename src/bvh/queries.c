/* Closest points, sides and overlaps: an invocation for each query, in the order of a curve. */
#include "bvh/bvh.h"
#include "geometry/curve.h"
#include "geometry/lists.h"
#include "geometry/window.h"

#include <math.h>

enum {
    POINT_SIZE = 3 * sizeof(float),
    BOX_SIZE = 6 * sizeof(float)
};

typedef struct bvh_query {
    gp_bvh_source source;
    gp_view queries;
    gp_count count;
    uint32_t work_budget;
    gp_curve_order order;
} bvh_query;

static bvh_query check_points(gp_call *call, const gpuprim_bvh *bvh, gpuprim_view queries,
                              gpuprim_count count) {
    bvh_query query = {.source = gp_bvh_read(call, bvh, GP_BVH_TRIANGLES)};
    query.count = gp_check_count(call, "count", count);
    query.queries = gp_check_view(call, "queries", queries, POINT_SIZE, query.count.max, GP_READ);
    return query;
}

/* Runs a kernel that includes bvh/query.glsl, adding what that file needs to the pass. */
static void run_query(gp_call *call, const bvh_query *query, gp_pass *pass) {
    if (query->count.max == 0) {
        return;
    }
    pass->count = query->count;
    pass->threads = gp_device_of(call)->tuning.query_threads;
    gp_add_buffer(pass, "gpm", query->source.whole, GP_READ | GP_OWN_BLOCK);
    gp_add_buffer(pass, "queries", query->queries, GP_READ);
    gp_add_buffer(pass, "query_order", query->order.indices, GP_READ);
    gp_add_define(pass, "gpm_impl_TAG", gp_structure_tag(GPUPRIM_MODULE_BVH));
    gp_add_param(pass, "ORDERED", query->order.used);
    gp_add_param(pass, "WORK_BUDGET", query->work_budget ? query->work_budget : UINT32_MAX);
    gp_run(call, pass);
}

static void find_sides(gp_call *call, const bvh_query *query, gp_view sides, bool as_signs,
                       bool parity) {
    run_query(call, query,
              &(gp_pass){.name = "bvh.inside",
                         .shader = "bvh/inside.comp",
                         .buffers = {{"sides", sides, GP_READ_WRITE}},
                         .params = {{"SIGNS", as_signs}, {"PARITY", parity}}});
}

gpuprim_status gpuprim_query_closest(gpuprim_context *gp, const gpuprim_query_closest_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_closest", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    bvh_query query = check_points(call, desc->bvh, desc->queries, desc->count);
    query.work_budget = desc->work_budget;
    if (!(desc->max_distance >= 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "max_distance is %g, not 0 or more",
                (double)desc->max_distance);
    }
    const uint32_t max = query.count.max;
    const unsigned flags = GP_WRITE | GP_OPTIONAL;
    gp_view hits = gp_check_view(call, "out_hits", desc->out_hits, sizeof(gpuprim_hit), max, flags);
    gp_view points = gp_check_view(call, "out_points", desc->out_points, POINT_SIZE, max, flags);
    gp_view distances =
        gp_check_view(call, "out_signed_distances", desc->out_signed_distances, 4, max, flags);
    if (!hits.buffer && !points.buffer && !distances.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "every output is absent");
    }
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    query.order = gp_curve_order_queries(call, query.queries, query.count,
                                         gp_span(hits) + gp_span(points) + gp_span(distances));
    float max_distance = desc->max_distance == 0 ? INFINITY : desc->max_distance;
    run_query(call, &query,
              &(gp_pass){.name = "bvh.closest",
                         .shader = "bvh/closest.comp",
                         .buffers = {{"out_hits", hits, GP_WRITE | GP_WIDE},
                                     {"out_points", points, GP_WRITE},
                                     {"out_distances", distances, GP_WRITE}},
                         .params = {{"MAX_DISTANCE", gp_float_bits(max_distance)}}});
    if (distances.buffer) {
        find_sides(call, &query, distances, true, desc->parity);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_query_inside(gpuprim_context *gp, const gpuprim_query_inside_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_inside", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    bvh_query query = check_points(call, desc->bvh, desc->queries, desc->count);
    gp_view flags = gp_check_view(call, "out_flags", desc->out_flags, 4, query.count.max, GP_WRITE);
    if (gp_ok(call)) {
        query.order = gp_curve_order_queries(call, query.queries, query.count, gp_span(flags));
        find_sides(call, &query, flags, false, desc->parity);
    }
    return gp_end(call);
}

/* The items as queries. The curve takes each as a point: its first corner. */
static void ask_with_items(gp_call *call, bvh_query *query) {
    const gp_shape *shape = &query->source.shape;
    query->count = gp_count_in_buffer(call, shape, query->source.whole.buffer,
                                      GP_BVH_HEADER_COUNT * sizeof(uint32_t));
    query->queries = (gp_view){.buffer = query->source.whole.buffer,
                               .items = shape->max,
                               .offset = (uint64_t)GP_BVH_HEADER_ROWS * GP_BVH_ROW_SIZE,
                               .stride = GP_BVH_ITEM_ROWS(shape->traits) * GP_BVH_ROW_SIZE,
                               .item_size = POINT_SIZE};
}

static bvh_query check_boxes(gp_call *call, const gpuprim_query_overlap_desc *desc) {
    const uint32_t any_kind = GP_BVH_TRIANGLES | GP_BVH_BOXES | GP_BVH_INSTANCES;
    bvh_query query = {.source = gp_bvh_read(call, desc->bvh, any_kind),
                       .work_budget = desc->work_budget};
    if (!desc->queries_are_items) {
        query.count = gp_check_count(call, "count", desc->count);
        query.queries =
            gp_check_view(call, "boxes", desc->boxes, BOX_SIZE, query.count.max, GP_READ);
    } else if (desc->boxes.buffer || desc->count.max || desc->count.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "queries_are_items takes no boxes and no count");
    } else if (gp_ok(call)) {
        ask_with_items(call, &query);
    }
    return query;
}

gpuprim_status gpuprim_query_overlap(gpuprim_context *gp, const gpuprim_query_overlap_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_overlap", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    bvh_query query = check_boxes(call, desc);
    const gp_list_args outputs = {.capacity = desc->capacity,
                                  .out_offsets = desc->out_offsets,
                                  .out_indices = desc->out_indices,
                                  .out_count = desc->out_count,
                                  .out_total = desc->out_total};
    gp_lists out = gp_check_lists(call, &outputs, query.count.max);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    if (desc->queries_are_items) {
        query.count.max = query.source.shape.most;
    }
    query.order = gp_curve_order_queries(call, query.queries, query.count, gp_span(out.indices));
    gp_view counts = gp_scratch(call, gp_max(query.count.max, 1), 4);
    run_query(call, &query,
              &(gp_pass){.name = "bvh.overlap_count",
                         .shader = "bvh/overlap.comp",
                         .buffers = {{"out_counts", counts, GP_WRITE},
                                     {"out_indices", (gp_view){0}, GP_WRITE}},
                         .params = {{"OF_ITEMS", desc->queries_are_items}}});
    gp_view starts = gp_place_lists(call, &out, counts, query.count, "bvh.overlap_offsets");
    if (out.has_results) {
        run_query(
            call, &query,
            &(gp_pass){
                .name = "bvh.overlap_write",
                .shader = "bvh/overlap.comp",
                .buffers = {{"starts", starts, GP_READ}, {"out_indices", out.indices, GP_WRITE}},
                .params = {{"OF_ITEMS", desc->queries_are_items}, {"CAPACITY", out.capacity}}});
    }
    return gp_end(call);
}
