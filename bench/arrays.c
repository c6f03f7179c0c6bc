/* The cases of common/array_cases.c, through libgpuprim. */
#include "common/array_cases.h"
#include "families.h"
#include "gpuprim/dispatch.h"
#include "shaders.h"

#include <string.h>

/* An array on the GPU, and a copy to restore it from. */
typedef struct array {
    gpuprim_view view;
    size_t item_size;
    size_t used; /* bytes up to the end of the real items, in whole quads */
    uint32_t original;
} array;

typedef struct job {
    const array_case *c;
    array_data input;
    const gpuprim_kernel *copy;
    array first;
    array second;
    array out;
    gpuprim_view total;
    gpuprim_count count;
} job;

static size_t span(const array *a, uint32_t items) {
    return (a->view.offset + items * a->view.stride + 15) / 16 * 16;
}

static array upload(bench *b, const array_case *c, const uint32_t *items, size_t item_size,
                    gpuprim_view layout) {
    array a = {.view = layout, .item_size = item_size};
    a.view.stride = layout.stride != 0 ? layout.stride : item_size;
    a.used = span(&a, c->count);
    size_t size = span(&a, array_capacity(c));
    char *bytes = items ? bench_array(b, size, 1) : NULL;
    for (size_t i = 0; items && i < c->count; i++) {
        memcpy(bytes + a.view.offset + i * a.view.stride, items + i * item_size / 4, item_size);
    }
    a.view.buffer = bench_buffer(b, bytes, size);
    a.original = items && c->in_place ? bench_buffer(b, bytes, a.used) : 0;
    return a;
}

static uint32_t *download(bench *b, const array_case *c, const array *a) {
    char *bytes = bench_download(b, a->view.buffer, a->used);
    for (size_t i = 0; i < c->count && a->used != c->count * a->item_size; i++) {
        memmove(bytes + i * a->item_size, bytes + a->view.offset + i * a->view.stride,
                a->item_size);
    }
    return (uint32_t *)bytes;
}

static gpuprim_status copy(gpuprim_context *gp, const job *j, uint32_t from, const array *to) {
    gpuprim_pass pass = {.kernel = j->copy,
                         .bindings = {{.view.buffer = from}, {.view.buffer = to->view.buffer}},
                         .count.max = (uint32_t)(to->used / 16)};
    return gpuprim_dispatch(gp, &(gpuprim_dispatch_desc){.passes = &pass, .pass_count = 1});
}

static gpuprim_status restore(gpuprim_context *gp, void *user) {
    const job *j = user;
    gpuprim_status status = copy(gp, j, j->first.original, &j->first);
    return status == GPUPRIM_OK && j->c->pairs ? copy(gp, j, j->second.original, &j->second)
                                               : status;
}

static gpuprim_status run(gpuprim_context *gp, void *user) {
    const job *j = user;
    const array_case *c = j->c;
    gpuprim_view first = j->first.view;
    gpuprim_view second = j->second.view;
    gpuprim_view out = j->out.view;
    switch (c->operation) {
    case ARRAY_COPY:
        return copy(gp, j, first.buffer, &j->out);
    case ARRAY_REDUCE:
        return gpuprim_reduce(gp, &(gpuprim_reduce_desc){.values = first,
                                                         .type = GPUPRIM_U32,
                                                         .count = j->count,
                                                         .out_total = j->total});
    case ARRAY_SCAN:
        return gpuprim_scan(
            gp, &(gpuprim_scan_desc){
                    .values = first, .type = GPUPRIM_U32, .count = j->count, .out_values = out});
    case ARRAY_FLOAT_SCAN:
        return gpuprim_scan(gp, &(gpuprim_scan_desc){.values = first,
                                                     .type = GPUPRIM_F32,
                                                     .count = j->count,
                                                     .inclusive = true,
                                                     .out_values = out});
    case ARRAY_COMPACT:
        return gpuprim_compact(gp, &(gpuprim_compact_desc){.flags = second,
                                                           .records = first,
                                                           .record_size = 4,
                                                           .count = j->count,
                                                           .out_records = out,
                                                           .out_count = j->total});
    case ARRAY_EXPAND:
        return gpuprim_expand(gp, &(gpuprim_expand_desc){.counts = first,
                                                         .count = j->count,
                                                         .capacity = c->count,
                                                         .out_sources = out,
                                                         .out_count = j->total});
    case ARRAY_GATHER:
        return gpuprim_gather(gp, &(gpuprim_gather_desc){.records = first,
                                                         .record_size = 4,
                                                         .record_count = j->count,
                                                         .indices = second,
                                                         .count = j->count,
                                                         .out_records = out});
    case ARRAY_SEARCH:
        return gpuprim_search(gp, &(gpuprim_search_desc){.keys = first,
                                                         .key_type = GPUPRIM_U32,
                                                         .key_count = j->count,
                                                         .queries = second,
                                                         .count = j->count,
                                                         .out_indices = out});
    default:
        return gpuprim_sort(gp,
                            &(gpuprim_sort_desc){.keys = first,
                                                 .key_type = c->order.type,
                                                 .descending = c->order.descending,
                                                 .values = c->pairs ? second : (gpuprim_view){0},
                                                 .count = j->count,
                                                 .algorithm = c->algorithm});
    }
}

static void take_buffers(bench *b, void *user) {
    job *j = user;
    const uint32_t capacity = array_capacity(j->c);
    j->first.view.buffer = bench_buffer(b, NULL, span(&j->first, capacity));
    j->out = j->first;
    if (j->c->pairs) {
        j->second.view.buffer = bench_buffer(b, NULL, span(&j->second, capacity));
    }
}

static bool is_right(bench *b, const void *user) {
    const job *j = user;
    const array_case *c = j->c;
    const bool only_total = c->operation == ARRAY_REDUCE;
    const bool has_total =
        only_total || c->operation == ARRAY_COMPACT || c->operation == ARRAY_EXPAND;
    const array_data result = {only_total ? NULL : download(b, c, &j->out),
                               c->pairs ? download(b, c, &j->second) : NULL};
    const uint32_t total = has_total ? *(uint32_t *)bench_download(b, j->total.buffer, 4) : 0;
    return array_verify(c, j->input, result, total);
}

/* Chooses how to vary the input. Flags are not scaled, and a search's keys are not reordered. */
static bench_input varied_input(const job *j) {
    const array_case *c = j->c;
    if (c->operation == ARRAY_COMPACT) {
        return (bench_input){j->second.view.buffer, .stride = 4};
    }
    return (bench_input){c->in_place ? j->first.original : j->first.view.buffer,
                         .stride = c->operation == ARRAY_SEARCH ? 0 : j->first.view.stride,
                         .type = c->operation == ARRAY_FLOAT_SCAN ? GPUPRIM_F32 : c->order.type};
}

static void run_case(bench *b, const array_case *c) {
    gpuprim_context *gp = bench_context(b, c->name);
    size_t key_size = reference_key_size(c->order.type);
    if (!bench_fits(b, c->name, c->offset + (c->stride ? c->stride : key_size) * c->count)) {
        return;
    }
    array_data input = array_input(c);
    if (!input.first) {
        return;
    }
    gpuprim_kernel *kernel = NULL;
    bench_check(
        gp,
        gpuprim_kernel_create(
            gp, &(gpuprim_kernel_desc){.source = bench_shaders[BENCH_COPY].text, .name = "copy"},
            &kernel));
    job j = {.c = c, .input = input, .copy = kernel, .count.max = c->count};
    j.first = upload(b, c, input.first, key_size, (gpuprim_view){0, c->offset, c->stride});
    j.second = upload(b, c, input.second, 4, (gpuprim_view){0});
    j.out = c->in_place ? j.first : upload(b, c, NULL, 4, (gpuprim_view){0});
    j.total.buffer = bench_buffer(b, NULL, 4);
    if (c->max != 0) {
        j.count = (gpuprim_count){.max = c->max, .buffer = bench_buffer(b, &c->count, 4)};
    }
    const bench_in_place in_place = {sizeof j, array_capacity(c), take_buffers, restore};
    bench_measure(b, c->name,
                  &(bench_job){.run = run,
                               .user = &j,
                               .in_place = c->in_place ? &in_place : NULL,
                               .input = varied_input(&j),
                               .judge = {is_right, &j}});
    array_data_free(input);
    gpuprim_kernel_destroy(gp, kernel);
}

void bench_arrays(bench *b) {
    array_case c;
    for (size_t i = 0; array_case_at(i, &c); i++) {
        if (bench_wants(b, c.name)) {
            run_case(b, &c);
        }
    }
}
