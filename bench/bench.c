/* The runner: times a case, reports it, and frees what it took. */
#include "bench.h"

#include <glad/gl.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct timing {
    const bench *b;
    bench_job job;
    void *users[REPORT_MAX_BATCH]; /* by call of a batch */
    uint32_t max_calls;
    double least_cpu_ms; /* that the call itself took */
} timing;

void bench_fail(const char *message) {
    (void)fprintf(stderr, "gpuprim-bench: %s\n", message);
    exit(2);
}

void bench_check(gpuprim_context *gp, gpuprim_status status) {
    if (status != GPUPRIM_OK) {
        bench_fail(gpuprim_error_message(gp));
    }
}

bool bench_wants(bench *b, const char *name) {
    return report_wants(&b->report, name);
}

gpuprim_context *bench_context(bench *b, const char *name) {
    return strncmp(name, "portable/", strlen("portable/")) == 0 ? b->portable : b->gp;
}

const char *bench_data_path(bench *b, const char *name, const char *file) {
    (void)b;
    return report_data_path(name, file);
}

void *bench_array(bench *b, size_t items, size_t item_size) {
    if (b->array_count == sizeof b->arrays / sizeof *b->arrays) {
        bench_fail("a case takes too many arrays");
    }
    return b->arrays[b->array_count++] = allocate_or_exit(items, item_size);
}

uint32_t bench_buffer(bench *b, const void *data, size_t size) {
    if (b->buffer_count == sizeof b->buffers / sizeof *b->buffers) {
        bench_fail("a case takes too many buffers");
    }
    uint32_t *buffer = &b->buffers[b->buffer_count++];
    bench_check(b->gp, gpuprim_buffer_create(
                           b->gp, &(gpuprim_buffer_desc){.size = size, .data = data}, buffer));
    return *buffer;
}

void *bench_download(bench *b, uint32_t buffer, size_t size) {
    void *data = bench_array(b, size, 1);
    bench_check(b->gp, gpuprim_buffer_download(b->gp, &(gpuprim_download_desc){.buffer = buffer,
                                                                               .size = size,
                                                                               .out_data = data}));
    return data;
}

static void make_users(bench *b, timing *t) {
    const bench_in_place *in_place = t->job.in_place;
    t->max_calls = in_place ? report_copies(&b->report, in_place->items) : b->report.batch;
    for (uint32_t i = 0; i < t->max_calls; i++) {
        t->users[i] = t->job.user;
        if (in_place && i > 0) {
            t->users[i] =
                memcpy(bench_array(b, 1, in_place->user_size), t->job.user, in_place->user_size);
            in_place->take_buffers(b, t->users[i]);
        }
    }
}

static void restore(const timing *t, uint32_t calls) {
    for (uint32_t i = 0; t->job.in_place && i < calls; i++) {
        bench_check(t->job.gp, t->job.in_place->restore(t->job.gp, t->users[i]));
    }
}

static void run(const timing *t, uint32_t call) {
    bench_check(t->job.gp, t->job.run(t->job.gp, t->users[call]));
}

static double time_calls(void *user, uint32_t calls) {
    timing *t = user;
    const bench_job *job = &t->job;
    restore(t, calls);
    if (job->wall_time) {
        glFinish();
    }
    glQueryCounter(t->b->queries[0], GL_TIMESTAMP);
    double start = wall_ms();
    for (uint32_t i = 0; i < calls; i++) {
        run(t, i);
    }
    double cpu_ms = wall_ms() - start;
    glQueryCounter(t->b->queries[1], GL_TIMESTAMP);
    t->least_cpu_ms = fmin(t->least_cpu_ms, cpu_ms / calls);
    GLuint64 stamps[2];
    glGetQueryObjectui64v(t->b->queries[1], GL_QUERY_RESULT, &stamps[1]);
    glGetQueryObjectui64v(t->b->queries[0], GL_QUERY_RESULT, &stamps[0]);
    return job->wall_time ? cpu_ms : (double)(stamps[1] - stamps[0]) * 1e-6;
}

/* Calls are queued back to back: waiting for each of many short ones leaves the GPU so idle that
 * its clock stays low. */
static void warm_up(timing *t) {
    const double queued_ms = 10;
    int calls = 1 + (int)(queued_ms / (time_calls(t, 1) + 0.01));
    for (double end = wall_ms() + report_warm_ms(); wall_ms() < end;) {
        for (int i = 0; i < calls; i++) {
            restore(t, 1);
            run(t, 0);
        }
        glFinish();
    }
}

static void print_passes(const timing *t) {
    const bench_job *job = &t->job;
    const int repeats = 5;
    for (int i = 0; i < repeats; i++) {
        restore(t, 1);
        bench_check(job->gp, gpuprim_set_timing(job->gp, true));
        run(t, 0);
        bench_check(job->gp, gpuprim_set_timing(job->gp, false));
    }
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0;
    bench_check(job->gp, gpuprim_timings_read(job->gp, &timings, &count));
    for (uint32_t i = 0; i < count; i++) {
        printf("    %-28s %5u x %9.4f ms\n", timings[i].name, timings[i].runs / (uint32_t)repeats,
               timings[i].milliseconds / timings[i].runs);
    }
}

double bench_time(bench *b, const bench_job *job) {
    timing t = {b, *job, .least_cpu_ms = 1e30};
    t.job.gp = job->gp ? job->gp : b->gp;
    make_users(b, &t);
    (void)time_calls(&t, 1);
    double first_ms = t.least_cpu_ms;
    warm_up(&t);
    double ms = report_median((report_timer){time_calls, &t, .max_calls = t.max_calls});
    (void)snprintf(b->note, sizeof b->note, "CPU %.1f us, first call %.0f ms", t.least_cpu_ms * 1e3,
                   first_ms);
    if (b->report.passes) {
        print_passes(&t);
    }
    return ms;
}

static bool take_faults(gpuprim_context *gp) {
    uint32_t faults = 0;
    bench_check(gp, gpuprim_faults_read(gp, &faults));
    bench_check(gp, gpuprim_faults_clear(gp));
    if (faults != 0) {
        printf("fault: %s\n", gpuprim_fault_text(faults));
    }
    return faults != 0;
}

static void free_case(bench *b) {
    while (b->array_count > 0) {
        free(b->arrays[--b->array_count]);
    }
    while (b->buffer_count > 0) {
        gpuprim_buffer_destroy(b->gp, b->buffers[--b->buffer_count]);
    }
}

void bench_report(bench *b, const char *name, double ms, bool verified) {
    bool faulted = take_faults(b->gp);
    faulted = take_faults(b->portable) || faulted;
    report_row(&b->report, name, ms, verified && !faulted, b->note);
    b->note[0] = '\0';
    free_case(b);
}

void bench_skip(bench *b, const char *name, const char *why) {
    printf("%-40s skipped: %s\n", name, why);
    free_case(b);
}

bool bench_fits(bench *b, const char *name, size_t size) {
    gpuprim_info info;
    bench_check(b->gp, gpuprim_get_info(b->gp, &info));
    if (size > info.limits.block_size) {
        bench_skip(b, name, "larger than this device's storage blocks");
    }
    return size <= info.limits.block_size;
}
