#include "common/report.h"

#include "options.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    RUNS = 21,
    SLOW_MS = 100,
    SLOW_RUNS = 11,
    BATCH_MS = 20, /* enough to make the timer's cost and the first launch's latency vanish */
    COPIED_ITEMS = 1 << 26 /* the most items in all copies of an input together */
};

void report_open(report *r, int argc, char **argv, const char *purpose) {
    *r = (report){.batch = REPORT_MAX_BATCH};
    const char *csv = NULL;
    const option_desc options[] = {
        {"--csv", "also write rows of case,ms,verified", .text = &csv},
        {"--passes", "gpuprim-bench: print the time of each pass", .flag = &r->passes},
        {"--es", "gpuprim-bench: run on OpenGL ES", .flag = &r->es},
        {"--batch", "the most calls between two timestamps", .number = &r->batch, .min = 1,
         .max = REPORT_MAX_BATCH},
        {0}};
    const command_desc command = {
        .summary = purpose,
        .epilogue = "A FILTER runs the cases whose name starts with it, or equals it if it ends in "
                    "'$'.\nData files are looked for in the folder GPUPRIM_DATA.",
        .lists = {options},
        .usage = "[OPTION...] [FILTER...]",
        .out_operands = r->filters,
        .max_operands = sizeof r->filters / sizeof *r->filters,
        .failure_status = 2};
    r->filter_count = options_parse(&command, argc, argv);
    if (csv) {
        r->csv = fopen(csv, "w");
        if (!r->csv || fputs("case,ms,verified\n", r->csv) == EOF) {
            perror(csv);
            exit(2);
        }
    }
}

bool report_wants(const report *r, const char *name) {
    for (size_t i = 0; i < r->filter_count; i++) {
        size_t length = strlen(r->filters[i]);
        bool whole = length > 0 && r->filters[i][length - 1] == '$';
        length -= whole;
        if (strncmp(name, r->filters[i], length) == 0 && (!whole || name[length] == '\0')) {
            return true;
        }
    }
    return r->filter_count == 0;
}

void report_row(report *r, const char *name, double ms, bool verified, const char *note) {
    r->rows++;
    r->unverified += !verified;
    printf("%-40s %10.4f ms  %-8s %s\n", name, ms, verified ? "verified" : "WRONG", note);
    (void)fflush(stdout);
    if (r->csv) {
        (void)fprintf(r->csv, "%s,%.5f,%d\n", name, ms, verified);
        (void)fflush(r->csv);
    }
}

int report_close(report *r) {
    if (r->csv && (ferror(r->csv) || fclose(r->csv) != 0)) {
        perror("writing the CSV file");
        return 2;
    }
    if (r->rows == 0) {
        (void)fprintf(stderr, "no case ran: none matches the filters, or its data is missing\n");
        return 2;
    }
    return r->unverified > 0;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static uint32_t calls_up_to(double wanted, uint32_t most) {
    return wanted < 1 ? 1 : wanted < most ? (uint32_t)wanted : most;
}

uint32_t report_copies(const report *r, size_t items) {
    return calls_up_to(COPIED_ITEMS / (double)items, r->batch);
}

static double last_timed_at = -1e9;

double report_warm_ms(void) {
    const double idle_ms = wall_ms() - last_timed_at;
    return idle_ms < 500 ? 250 : idle_ms < 2000 ? idle_ms / 2 : 1000;
}

double report_median(report_timer timer) {
    double call_ms = timer.time_calls(timer.user, 1);
    uint32_t calls = calls_up_to(BATCH_MS / call_ms, timer.max_calls);
    for (double end = wall_ms() + timer.warm_ms; wall_ms() < end;) {
        call_ms = timer.time_calls(timer.user, calls) / calls;
        calls = calls_up_to(BATCH_MS / call_ms, timer.max_calls);
    }
    size_t runs = call_ms > SLOW_MS ? SLOW_RUNS : RUNS;
    double times[RUNS];
    for (size_t i = 0; i < runs; i++) {
        times[i] = timer.time_calls(timer.user, calls) / calls;
    }
    last_timed_at = wall_ms();
    qsort(times, runs, sizeof *times, compare_times);
    return times[runs / 2];
}

const char *report_data_path(const char *name, const char *file) {
    static char path[4096];
    const char *folder = getenv("GPUPRIM_DATA");
    (void)snprintf(path, sizeof path, "%s/%s", folder ? folder : "", file);
    FILE *stream = folder ? fopen(path, "rb") : NULL;
    if (!stream) {
        printf("%-40s skipped: needs %s in the folder GPUPRIM_DATA\n", name, file);
        return NULL;
    }
    (void)fclose(stream);
    return path;
}

double wall_ms(void) {
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    return (double)(now.tv_sec % 1000000) * 1e3 + (double)now.tv_nsec * 1e-6;
}

void *allocate_or_exit(size_t items, size_t item_size) {
    void *memory = calloc(items > 0 ? items : 1, item_size);
    if (!memory) {
        (void)fprintf(stderr, "out of memory\n");
        exit(2);
    }
    return memory;
}
