/* The interface for writing benchmark cases. A case looks like this:
 *
 *     if (bench_wants(b, "scan/24")) {
 *         ... make the input ...
 *         bench_measure(b, "scan/24", &(bench_job){.run = run_scan, .user = &desc,
 *                                                  .input = {values, 4, GPUPRIM_U32},
 *                                                  .judge = {are_sums, &expected}});
 *     } */
#ifndef GPUPRIM_BENCH_BENCH_H
#define GPUPRIM_BENCH_BENCH_H

#include "common/report.h"
#include "gpuprim/array.h"

enum {
    CHECKED_QUERIES = 1000 /* how many results of a geometric query are checked */
};

typedef struct bench_owned_buffer {
    uint32_t name;
    size_t size;
    bool is_output;
} bench_owned_buffer;

typedef struct bench {
    gpuprim_context *gp;
    gpuprim_context *portable; /* for cases whose name starts with "portable/" */

    /* The remaining fields are private to the runner. */
    report report;
    uint32_t queries[2];
    void *arrays[64];
    uint32_t array_count;
    bench_owned_buffer buffers[64];
    uint32_t buffer_count;
    uint32_t downloads; /* how many downloads the running judge has made */
    uint32_t blanked;   /* if not 0, the judge's download with this number gives zeros */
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
    void (*take_buffers)(bench *b, void *copy); /* gives `copy` its own buffers to overwrite */
    gpuprim_status (*restore)(gpuprim_context *gp, void *user); /* not timed */
} bench_in_place;

/* Tells the runner how to derive a second input from one of a case's buffers. That input must be
 * valid too, and have a different answer. */
typedef struct bench_input {
    uint32_t buffer;
    size_t stride;     /* item size; if not 0, the first third of the items move to the end */
    gpuprim_type type; /* if not 0, floats are doubled, or other words halved */
    gpuprim_status (*rebuild)(gpuprim_context *gp, void *user); /* optional: rebuilds from it */
    void *user;
} bench_input;

/* A judge checks a case's outputs, and runs several times. It must fetch each output with a single
 * bench_download or bench_download_rows, so that the runner can replace each in turn with zeros. */
typedef struct bench_judge {
    bool (*is_right)(bench *b, const void *user);
    const void *user;
} bench_judge;

typedef struct bench_job {
    gpuprim_status (*run)(gpuprim_context *gp, void *user);
    void *user;
    bool wall_time; /* for calls that block; otherwise GL timestamps */

    const bench_in_place *in_place; /* optional */
    bench_input input;
    bench_judge judge;
} bench_job;

/* Times the job, judges the output that it leaves for `user`, and reports.
 *
 * Timed calls repeat one input, so what an earlier call left could pass for the answer. The judged
 * call therefore follows one with another input, whose answer the judge must reject. */
void bench_measure(bench *b, const char *name, const bench_job *job);

/* For a case that times one call itself. Prints the row and frees the case's buffers and memory.
 * The row is verified if there is no fault, and the judge accepts the outputs but rejects zeros in
 * place of any one of them. */
void bench_report(bench *b, const char *name, double ms, bench_judge judge);

/* Call this instead of bench_report for a case that the device cannot run. */
void bench_skip(bench *b, const char *name, const char *why);

/* Whether a storage block holds that many bytes. If not, it skips the case. */
bool bench_fits(bench *b, const char *name, size_t size);

_Noreturn void bench_fail(const char *message);

/* These end the program on failure. What they return lasts until the case is reported or, within
 * a judge, until that returns. */
void bench_check(gpuprim_context *gp, gpuprim_status status);
void *bench_array(bench *b, size_t items, size_t item_size);
uint32_t bench_buffer(bench *b, const void *data, size_t size); /* null data: an output */
void *bench_download(bench *b, uint32_t buffer, size_t size);

/* Downloads `count` rows that start `pitch` bytes apart, and returns them packed. */
void *bench_download_rows(bench *b, uint32_t buffer, size_t row_size, size_t pitch, size_t count);

/* The path of a file under GPUPRIM_DATA, or null after saying that the case is skipped. */
const char *bench_data_path(bench *b, const char *name, const char *file);

#endif
