/* What the runner's files share. Cases need only bench.h. */
#ifndef GPUPRIM_BENCH_RUNNER_H
#define GPUPRIM_BENCH_RUNNER_H

#include "bench.h"

/* Warms the clock, then gives the median time of a call in milliseconds. With --passes it prints
 * the time of each pass too. */
double bench_time(bench *b, gpuprim_context *gp, const bench_job *job);

/* Frees the arrays and buffers that were taken after this many of each. */
void bench_free_after(bench *b, uint32_t array_count, uint32_t buffer_count);

#endif
