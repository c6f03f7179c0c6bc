/* The families of gpuprim-bench-baseline, one file each. */
#ifndef GPUPRIM_BENCH_BASELINE_H
#define GPUPRIM_BENCH_BASELINE_H

#include "common/report.h"

#ifdef __cplusplus
extern "C" {
#endif

void baseline_arrays(report *r);
void baseline_groups(report *r);
void baseline_graphs(report *r);

#ifdef __cplusplus
}
#endif

#endif
