/* The exact k nearest: shaders/modules/neighbours/nearest.glsl has the search. */
#include "neighbours/query.h"

#include <inttypes.h>

/* Near values of k share a kernel: these are the sizes at which its list or its rounds change. */
static uint32_t room_for(uint32_t k) {
    static const uint32_t rooms[] = {4, 8, 12, 16, 24, 32, 48, GPUPRIM_MAX_K};
    const uint32_t *room = rooms;
    while (*room < k) {
        room++;
    }
    return *room;
}

/* All the words that the rows span, so that neither k nor the stride makes a new kernel. */
static gp_view as_words(gp_view rows) {
    if (rows.items > 0) {
        rows.items = (rows.items - 1) * (rows.stride / 4) + rows.item_size / 4;
        rows.item_size = rows.stride = 4;
    }
    return rows;
}

/* The search, for the structure's traits among these. */
static void search(gp_call *call, gp_query query, uint32_t traits, gp_pass pass, bool quads) {
    query.source.shape.traits &= traits;
    if (query.source.shape.traits == 0) {
        return;
    }
    const bool may_be_far = traits == GP_DERIVED_BOUNDS;
    gp_view far_items = may_be_far ? gp_scratch(call, query.count.max, 4) : (gp_view){0};
    gp_add_buffer(&pass, "far_items", far_items, GP_READ_WRITE);
    gp_pass far_pass = pass;
    gp_add_define(&pass, "QUADS", quads);
    gp_query_run(call, &query, &pass);
    if (may_be_far) {
        far_pass.name = "query.knn_far";
        far_pass.shader = "neighbours/query_knn_far.comp";
        far_pass.threads = 256; /* this decides among ties, so it is the same on every GPU */
        far_pass.max_groups = gp_device_of(call)->tuning.far_query_groups;
        gp_query_run(call, &query, &far_pass);
    }
}

gpuprim_status gpuprim_query_knn(gpuprim_context *gp, const gpuprim_query_knn_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_query_knn", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, desc->tree));
    float radius = gp_query_check_max_radius(call, desc->max_radius);
    if (desc->k == 0 || desc->k > GPUPRIM_MAX_K) {
        gp_fail(call, desc->k ? GPUPRIM_ERROR_VALUE : GPUPRIM_ERROR_MISSING,
                "k is %" PRIu32 ", not 1 to %d", desc->k, GPUPRIM_MAX_K);
    }
    uint32_t max = query.count.max;
    if (max > 0 && !desc->out_indices.buffer && !desc->out_distances2.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "out_indices and out_distances2 are both absent");
    }
    size_t row = desc->k * sizeof(uint32_t);
    unsigned output = GP_WRITE | GP_OPTIONAL;
    gp_view indices = gp_check_view(call, "out_indices", desc->out_indices, row, max, output);
    gp_view distances =
        gp_check_view(call, "out_distances2", desc->out_distances2, row, max, output);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    bool quads = desc->k % 4 == 0 && indices.stride % 16 == 0 && distances.stride % 16 == 0;
    unsigned writes = quads ? GP_WRITE | GP_WIDE : GP_WRITE;
    gp_query_order(call, &query, gp_span(indices) + gp_span(distances));
    const gp_pass pass = {
        .name = "query.knn",
        .shader = "neighbours/query_knn.comp",
        .buffers = {{"out_indices", as_words(indices), writes},
                    {"out_keys", as_words(distances), writes}},
        .defines = {{"gpm_MAX_K", room_for(desc->k)},
                    {"gpm_impl_LONGEST", gp_device_of(call)->tuning.nearest_a_round}},
        .params = {{"K", desc->k},
                   {"RADIUS", gp_float_bits(radius)},
                   {"INDEX_STRIDE", indices.stride / 4},
                   {"KEY_STRIDE", distances.stride / 4},
                   {"LISTED_AT", gp_zeroed(call, 1)}},
    };
    search(call, query, GP_DERIVED_BOUNDS, pass, quads);
    search(call, query, GP_PLAIN | GP_PERIODIC, pass, quads);
    return gp_end(call);
}
