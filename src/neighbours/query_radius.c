/* All points within a radius: count each query's, scan the counts, and walk again to write. */
#include "array/array.h"
#include "neighbours/query.h"

typedef struct radius_outputs {
    uint32_t capacity; /* the largest uint if the call only counts */
    bool has_results;
    gp_view offsets;
    gp_view indices;
    gp_view distances;
    gp_view count;
    gp_view total;
} radius_outputs;

static radius_outputs check_outputs(gp_call *call, const gpuprim_query_radius_desc *desc,
                                    uint32_t queries) {
    radius_outputs out = {.has_results = desc->out_indices.buffer || desc->out_distances2.buffer};
    if (out.has_results && desc->capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0");
    }
    if (!out.has_results && !desc->out_offsets.buffer && !desc->out_count.buffer &&
        !desc->out_total.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "every output is absent");
    }
    unsigned flags = GP_WRITE | GP_OPTIONAL;
    out.capacity = out.has_results ? desc->capacity : UINT32_MAX;
    out.offsets = gp_check_view(call, "out_offsets", desc->out_offsets, 4, queries + 1, flags);
    out.indices = gp_check_view(call, "out_indices", desc->out_indices, 4, desc->capacity, flags);
    out.distances =
        gp_check_view(call, "out_distances2", desc->out_distances2, 4, desc->capacity, flags);
    out.count = gp_check_view(call, "out_count", desc->out_count, 4, 1, flags | GP_OUT_COUNT);
    out.total = gp_check_view(call, "out_total", desc->out_total, 4, 1, flags);
    return out;
}

/* Each query's first result, unclamped, and the total after the last. */
static gp_view find_starts(gp_call *call, const gp_query *query, float radius,
                           const radius_outputs *out) {
    uint32_t max = query->count.max;
    gp_view starts = gp_scratch(call, (uint64_t)max + 1, 4);
    gp_view total = gp_scratch(call, 1, 4);
    gp_view counts = gp_scratch(call, gp_max(max, 1), 4);
    gp_query_run(call, query,
                 &(gp_pass){
                     .name = "query.radius_count",
                     .shader = "neighbours/query_radius.comp",
                     .buffers = {{"out_counts", counts, GP_WRITE}},
                     .params = {{"RADIUS", gp_float_bits(radius)}},
                 });
    gp_scan(call, &(gp_scan_args){
                      .op = {.type = GPUPRIM_U32, .op = GPUPRIM_SUM, .saturate = true},
                      .values = counts,
                      .count = query->count,
                      .out_values = starts,
                      .out_total = total,
                  });
    gp_run(call, &(gp_pass){
                     .name = "query.radius_offsets",
                     .shader = "neighbours/query_offsets.comp",
                     .count = query->count,
                     .buffers = {{"starts", starts, GP_READ_WRITE},
                                 {"total", total, GP_READ},
                                 {"out_offsets", out->offsets, GP_WRITE},
                                 {"out_count", out->count, GP_WRITE},
                                 {"out_total", out->total, GP_WRITE}},
                     .params = {{"CAPACITY", out->capacity}, {"WRITES_RESULTS", out->has_results}},
                 });
    return starts;
}

gpuprim_status gpuprim_query_radius(gpuprim_context *gp, const gpuprim_query_radius_desc *desc) {
    gp_call *call = GP_BEGIN(gp, "gpuprim_query_radius", &desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, desc->tree));
    if (!(desc->radius >= 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "radius is %g, not 0 or more", (double)desc->radius);
    }
    radius_outputs out = check_outputs(call, desc, query.count.max);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    gp_query_order(call, &query, gp_span(out.indices) + gp_span(out.distances));
    gp_view starts = find_starts(call, &query, desc->radius, &out);
    if (out.has_results) {
        gp_query_run(
            call, &query,
            &(gp_pass){
                .name = "query.radius_write",
                .shader = "neighbours/query_radius.comp",
                .buffers = {{"out_counts", (gp_view){0}, GP_WRITE},
                            {"starts", starts, GP_READ},
                            {"out_indices", out.indices, GP_WRITE},
                            {"out_distances2", out.distances, GP_WRITE}},
                .params = {{"RADIUS", gp_float_bits(desc->radius)}, {"CAPACITY", out.capacity}},
            });
    }
    return gp_end(call);
}
