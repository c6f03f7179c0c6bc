/* All points within a radius: count each query's, scan the counts, and walk again to write. */
#include "geometry/lists.h"
#include "neighbours/query.h"

gpuprim_status gpuprim_query_radius(gpuprim_context *gp, const gpuprim_query_radius_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_radius", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, desc->tree));
    gp_query_check_radius(call, desc->radius);
    if (desc->radii2.buffer && desc->radius != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "radius and radii2 are both set");
    }
    gp_view radii2 =
        gp_check_view(call, "radii2", desc->radii2, 4, query.count.max, GP_READ | GP_OPTIONAL);
    const gp_list_args outputs = {desc->capacity,       desc->out_offsets, desc->out_indices,
                                  desc->out_distances2, desc->out_count,   desc->out_total};
    gp_lists out = gp_check_lists(call, &outputs, query.count.max);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    gp_query_order(call, &query, gp_span(out.indices) + gp_span(out.distances));
    gp_view counts = gp_scratch(call, gp_max(query.count.max, 1), 4);
    gp_query_run(call, &query,
                 &(gp_pass){
                     .name = "query.radius_count",
                     .shader = "neighbours/query_radius.comp",
                     .buffers = {{"radii2", radii2, GP_READ}, {"out_counts", counts, GP_WRITE}},
                     .defines = {{"COUNTS", 1}},
                     .params = {{"RADIUS", gp_float_bits(desc->radius)}},
                 });
    gp_view starts = gp_place_lists(call, &out, counts, query.count, "query.radius_offsets");
    if (out.has_results) {
        gp_query_run(
            call, &query,
            &(gp_pass){
                .name = "query.radius_write",
                .shader = "neighbours/query_radius.comp",
                .buffers = {{"radii2", radii2, GP_READ},
                            {"starts", starts, GP_READ},
                            {"out_indices", out.indices, GP_WRITE},
                            {"out_distances2", out.distances, GP_WRITE}},
                .defines = {{"COUNTS", 0}},
                .params = {{"RADIUS", gp_float_bits(desc->radius)}, {"CAPACITY", out.capacity}},
            });
    }
    return gp_end(call);
}
