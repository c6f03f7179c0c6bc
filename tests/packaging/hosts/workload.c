#include "workload.h"

#include <stdio.h>

enum {
    COUNT = 1000,
    K = 2
};

typedef struct job {
    gpuprim_context *gp;
    const host_buffers *host;
    gpuprim_grid *grid;
} job;

static bool succeeded(const job *j, gpuprim_status status) {
    if (status != GPUPRIM_OK) {
        fprintf(stderr, "%s\n", gpuprim_error_message(j->gp));
    }
    return status == GPUPRIM_OK;
}

static uint32_t make_buffer(const job *j, const void *data, size_t size) {
    if (j->host) {
        return j->host->make(data, size);
    }
    uint32_t buffer = 0;
    const gpuprim_buffer_desc desc = {.size = size, .data = data};
    succeeded(j, gpuprim_buffer_create(j->gp, &desc, &buffer));
    return buffer;
}

static bool read_buffer(const job *j, uint32_t buffer, void *out_data, size_t size) {
    const gpuprim_download_desc desc = {.buffer = buffer, .size = size, .out_data = out_data};
    return j->host ? j->host->read(buffer, out_data, size)
                   : succeeded(j, gpuprim_buffer_download(j->gp, &desc));
}

static bool expect(const char *what, uint32_t item, uint32_t got, uint32_t expected) {
    if (got != expected) {
        fprintf(stderr, "%s %u is %u, not %u\n", what, item, got, expected);
    }
    return got == expected;
}

static bool sort_keys(const job *j, uint32_t round) {
    uint32_t keys[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        keys[i] = round + i * 377 % COUNT; /* coprime, so this is a permutation */
    }
    const gpuprim_sort_desc sort = {.keys.buffer = make_buffer(j, keys, sizeof keys),
                                    .key_type = GPUPRIM_U32,
                                    .count.max = COUNT};
    bool ok = succeeded(j, gpuprim_sort(j->gp, &sort)) &&
              read_buffer(j, sort.keys.buffer, keys, sizeof keys);
    for (uint32_t i = 0; ok && i < COUNT; i++) {
        ok = expect("key", i, keys[i], round + i);
    }
    return ok;
}

/* Points in close pairs on a lattice: each is nearest to itself, then to its partner. */
static bool find_neighbours(const job *j) {
    float points[COUNT][3];
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t column = i / 2 % 8, row = i / 16 % 8, layer = i / 128;
        points[i][0] = (float)column + 0.125f * (float)(i % 2);
        points[i][1] = (float)row;
        points[i][2] = (float)layer;
    }
    uint32_t nearest[COUNT][K] = {{0}};
    const gpuprim_grid_build_desc build = {.grid = j->grid,
                                           .points.buffer = make_buffer(j, points, sizeof points),
                                           .count.max = COUNT};
    const gpuprim_query_knn_desc query = {.grid = j->grid,
                                          .queries_are_points = true,
                                          .k = K,
                                          .out_indices.buffer =
                                              make_buffer(j, nearest, sizeof nearest)};
    bool ok = succeeded(j, gpuprim_grid_build(j->gp, &build)) &&
              succeeded(j, gpuprim_query_knn(j->gp, &query)) &&
              read_buffer(j, query.out_indices.buffer, nearest, sizeof nearest);
    for (uint32_t i = 0; ok && i < COUNT; i++) {
        ok = expect("the nearest to point", i, nearest[i][0], i) &&
             expect("the second nearest to point", i, nearest[i][1], i ^ 1);
    }
    return ok;
}

bool workload_run(gpuprim_get_proc_address get_proc_address, const host_buffers *host,
                  uint32_t rounds) {
    gpuprim_message message;
    const gpuprim_context_desc desc = {.get_proc_address = get_proc_address,
                                       .out_message = &message};
    job j = {.host = host};
    if (gpuprim_create(&desc, &j.gp) != GPUPRIM_OK) {
        fprintf(stderr, "%s\n", message.text);
        return false;
    }
    bool ok = succeeded(&j, gpuprim_grid_create(j.gp, &(gpuprim_grid_desc){0}, &j.grid));
    for (uint32_t round = 0; ok && round < rounds; round++) {
        ok = sort_keys(&j, round) && find_neighbours(&j);
    }
    uint32_t faults = 0;
    ok = ok && succeeded(&j, gpuprim_faults_read(j.gp, &faults)) &&
         expect("fault mask", 0, faults, 0);
    gpuprim_grid_destroy(j.gp, j.grid);
    gpuprim_destroy(j.gp);
    return ok;
}
