/* CPU work on several threads, which last no longer than one function call. */
#ifndef GPUPRIM_RAY_TREE_THREADS_H
#define GPUPRIM_RAY_TREE_THREADS_H

#include "gpuprim_symbols.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    GP_MAX_THREADS = 64
};

/* A job returns false if it fails. */
typedef bool (*gp_job)(void *user, uint32_t index);

/* Calls `job` for each index below `job_count`, on up to `thread_count` threads. The calling thread
 * is one of them, so the work is done even if no other can be started. Returns false if a job
 * failed, and then some jobs may not have run. */
bool gp_run_jobs(uint32_t thread_count, uint32_t job_count, gp_job job, void *user);

#endif
