/* How long a first frame waits for the compiler. */
#include "array_reference.h"
#include "families.h"
#include "gpuprim/gpuprim.h"
#include "sweep.h"

#include <glad/gl.h>

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    POINTS = 1 << 20,
    K = 16
};

static const char name[] = "cold_start/frame";

/* Culls points and sorts the rest by depth, then finds the neighbours of all. */
typedef struct frame {
    cloud points;
    uint32_t prepared; /* kernels */
    uint32_t *flags;
    float *depths;
    gpuprim_compact_desc cull;
    gpuprim_sort_desc sort;
    gpuprim_grid_build_desc build;
    gpuprim_query_knn_desc query;
} frame;

void bench_before_gl(bench *b) {
    if (bench_wants(b, name)) {
        setenv("__GL_SHADER_DISK_CACHE", "0", 1);
        setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    }
}

static frame make_frame(bench *b) {
    frame f = {.points = {bench_array(b, POINTS, sizeof(point)), POINTS, 3},
               .flags = bench_array(b, POINTS, sizeof *f.flags),
               .depths = bench_array(b, POINTS, sizeof *f.depths)};
    rng r = {.state = 1};
    cloud_uniform(f.points, &r);
    for (uint32_t i = 0; i < POINTS; i++) {
        f.flags[i] = f.points.points[i].at[0] < 0.5f;
        f.depths[i] = f.points.points[i].at[2];
    }
    const size_t words = POINTS * sizeof(uint32_t);
    f.cull = (gpuprim_compact_desc){.flags.buffer = bench_buffer(b, f.flags, words),
                                    .records.buffer = bench_buffer(b, f.depths, words),
                                    .record_size = sizeof *f.depths,
                                    .count.max = POINTS,
                                    .out_indices.buffer = bench_buffer(b, NULL, words),
                                    .out_records.buffer = bench_buffer(b, NULL, words),
                                    .out_count.buffer = bench_buffer(b, NULL, 4)};
    f.sort = (gpuprim_sort_desc){.keys = f.cull.out_records,
                                 .key_type = GPUPRIM_F32,
                                 .values = f.cull.out_indices,
                                 .count = {.max = POINTS, .buffer = f.cull.out_count.buffer}};
    f.build = (gpuprim_grid_build_desc){
        .points = {.buffer = bench_buffer(b, f.points.points, 3 * words), .stride = sizeof(point)},
        .count.max = POINTS};
    bench_check(b->gp, gpuprim_grid_create(b->gp, &(gpuprim_grid_desc){0}, &f.build.grid));
    f.query = (gpuprim_query_knn_desc){.grid = f.build.grid,
                                       .queries_are_points = true,
                                       .k = K,
                                       .out_indices.buffer = bench_buffer(b, NULL, K * words)};
    return f;
}

static void run_frame(gpuprim_context *gp, const frame *f) {
    bench_check(gp, gpuprim_compact(gp, &f->cull));
    bench_check(gp, gpuprim_sort(gp, &f->sort));
    bench_check(gp, gpuprim_grid_build(gp, &f->build));
    bench_check(gp, gpuprim_query_knn(gp, &f->query));
}

/* Prepares in the background, as a loading screen would. The row's note says how long that screen
 * stood still. */
static double time_prepare(bench *b, const frame *f) {
    glFinish();
    const double start = wall_ms();
    bench_check(b->gp, gpuprim_set_background_prepare_mode(b->gp, true));
    run_frame(b->gp, f);
    bench_check(b->gp, gpuprim_set_background_prepare_mode(b->gp, false));
    const double calls_ms = wall_ms() - start;
    double longest_poll_ms = 0;
    for (uint32_t kernels_left = 1; kernels_left > 0;) {
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        const double before = wall_ms();
        bench_check(b->gp, gpuprim_prepare_poll(b->gp, &kernels_left));
        longest_poll_ms = fmax(longest_poll_ms, wall_ms() - before);
    }
    glFinish();
    (void)snprintf(b->note, sizeof b->note, "calls %.0f ms, longest poll %.0f ms", calls_ms,
                   longest_poll_ms);
    return wall_ms() - start;
}

static bool is_sorted(bench *b, const frame *f) {
    uint32_t *kept = bench_array(b, POINTS, sizeof *kept);
    uint32_t *keys = bench_array(b, POINTS, sizeof *keys);
    uint32_t *order = bench_array(b, POINTS, sizeof *order);
    const uint32_t count = reference_compact(f->flags, POINTS, kept);
    reference_gather(f->depths, sizeof *f->depths, POINTS, kept, count, keys);
    reference_sort((reference_order){.type = GPUPRIM_F32}, keys, count, order);

    const uint32_t *out_keys = bench_download(b, f->sort.keys.buffer, count * sizeof *keys);
    const uint32_t *out_values = bench_download(b, f->sort.values.buffer, count * sizeof *kept);
    bool right = *(const uint32_t *)bench_download(b, f->sort.count.buffer, 4) == count;
    for (uint32_t i = 0; i < count; i++) {
        right &= out_keys[i] == keys[order[i]] && out_values[i] == kept[order[i]];
    }
    return right;
}

static bool are_nearest(bench *b, const frame *f) {
    const sweep reference = sweep_make(f->points, bench_array(b, POINTS, sizeof(sweep_entry)));
    const uint32_t *rows =
        bench_download(b, f->query.out_indices.buffer, sizeof *rows * POINTS * K);
    bool right = true;
    for (size_t i = 0; i < POINTS && right; i += POINTS / CHECKED_QUERIES) {
        const sweep_query query = {f->points.points[i], INFINITY, GPUPRIM_NONE};
        right = sweep_is_nearest(&reference, query, K, rows + i * K, NULL);
    }
    return right;
}

static uint32_t program_count(gpuprim_context *gp) {
    gpuprim_info info;
    bench_check(gp, gpuprim_get_info(gp, &info));
    return info.program_count;
}

static bool is_right(bench *b, const void *user) {
    const frame *f = user;
    return program_count(b->gp) == f->prepared && is_sorted(b, f) && are_nearest(b, f);
}

void bench_cold_start(bench *b) {
    if (!bench_wants(b, name)) {
        return;
    }
    frame f = make_frame(b);
    const double ms = time_prepare(b, &f);
    f.prepared = program_count(b->gp);
    run_frame(b->gp, &f);
    bench_report(b, name, ms, (bench_judge){is_right, &f});
    gpuprim_grid_destroy(b->gp, f.build.grid);
}
