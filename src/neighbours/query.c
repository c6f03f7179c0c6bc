#include "neighbours/query.h"

#include "neighbours/point_tree.h"

_Static_assert(GP_DEFAULT_WORK_BUDGET == GPUPRIM_DEFAULT_WORK_BUDGET, "modules start with it");

enum {
    MOST_QUERIES_FOR_16_BITS = 1 << 21 /* a key need only tell groups of queries apart */
};

static gp_point_source check_source(gp_call *call, const gp_query_args *args) {
    if (args->grid && args->tree) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "grid and tree are both set");
    } else if (args->grid) {
        return gp_point_set_read(call, "grid", args->grid);
    } else if (args->tree) {
        return gp_point_set_read(call, "tree", args->tree);
    } else {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "there is no grid or tree to search");
    }
    return (gp_point_source){0};
}

gp_query gp_query_check(gp_call *call, const gp_query_args *args) {
    gp_query query = {.source = check_source(call, args)};
    const gp_point_source *source = &query.source;
    if (!source->set || !gp_ok(call)) {
        return query;
    }
    if (!args->queries_are_points) {
        query.batch =
            gp_check_batch(call, source->whole, "queries", args->queries,
                           source->set->dimensions * sizeof(float), args->count, args->work_budget);
    } else if (args->queries.buffer || args->count.max || args->count.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "queries_are_points takes no queries and no count");
    } else {
        query.batch = gp_batch_of_items(call, source->whole, &source->shape, GP_HEADER_COUNT,
                                        args->work_budget);
    }
    query.part = (gp_neighbours_query_part){.STRUCTURE = source->set->kind,
                                            .DIMENSIONS = query.batch.part.queries.item_size / 4,
                                            .GP_WRAPS = source->shape.traits == GP_PERIODIC,
                                            .skip_self = args->skip_self};
    if (query.part.GP_WRAPS) {
        query.batch.threads = gp_device_of(call)->tuning.narrow_query_threads;
    }
    return query;
}

/* If the queries are the structure's points, they are in order, and are only sorted by window. */
void gp_query_order(gp_call *call, gp_query *query) {
    gp_batch *batch = &query->batch;
    const bool are_points = batch->part.queries.buffer == 0;
    if (!gp_is_worth_ordering(call, batch) || (are_points && gp_window_bits(call, batch) == 0)) {
        return;
    }
    const uint32_t bits = are_points                                                        ? 8
                          : gp_is_within(call, &batch->count.max, MOST_QUERIES_FOR_16_BITS) ? 16
                                                                                            : 24;
    const gp_geometry_order_keys_part keys = gp_take_order_keys(call, batch, bits);
    GP_RUN_BATCH(call, batch, neighbours_query_order, .name = "query.order", .query = query->part,
                 .order_keys = keys);
    /* The sorted keys are not needed, but with them the sort has the variants of a grid's build. */
    gp_sort_batch(call, batch, keys, batch->count, gp_scratch(call, batch->count.max, 4));
}

gp_query gp_query_of_heavy(gp_call *call, const gp_query *query, gp_geometry_heavy_part heavy,
                           gp_grid_tree_args args) {
    gp_query shared = *query;
    if (!gp_may_be_heavy(heavy)) {
        return shared;
    }
    shared.batch.part.query_order = (gp_view){0};
    if (query->batch.part.queries.buffer == 0) {
        shared.batch.part.queries = gp_point_source_records(call, &query->source);
        shared.part.DIMENSIONS = GP_RECORD_SIZE / 4;
    }
    if (query->part.STRUCTURE != GP_POINT_TREE) {
        shared.part.STRUCTURE = GP_POINT_TREE;
        const gp_point_build tree = gp_tree_over_grid(call, &shared, heavy, args);
        shared.batch.part.structure = tree.whole;
        shared.batch.count = tree.count;
        shared.part.tile_leaves = gp_device_of(call)->tuning.point_tree_tile >> GP_LEAF_SHIFT;
    }
    return shared;
}
