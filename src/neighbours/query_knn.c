/* The exact k nearest: shaders/modules/neighbours/nearest.glsl has the search. */
#include "neighbours/query.h"

#include <inttypes.h>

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

enum {
    MOST_K_ALONE = 32, /* up to here, an invocation for each query is about as fast as a squad */
    SQUAD_ROWS = 16,   /* the most neighbours that one lane of a squad holds */
    FEWER_SQUAD_ROWS = 12
};

static bool suits_squads(const gp_device *device, uint32_t k) {
    return device->tuned && k > MOST_K_ALONE && k <= SQUAD_ROWS * device->lanes;
}

/* Runs shaders/neighbours/query_knn_team.comp, with the smallest squads that can hold k. */
static void search_by_squads(gp_call *call, const gp_query *query, uint32_t k, float radius,
                             gp_view indices, gp_view distances) {
    uint32_t bits = 0;
    while ((k - 1) >> bits >= SQUAD_ROWS) {
        bits++;
    }
    const uint32_t lanes = gp_device_of(call)->lanes;
    GP_RUN_BATCH(
        call, &query->batch, neighbours_query_knn_team, .name = "query.knn", .threads = lanes,
        .tile = lanes >> bits, .query = query->part, .squad.SQUAD_BITS = bits,
        .squad_list.LIST_ROWS = (k - 1) >> bits < FEWER_SQUAD_ROWS ? FEWER_SQUAD_ROWS : SQUAD_ROWS,
        .out_indices = gp_as_items_of(indices, 4), .out_keys = gp_as_items_of(distances, 4),
        .index_stride = indices.stride / 4, .key_stride = distances.stride / 4, .wanted_k = k,
        .query_radius = radius);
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
    if (suits_squads(gp_device_of(call), desc->k)) {
        search_by_squads(call, &query, desc->k, radius, indices, distances);
        return;
    }
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const bool may_be_far = query.source.shape.traits == GP_DERIVED_BOUNDS;
    const gp_neighbours_knn_part knn = {
        .out_indices = gp_as_items_of(indices, 4),
        .out_keys = gp_as_items_of(distances, 4),
        .far_queries = may_be_far ? gp_scratch(call, batch->count.max, 4) : (gp_view){0},
        .MOST_K = room_for(desc->k),
        .LONGEST_LIST = tuning->nearest_a_round,
        .wanted_k = desc->k,
        .query_radius = radius,
        .index_stride = indices.stride / 4,
        .key_stride = distances.stride / 4,
        .far_count = gp_zeroed(call, 1)};
    GP_RUN_BATCH(
        call, batch, neighbours_query_knn, .name = "query.knn", .query = query.part, .knn = knn,
        .QUADS = desc->k % 4 == 0 && indices.stride % 16 == 0 && distances.stride % 16 == 0);
    if (may_be_far) {
        GP_RUN_BATCH(call, batch, neighbours_query_knn_far, .name = "query.knn_far",
                     .threads = tuning->group_threads, .max_groups = tuning->far_query_groups,
                     .query = query.part, .knn = knn);
    }
}

GP_OPERATION(gpuprim_query_knn, gpuprim_query_knn_desc, query_knn)
