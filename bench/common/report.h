/* What the two benchmark programs share: the command line, the method of timing, and the report. */
#ifndef GPUPRIM_BENCH_REPORT_H
#define GPUPRIM_BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct report {
    const char *filters[64];
    size_t filter_count;
    uint32_t batch; /* the most calls between two timestamps */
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

/* How long to load the GPU before timing. The longer it idles, the lower its clock drops, and it
 * needs up to half a second to recover. */
double report_warm_ms(void);

#define REPORT_MAX_BATCH 20

/* How many calls a batch may have if each works in place on its own copy of `items` items. */
uint32_t report_copies(const report *r, size_t items);

typedef struct report_timer {
    double (*time_calls)(void *user, uint32_t calls); /* the milliseconds of all together */
    void *user;
    uint32_t max_calls;
    double warm_ms;
} report_timer;

/* Returns the time of one call: the median over batches, after `warm_ms` of untimed batches. */
double report_median(report_timer timer);

/* The path of a file under GPUPRIM_DATA, until the next call; or null after saying why not. */
const char *report_data_path(const char *name, const char *file);

double wall_ms(void);

/* Zeroed memory; ends the program if there is none. */
void *allocate_or_exit(size_t items, size_t item_size);

#ifdef __cplusplus
}
#endif

#endif
