/* The kNN-grid search of Purcell et al., "Photon mapping on programmable graphics hardware" (2003):
 * shaders/modules/neighbours/walk.glsl has the search. */
#include "neighbours/query.h"

enum {
    VALUE_SIZE = 16
};

/* A walk reads a value for each point that it accepts, so a copy in slot order soon pays. */
static gp_view sort_values(gp_call *call, const gp_point_source *grid, gp_view values) {
    gp_view sorted = gp_scratch(call, gp_max(grid->shape.most, 1), VALUE_SIZE);
    if (grid->shape.most > 0) {
        gp_run(call, &(gp_pass){
                         .name = "query.values",
                         .shader = "neighbours/query_values.comp",
                         .count = gp_exactly(grid->shape.most),
                         .buffers = {{"gpm", grid->whole, GP_READ | GP_OWN_BLOCK},
                                     {"values", values, GP_READ | GP_WIDE},
                                     {"out_values", sorted, GP_WRITE | GP_WIDE}},
                     });
    }
    return sorted;
}

gpuprim_status gpuprim_query_knn_grid(gpuprim_context *gp,
                                      const gpuprim_query_knn_grid_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_knn_grid", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_check_structure(call, "grid", desc->grid);
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, NULL));
    float radius = gp_query_check_max_radius(call, desc->max_radius);
    if (desc->k == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "k is 0");
    }
    uint32_t max = query.count.max;
    if (max > 0 && !desc->out_radii2.buffer && !desc->out_counts.buffer && !desc->out_sums.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "out_radii2, out_counts and out_sums are all absent");
    }
    gp_view values = gp_check_view(call, "values", desc->values, VALUE_SIZE, query.source.shape.max,
                                   desc->out_sums.buffer ? GP_READ : GP_READ | GP_OPTIONAL);
    unsigned output = GP_WRITE | GP_OPTIONAL;
    gp_view radii = gp_check_view(call, "out_radii2", desc->out_radii2, 4, max, output);
    gp_view counts = gp_check_view(call, "out_counts", desc->out_counts, 4, max, output);
    gp_view sums = gp_check_view(call, "out_sums", desc->out_sums, VALUE_SIZE, max, output);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    gp_query_order(call, &query, gp_span(radii) + gp_span(counts) + gp_span(sums));
    gp_view sorted = sums.buffer ? sort_values(call, &query.source, values) : (gp_view){0};
    gp_query_run(call, &query,
                 &(gp_pass){
                     .name = "query.knn_grid",
                     .shader = "neighbours/query_knn_grid.comp",
                     .buffers = {{"sorted_values", sorted, GP_READ | GP_WIDE},
                                 {"out_radii2", radii, GP_WRITE},
                                 {"out_counts", counts, GP_WRITE},
                                 {"out_sums", sums, GP_WRITE | GP_WIDE}},
                     .params = {{"K", desc->k}, {"RADIUS", gp_float_bits(radius)}},
                 });
    return gp_end(call);
}
