#include "neighbours/query.h"

#include "array/array.h"

#include <math.h>

_Static_assert(GP_DEFAULT_WORK_BUDGET == GPUPRIM_DEFAULT_WORK_BUDGET, "modules start with it");

/* The sort orders bundles of queries, not single ones: up to this many, 16 bits tell them apart. */
#define MOST_QUERIES_FOR_16_BITS (UINT32_C(1) << 21)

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
    gp_query query = {
        .source = check_source(call, args),
        .skip_self = args->skip_self,
        .work_budget = args->work_budget ? args->work_budget : GPUPRIM_DEFAULT_WORK_BUDGET,
    };
    if (!query.source.set || !gp_ok(call)) {
        return query;
    }
    if (!args->queries_are_points) {
        size_t size = query.source.set->dimensions * sizeof(float);
        query.count = gp_check_count(call, "count", args->count);
        query.positions =
            gp_check_view(call, "queries", args->queries, size, query.count.max, GP_READ);
    } else if (args->queries.buffer || args->count.max || args->count.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "queries_are_points takes no queries and no count");
    } else {
        query.count = gp_count_in_buffer(call, &query.source.shape, query.source.whole.buffer,
                                         GP_HEADER_COUNT * sizeof(uint32_t));
    }
    return query;
}

void gp_query_check_radius(gp_call *call, float radius) {
    if (!(radius >= 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "radius is %g, not 0 or more", (double)radius);
    }
}

float gp_query_check_max_radius(gp_call *call, float max_radius) {
    if (!(max_radius >= 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "max_radius is %g, not 0 or more", (double)max_radius);
    }
    return max_radius == 0 ? INFINITY : max_radius;
}

/* The points are in the structure's order already, and a stable sort by window keeps it. */
static uint32_t key_bits(const gp_query *query) {
    if (!query->positions.buffer) {
        return 8;
    }
    return query->count.max <= MOST_QUERIES_FOR_16_BITS ? 16 : 24;
}

void gp_query_order(gp_call *call, gp_query *query, uint64_t output_size) {
    uint32_t most = query->source.shape.most;
    if (!query->positions.buffer && most > query->count.max) {
        output_size = (output_size / gp_max(query->count.max, 1) + 1) * most;
        query->count.max = most;
    }
    uint32_t max = query->count.max;
    gp_windows windows = gp_choose_windows(call, max, output_size + gp_span(query->positions));
    bool worth_it = max >= gp_device_of(call)->tuning.ordered_queries_from &&
                    (query->positions.buffer || windows.bits > 0);
    query->order = gp_scratch(call, worth_it ? max : 1, 4);
    if (!worth_it) {
        return;
    }
    uint64_t mark = gp_scratch_mark(call);
    uint32_t bits = key_bits(query);
    gp_view keys = gp_scratch(call, max, 4);
    gp_query_run(call, query,
                 &(gp_pass){
                     .name = "query.order",
                     .shader = "neighbours/query_order.comp",
                     .buffers = {{"out_keys", keys, GP_WRITE}},
                     .params = {{"PLACE_BITS", bits - windows.bits}, {"WINDOW", windows.items}},
                 });
    gp_sort_short_keys(call, keys, bits, query->count, gp_scratch(call, max, 4), query->order);
    gp_scratch_rewind(call, mark);
    query->ordered = true;
}

void gp_query_run(gp_call *call, const gp_query *query, gp_pass *pass) {
    if (query->count.max == 0) {
        return;
    }
    pass->count = query->count;
    gp_add_buffer(pass, "gpm", query->source.whole, GP_READ | GP_OWN_BLOCK);
    gp_add_buffer(pass, "queries", query->positions, GP_READ);
    gp_add_buffer(pass, "query_order", query->order, GP_READ);
    gp_add_define(pass, "STRUCTURE", query->source.set->kind);
    gp_add_define(pass, "DIMENSIONS", query->positions.item_size / 4);
    gp_add_param(pass, "ORDERED", query->ordered);
    gp_add_param(pass, "SKIP_SELF", query->skip_self);
    gp_add_param(pass, "WORK_BUDGET", query->work_budget);
    const uint32_t traits = query->source.shape.traits;
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint32_t threads = pass->threads;
    if (traits & ~(uint32_t)GP_PERIODIC) {
        pass->threads = threads ? threads : tuning->query_threads;
        gp_run(call, pass);
    }
    if (traits & GP_PERIODIC) {
        pass->threads = threads ? threads : tuning->periodic_query_threads;
        gp_add_define(pass, "gpm_impl_MAY_WRAP", 1);
        gp_run(call, pass);
    }
}
