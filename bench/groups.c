/* The cases of common/group_cases.c, through libgpuprim. */
#include "common/group_cases.h"
#include "families.h"

typedef struct job {
    const group_case *c;
    const group_input *input;
    gpuprim_view values, indices;
    gpuprim_segments segments;
    gpuprim_view first, second, total;
} job;

static gpuprim_status copy(gpuprim_context *gp, const job *j, gpuprim_view from, gpuprim_view to) {
    return gpuprim_copy(
        gp, &(gpuprim_copy_desc){
                .records = from, .record_size = 4, .count.max = j->c->count, .out_records = to});
}

/* A sort works in place, on `first` and `second`. */
static gpuprim_status restore(gpuprim_context *gp, void *user) {
    const job *j = user;
    gpuprim_status status = copy(gp, j, j->values, j->first);
    return status == GPUPRIM_OK && j->second.buffer ? copy(gp, j, j->indices, j->second) : status;
}

static void take_buffers(bench *b, void *user) {
    job *j = user;
    const size_t size = (size_t)j->c->count * 4;
    j->first.buffer = bench_buffer(b, NULL, size);
    j->second.buffer = j->second.buffer ? bench_buffer(b, NULL, size) : 0;
}

static gpuprim_status run(gpuprim_context *gp, void *user) {
    const job *j = user;
    const group_case *c = j->c;
    gpuprim_count count = {.max = c->count};
    switch (c->operation) {
    case GROUP_SUM:
    case GROUP_ARGMIN:
        return gpuprim_reduce(
            gp, &(gpuprim_reduce_desc){.values = j->values,
                                       .type = c->type,
                                       .components = c->components,
                                       .count = count,
                                       .op = c->operation == GROUP_SUM ? GPUPRIM_SUM : GPUPRIM_MIN,
                                       .out_total = j->first,
                                       .segments = j->segments,
                                       .out_indices = j->second});
    case GROUP_SCAN:
        return gpuprim_scan(gp, &(gpuprim_scan_desc){.values = j->values,
                                                     .type = c->type,
                                                     .count = count,
                                                     .inclusive = true,
                                                     .out_values = j->first,
                                                     .segments = j->segments});
    case GROUP_RUNS:
        return gpuprim_runs(gp, &(gpuprim_runs_desc){.keys = j->values,
                                                     .key_type = c->type,
                                                     .count = count,
                                                     .out_keys = j->first,
                                                     .out_offsets = j->second,
                                                     .out_count = j->total});
    case GROUP_HISTOGRAM:
        return gpuprim_histogram(gp,
                                 &(gpuprim_histogram_desc){.values = j->values,
                                                           .type = c->type,
                                                           .count = count,
                                                           .bin_count = c->slots,
                                                           .high = c->type == GPUPRIM_F32 ? 1 : 0,
                                                           .out_counts = j->first});
    case GROUP_SELECT:
        return gpuprim_select(gp, &(gpuprim_select_desc){.keys = j->values,
                                                         .key_type = c->type,
                                                         .count = count,
                                                         .k = c->slots,
                                                         .out_keys = j->first,
                                                         .out_indices = j->second});
    case GROUP_SCATTER:
        return gpuprim_scatter(gp, &(gpuprim_scatter_desc){.records = j->values,
                                                           .record_size = 4,
                                                           .indices = j->indices,
                                                           .count = count,
                                                           .out_records = j->first});
    default:
        return gpuprim_sort(gp, &(gpuprim_sort_desc){.keys = j->first,
                                                     .key_type = c->type,
                                                     .values = j->second,
                                                     .count = count,
                                                     .segments = j->segments});
    }
}

static bool is_right(bench *b, const void *user) {
    const job *j = user;
    const size_t size = j->input->result_words * 4;
    group_result result = {.first = bench_download(b, j->first.buffer, size)};
    if (j->second.buffer) {
        result.second = bench_download(b, j->second.buffer, size);
    }
    if (j->c->operation == GROUP_RUNS) {
        result.count = *(uint32_t *)bench_download(b, j->total.buffer, 4);
    }
    return group_verify(j->c, j->input, result);
}

static void run_case(bench *b, const group_case *c) {
    if (!bench_fits(b, c->name, ((size_t)c->count * c->components + 1) * 4)) {
        return;
    }
    group_input input = group_input_make(c);
    size_t result_size = input.result_words * 4;
    job j = {.c = c,
             .input = &input,
             .values.buffer = bench_buffer(b, input.values, input.value_words * 4),
             .indices.buffer =
                 input.indices ? bench_buffer(b, input.indices, (size_t)c->count * 4) : 0,
             .first.buffer = bench_buffer(b, NULL, result_size),
             .second.buffer = group_has_second(c) ? bench_buffer(b, NULL, result_size) : 0,
             .total.buffer = bench_buffer(b, NULL, 4)};
    if (c->division.most != 0 && c->operation != GROUP_RUNS) {
        size_t size = ((size_t)input.segment_count + 1) * 4;
        j.segments = (gpuprim_segments){.offsets.buffer = bench_buffer(b, input.offsets, size),
                                        .count.max = input.segment_count};
    }
    bool sorts = c->operation == GROUP_SORT_PAIRS || c->operation == GROUP_SORT_KEYS;
    const bench_in_place in_place = {sizeof j, c->count, take_buffers, restore};
    bench_measure(
        b, c->name,
        &(bench_job){.run = run,
                     .user = &j,
                     .in_place = sorts ? &in_place : NULL,
                     .input = {j.values.buffer, .stride = 4 * c->components, .type = c->type},
                     .judge = {is_right, &j}});
    group_input_free(input);
}

void bench_groups(bench *b) {
    group_case c;
    for (size_t i = 0; group_case_at(i, &c); i++) {
        if (bench_wants(b, c.name)) {
            run_case(b, &c);
        }
    }
}
