/* The exact k nearest: shaders/modules/neighbours/nearest.glsl has the search. */
#include "spatial/query.h"

#include <inttypes.h>
#include <stdlib.h>

/* As gpm_impl_LIST_LIMIT: more candidates than this are a heap. */
#define LIST_LIMIT 32

enum {
    CANDIDATE_SIZE = 8,
    FEWEST_THREADS = 16
};

/* Near values of k share a kernel. */
static uint32_t room_for(uint32_t k) {
    return (uint32_t)gp_round_up(k, k <= 16 ? 4 : k <= 32 ? 8 : 16);
}

/* The largest work group whose heaps fit shared memory. */
static uint32_t heap_threads(const gp_device *device, uint32_t room) {
    uint32_t threads = 32;
    while (threads > FEWEST_THREADS &&
           threads * room * CANDIDATE_SIZE > device->limits.shared_size) {
        threads /= 2;
    }
    return threads;
}

static bool takes_quads(gp_view view) {
    return !view.buffer || (view.stride == view.item_size && view.item_size % 16 == 0);
}

static gp_view as_words(gp_view view) {
    if (view.buffer) {
        view.items *= view.item_size / 4;
        view.item_size = view.stride = 4;
    }
    return view;
}

gpuprim_status gpuprim_query_knn(gpuprim_context *gp, const gpuprim_query_knn_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_query_knn", desc);
    if (!call) {
        return GPUPRIM_ERROR_MISSING;
    }
    gp_query query = gp_query_check(call, gp, GP_QUERY_ARGS(desc, desc->tree));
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

    uint32_t room = room_for(desc->k);
    bool heap = room > LIST_LIMIT;
    bool quads = takes_quads(indices) && takes_quads(distances);
    unsigned writes = quads ? GP_WRITE | GP_WIDE : GP_WRITE;
    gp_query_order(call, &query);
    gp_query_run(
        call, &query,
        &(gp_pass){
            .name = "query.knn",
            .shader = "spatial/query_knn.comp",
            .threads = heap ? heap_threads(gp_device_of(call), room) : 0,
            .buffers = {{"out_indices", quads ? as_words(indices) : indices, writes},
                        {"out_distances2", quads ? as_words(distances) : distances, writes}},
            .defines = {{"gpm_MAX_K", room}, {"SHARED_HEAP", heap}, {"QUADS", quads}},
            .params = {{"K", desc->k}, {"RADIUS", gp_float_bits(radius)}},
        });
    return gp_end(call);
}
