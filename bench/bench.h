/* What a family of benchmark cases is written against.
 *
 *     if (bench_wants(b, "scan/24")) {
 *         ... make the input ...
 *         double ms = bench_time(b, &(bench_job){.run = run_scan, .user = &desc});
 *         bench_report(b, "scan/24", ms, result_matches_reference);
 *     }
 */
#ifndef GPUPRIM_BENCH_BENCH_H
#define GPUPRIM_BENCH_BENCH_H

#include "common/report.h"
#include "gpuprim/core.h"

enum {
    CHECKED_QUERIES = 1000 /* the sample that verifies a geometric query */
};

typedef struct bench {
    gpuprim_context *gp;
    gpuprim_context *portable; /* for cases whose name starts with "portable/" */

    /* The rest is the runner's. */
    report report;
    uint32_t queries[2];
    void *arrays[64];
    uint32_t array_count;
    uint32_t buffers[64];
    uint32_t buffer_count;
    char note[64];
} bench;

/* Whether the command line's filters select the case. */
bool bench_wants(bench *b, const char *name);

/* The context that the case's name asks for. */
gpuprim_context *bench_context(bench *b, const char *name);

/* For a call that overwrites its input. Each call of a batch gets a copy of `user`. */
typedef struct bench_in_place {
    size_t user_size;
    size_t items;
    void (*take_buffers)(bench *b, void *copy); /* new ones, for what the call overwrites */
    gpuprim_status (*restore)(gpuprim_context *gp, void *user); /* not timed */
} bench_in_place;

typedef struct bench_job {
    gpuprim_context *gp; /* default: the tuned one */
    gpuprim_status (*run)(gpuprim_context *gp, void *user);
    void *user;
    bool wall_time; /* for calls that block; otherwise GL timestamps */

    const bench_in_place *in_place; /* optional */
} bench_job;

/* Warms the clock, then gives the median time of a call in milliseconds. The output of `user`
 * itself is left for checking. With --passes it prints the time of each pass too. */
double bench_time(bench *b, const bench_job *job);

/* Prints the row and frees the case's buffers and memory. A fault makes the row unverified. */
void bench_report(bench *b, const char *name, double ms, bool verified);

/* In place of bench_report, for a case that the device cannot run. */
void bench_skip(bench *b, const char *name, const char *why);

/* Whether a storage block holds that many bytes. If not, it skips the case. */
bool bench_fits(bench *b, const char *name, size_t size);

_Noreturn void bench_fail(const char *message);

/* These end the program on failure. What they return lasts until bench_report. */
void bench_check(gpuprim_context *gp, gpuprim_status status);
void *bench_array(bench *b, size_t items, size_t item_size);
uint32_t bench_buffer(bench *b, const void *data, size_t size); /* null data: zeros */
void *bench_download(bench *b, uint32_t buffer, size_t size);

/* The path of a file under GPUPRIM_DATA, or null after saying that the case is skipped. */
const char *bench_data_path(bench *b, const char *name, const char *file);

#endif
