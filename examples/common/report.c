#include "report.h"

#include "check.h"

#include <stdio.h>
#include <string.h>

static void add_timing(demo_report *report, const gpuprim_timing *timing) {
    for (uint32_t i = 0; i < report->pass_count; i++) {
        if (strcmp(report->passes[i].name, timing->name) == 0) {
            report->passes[i].runs += timing->runs;
            report->passes[i].milliseconds += timing->milliseconds;
            return;
        }
    }
    if (report->pass_count < DEMO_MAX_PASSES) {
        report->passes[report->pass_count++] = *timing;
    }
}

void demo_report_gather(demo_report *report, gpuprim_context *gp, bool wait) {
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0;
    demo_check(gp, (wait ? gpuprim_timings_read : gpuprim_timings_poll)(gp, &timings, &count));
    for (uint32_t i = 0; i < count; i++) {
        add_timing(report, &timings[i]);
    }
}

void demo_report_print_passes(const demo_report *report, const char *title, uint32_t frames) {
    if (report->pass_count == 0) {
        return;
    }
    printf("\n%-28s %12s %12s\n", title, "runs", "ms");
    double total = 0.0;
    for (uint32_t i = 0; i < report->pass_count; i++) {
        const gpuprim_timing *pass = &report->passes[i];
        printf("%-28s %12.1f %12.3f\n", pass->name, (double)pass->runs / frames,
               pass->milliseconds / frames);
        total += pass->milliseconds;
    }
    printf("%-28s %12s %12.3f\n", "all compute passes", "", total / frames);
}

void demo_report_print(const demo_report *report, uint32_t frame_count) {
    if (frame_count <= report->first_frame) {
        return;
    }
    const uint32_t frames = frame_count - report->first_frame;
    demo_report_print_passes(report, "pass, per frame", frames);
    printf("%-28s %12s %12.3f  (%s)\n", "whole frame, by the clock", "",
           1e3 * (report->end_seconds - report->start_seconds) / frames,
           report->first_frame > 0 ? "the first frame left out" : "compiling included");
}
