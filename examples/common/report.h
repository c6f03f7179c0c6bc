/* Adds up the library's pass timings over a run. */
#ifndef GPUPRIM_EXAMPLES_REPORT_H
#define GPUPRIM_EXAMPLES_REPORT_H

#include <gpuprim/core.h>

enum {
    DEMO_MAX_PASSES = 96
};

typedef struct demo_report {
    gpuprim_timing passes[DEMO_MAX_PASSES];
    uint32_t pass_count;
    uint32_t first_frame; /* the first frame that the figures cover */
    double start_seconds, end_seconds;
} demo_report;

/* Collects the times of the passes that have finished. With `wait`, it waits for all of them. */
void demo_report_gather(demo_report *report, gpuprim_context *gp, bool wait);

/* Prints only the table of passes, with each figure divided by `frames`. */
void demo_report_print_passes(const demo_report *report, const char *title, uint32_t frames);

void demo_report_print(const demo_report *report, uint32_t frame_count);

#endif
