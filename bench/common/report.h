/* What the two benchmark programs share: the command line, the method of timing, and the report. */
#ifndef GPUPRIM_BENCH_REPORT_H
#define GPUPRIM_BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct report {
    const char *filters[64];
    size_t filter_count;
    bool queued;
    bool passes;
    bool es;
    FILE *csv;
    int rows;
    int unverified;
} report;

/* Ends the program on --help or a bad command line. */
void report_open(report *r, int argc, char **argv, const char *purpose);
bool report_wants(const report *r, const char *name);

/* `note` goes after the row in the table, and not into the CSV file. */
void report_row(report *r, const char *name, double ms, bool verified, const char *note);

/* The program's exit status. */
int report_close(report *r);

/* An idle GPU drops to a fraction of its clock, and needs up to half this under load to recover. */
#define REPORT_WARM_MS 1000

/* Repeats `timed_run` for `warm_ms`, then gives the median of what it returns. */
double report_median(double (*timed_run)(void *user), void *user, double warm_ms);

/* The path of a file under GPUPRIM_DATA, until the next call; or null after saying why not. */
const char *report_data_path(const char *name, const char *file);

double wall_ms(void);

/* Zeroed memory; ends the program if there is none. */
void *allocate_or_exit(size_t items, size_t item_size);

#ifdef __cplusplus
}
#endif

#endif
