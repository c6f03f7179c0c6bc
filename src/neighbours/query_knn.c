/* The exact k nearest: shaders/modules/neighbours/nearest.glsl has the search. */
#include "neighbours/query.h"

#include <inttypes.h>

enum {
    MOST_SHARED_UNTRIED = 512,
    WORK_A_NEIGHBOUR = 32 /* in each search; about twice what evenly spread points need */
};

/* Rounds k up, so that similar values share a variant. The steps are the sizes at which the
 * kernel's list or its number of rounds changes. */
static uint32_t room_for(uint32_t k) {
    static const uint32_t rooms[] = {4, 8, 12, 16, 24, 32, 48, GPUPRIM_MAX_K};
    const uint32_t *room = rooms;
    while (*room < k) {
        room++;
    }
    return *room;
}

/* The parts' lists are merged in shared memory, so a query gets one work group at most. Most
 * queries that are heavy in a grid are light in its tree. */
static void share_heavy(gp_call *call, const gp_query *query, gp_neighbours_knn_part knn,
                        gp_geometry_heavy_part heavy) {
    const gp_query shared = gp_query_of_heavy(call, query, heavy);
    knn.MOST_K = knn.MOST_K <= 8 ? 8 : knn.MOST_K <= 16 ? 16 : GPUPRIM_MAX_K; /* fewer variants */
    heavy.most_parts = gp_min(heavy.most_parts, gp_device_of(call)->tuning.group_threads);
    if (query->part.STRUCTURE != GP_POINT_TREE) {
        heavy.most_shared_first = MOST_SHARED_UNTRIED;
    }
    gp_neighbours_query_knn_heavy_pass pass =
        GP_PASS(neighbours_query_knn_heavy, .name = "query.knn_heavy", .batch = shared.batch.part,
                .query = shared.part, .knn = knn, .heavy = heavy);
    gp_share_heavy(call, &pass.pass, &pass.heavy);
}

static void query_knn(gp_call *call, const gpuprim_query_knn_desc *desc) {
    gp_query query = gp_query_check(call, GP_QUERY_ARGS(desc, desc->tree));
    float radius = gp_check_distance_limit(call, "max_radius", desc->max_radius);
    if (desc->k == 0 || desc->k > GPUPRIM_MAX_K) {
        gp_fail(call, desc->k ? GPUPRIM_ERROR_VALUE : GPUPRIM_ERROR_MISSING,
                "k is %" PRIu32 ", not 1 to %d", desc->k, GPUPRIM_MAX_K);
    }
    gp_batch *batch = &query.batch;
    size_t row = desc->k * sizeof(uint32_t);
    gp_view indices = gp_check_each(call, batch, "out_indices", desc->out_indices, row, GP_OUTPUT);
    gp_view distances =
        gp_check_each(call, batch, "out_distances2", desc->out_distances2, row, GP_OUTPUT);
    gp_require_an_output(call);
    if (!gp_ok(call)) {
        return;
    }

    gp_query_order(call, &query);
    const gp_neighbours_knn_part knn = {.out_indices = gp_as_items_of(indices, 4),
                                        .out_keys = gp_as_items_of(distances, 4),
                                        .MOST_K = room_for(desc->k),
                                        .LONGEST_LIST = gp_device_of(call)->tuning.nearest_a_round,
                                        .wanted_k = desc->k,
                                        .query_radius = radius,
                                        .index_stride = indices.stride / 4,
                                        .key_stride = distances.stride / 4};
    gp_geometry_heavy_part heavy = gp_expect_heavy(call, batch, query.source.shape.most);
    heavy.expected_work = WORK_A_NEIGHBOUR * desc->k * gp_ceil_div(knn.MOST_K, knn.LONGEST_LIST);
    GP_RUN_BATCH(call, batch, neighbours_query_knn, .name = "query.knn", .query = query.part,
                 .knn = knn, .heavy = heavy,
                 .QUADS =
                     desc->k % 4 == 0 && indices.stride % 16 == 0 && distances.stride % 16 == 0);
    share_heavy(call, &query, knn, heavy);
}

GP_OPERATION(gpuprim_query_knn, gpuprim_query_knn_desc, query_knn)
