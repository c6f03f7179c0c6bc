/* The families of cases, one file each. */
#ifndef GPUPRIM_BENCH_FAMILIES_H
#define GPUPRIM_BENCH_FAMILIES_H

#include "bench.h"

/* A cold start needs the drivers' shader caches off, and must be the first case. */
void bench_before_gl(bench *b);
void bench_cold_start(bench *b);

void bench_arrays(bench *b);
void bench_records(bench *b);
void bench_groups(bench *b);
void bench_work_groups(bench *b);
void bench_neighbours(bench *b);
void bench_rays(bench *b);
void bench_bvh(bench *b);
void bench_graphs(bench *b);

#endif
