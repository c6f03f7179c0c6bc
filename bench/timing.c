/* Times a job's calls. */
#include "runner.h"

#include <glad/gl.h>

#include <math.h>
#include <string.h>

typedef struct timing {
    const bench *b;
    gpuprim_context *gp;
    bench_job job;
    void *users[REPORT_MAX_BATCH]; /* the `user` for each call of a batch */
    uint32_t max_calls;
    double least_cpu_ms; /* the least CPU time that a call took */
} timing;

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
        bench_check(t->gp, t->job.in_place->restore(t->gp, t->users[i]));
    }
}

static void run(const timing *t, uint32_t call) {
    bench_check(t->gp, t->job.run(t->gp, t->users[call]));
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
    const int repeats = 5;
    for (int i = 0; i < repeats; i++) {
        restore(t, 1);
        bench_check(t->gp, gpuprim_set_timing(t->gp, true));
        run(t, 0);
        bench_check(t->gp, gpuprim_set_timing(t->gp, false));
    }
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0;
    bench_check(t->gp, gpuprim_timings_read(t->gp, &timings, &count));
    for (uint32_t i = 0; i < count; i++) {
        printf("    %-28s %5u x %9.4f ms\n", timings[i].name, timings[i].runs / (uint32_t)repeats,
               timings[i].milliseconds / timings[i].runs);
    }
}

double bench_time(bench *b, gpuprim_context *gp, const bench_job *job) {
    timing t = {b, gp, *job, .least_cpu_ms = 1e30};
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
