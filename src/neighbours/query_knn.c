/* The exact k nearest: shaders/modules/neighbours/nearest.glsl has the search. */
#include "neighbours/query.h"

#include <inttypes.h>

enum {
    MOST_K_ALONE = 32, /* up to here, an invocation for each query is about as fast as a squad */
    SQUAD_ROWS = 16,   /* the most neighbours that one lane of a squad holds */
    FEWER_SQUAD_ROWS = 12,
    SQUAD_WORK_A_NEIGHBOUR = 96 /* a squad tests more points, and faster */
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

static gp_neighbours_knn_list_part list_for(const gp_call *call, uint32_t room) {
    return (gp_neighbours_knn_list_part){room, gp_device_of(call)->tuning.nearest_a_round};
}

static bool suits_squads(const gp_device *device, uint32_t k) {
    return device->tuned && k > MOST_K_ALONE && k <= SQUAD_ROWS * device->lanes;
}

/* The squads are the smallest that can hold k. */
static void search_by_squads(gp_call *call, const gp_query *query, gp_neighbours_knn_part knn,
                             gp_geometry_heavy_part heavy) {
    const uint32_t lanes = gp_device_of(call)->lanes;
    const uint32_t bits = gp_ceil_log2(gp_ceil_div(knn.wanted_k, SQUAD_ROWS));
    const uint32_t rows =
        knn.wanted_k <= (uint32_t)FEWER_SQUAD_ROWS << bits ? FEWER_SQUAD_ROWS : SQUAD_ROWS;
    heavy.expected_work = SQUAD_WORK_A_NEIGHBOUR * knn.wanted_k;
    GP_RUN_BATCH(call, &query->batch, neighbours_query_knn_squads, .name = "query.knn",
                 .threads = lanes, .tile = lanes >> bits, .query = query->part, .knn = knn,
                 .heavy = heavy, .squad.SQUAD_BITS = bits, .squad_list.LIST_ROWS = rows);
}

/* The work that an invocation may need for k neighbours, in all its rounds. */
static uint32_t work_alone(uint32_t k, gp_neighbours_knn_list_part list) {
    return GP_WORK_A_NEIGHBOUR * k * gp_ceil_div(k, list.LONGEST_LIST);
}

static void search_alone(gp_call *call, const gp_query *query, gp_neighbours_knn_part knn,
                         gp_geometry_heavy_part heavy) {
    const gp_neighbours_knn_list_part list = list_for(call, room_for(knn.wanted_k));
    heavy.expected_work = work_alone(knn.wanted_k, list);
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const bool in_tree = query->part.STRUCTURE == GP_POINT_TREE;
    GP_RUN_BATCH(call, &query->batch, neighbours_query_knn, .name = "query.knn",
                 .threads = in_tree ? tuning->query_threads : tuning->narrow_query_threads,
                 .query = query->part, .knn = knn, .knn_list = list, .heavy = heavy,
                 .QUADS = (knn.wanted_k | knn.index_stride | knn.key_stride) % 4 == 0);
}

/* The parts' lists are merged in shared memory, so a query gets one work group at most. Most
 * queries that are heavy in a grid are light in its tree. Every call compiles this kernel and few
 * need it, so it has few sizes of list. */
static void share_heavy(gp_call *call, const gp_query *query, gp_neighbours_knn_part knn,
                        gp_geometry_heavy_part heavy) {
    const gp_query shared = gp_query_of_heavy(
        call, query, heavy, (gp_grid_tree_args){.most_unsorted = GP_MOST_QUERIES_UNSORTED});
    const uint32_t k = knn.wanted_k;
    const gp_neighbours_knn_list_part list = list_for(call, k <= 8    ? 8
                                                            : k <= 16 ? 16
                                                                      : GPUPRIM_MAX_K);
    heavy.expected_work = work_alone(k, list);
    heavy.most_parts = gp_min(heavy.most_parts, gp_device_of(call)->tuning.group_threads);
    gp_neighbours_query_knn_heavy_pass pass =
        GP_PASS(neighbours_query_knn_heavy, .name = "query.knn_heavy", .batch = shared.batch.part,
                .query = shared.part, .knn = knn, .knn_list = list, .heavy = heavy);
    if (query->part.STRUCTURE != GP_POINT_TREE) {
        pass.heavy.most_shared_first = GP_MOST_QUERIES_UNSORTED;
    }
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
                                        .wanted_k = desc->k,
                                        .query_radius = radius,
                                        .index_stride = indices.stride / 4,
                                        .key_stride = distances.stride / 4};
    /* A query far from a grid leaves it even under a work budget, which it would waste there. */
    gp_batch unlimited = *batch;
    unlimited.part.work_budget = desc->grid ? GPUPRIM_DEFAULT_WORK_BUDGET : batch->part.work_budget;
    const gp_geometry_heavy_part heavy = gp_expect_heavy(call, &unlimited, query.source.shape.most);
    if (suits_squads(gp_device_of(call), desc->k)) {
        search_by_squads(call, &query, knn, heavy);
    } else {
        search_alone(call, &query, knn, heavy);
    }
    share_heavy(call, &query, knn, heavy);
}

GP_OPERATION(gpuprim_query_knn, gpuprim_query_knn_desc, query_knn)
