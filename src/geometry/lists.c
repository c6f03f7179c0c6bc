#include "geometry/lists.h"

#include "array/array.h"

gp_lists gp_check_lists(gp_call *call, const gp_list_args *args, uint32_t queries) {
    gp_lists out = {.has_results = args->out_indices.buffer || args->out_distances2.buffer};
    if (out.has_results && args->capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0");
    }
    if (!out.has_results && !args->out_offsets.buffer && !args->out_count.buffer &&
        !args->out_total.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "every output is absent");
    }
    unsigned flags = GP_WRITE | GP_OPTIONAL;
    out.capacity = out.has_results ? args->capacity : UINT32_MAX;
    out.offsets = gp_check_view(call, "out_offsets", args->out_offsets, 4, queries + 1, flags);
    out.indices = gp_check_view(call, "out_indices", args->out_indices, 4, args->capacity, flags);
    out.distances =
        gp_check_view(call, "out_distances2", args->out_distances2, 4, args->capacity, flags);
    out.count = gp_check_view(call, "out_count", args->out_count, 4, 1, flags | GP_OUT_COUNT);
    out.total = gp_check_view(call, "out_total", args->out_total, 4, 1, flags);
    return out;
}

gp_view gp_place_lists(gp_call *call, const gp_lists *lists, gp_view counts, gp_count queries,
                       const char *pass_name) {
    gp_view starts = gp_scratch(call, (uint64_t)queries.max + 1, 4);
    gp_view total = gp_scratch(call, 1, 4);
    gp_scan(call, &(gp_scan_args){
                      .op = {.type = GPUPRIM_U32, .op = GPUPRIM_SUM, .saturate = true},
                      .values = counts,
                      .count = queries,
                      .out_values = starts,
                      .out_total = total,
                  });
    gp_run(call,
           &(gp_pass){
               .name = pass_name,
               .shader = "geometry/list_offsets.comp",
               .count = queries,
               .buffers = {{"starts", starts, GP_READ_WRITE},
                           {"total", total, GP_READ},
                           {"out_offsets", lists->offsets, GP_WRITE},
                           {"out_count", lists->count, GP_WRITE},
                           {"out_total", lists->total, GP_WRITE}},
               .params = {{"CAPACITY", lists->capacity}, {"WRITES_RESULTS", lists->has_results}},
           });
    return starts;
}
