/* What every host and every consumer of a package does with the library. */
#ifndef GPUPRIM_TESTS_WORKLOAD_H
#define GPUPRIM_TESTS_WORKLOAD_H

#include <gpuprim/gpuprim.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host's own buffer code. The buffers go with the GL context. */
typedef struct host_buffers {
    uint32_t (*make)(const void *data, size_t size);
    bool (*read)(uint32_t buffer, void *out_data, size_t size);
} host_buffers;

/* Sorts, runs a kNN query and checks both, `rounds` times, on the current GL context. Says what
 * went wrong. With no `host`, it uses the library's buffer helpers. */
bool workload_run(gpuprim_get_proc_address get_proc_address, const host_buffers *host,
                  uint32_t rounds);

#ifdef __cplusplus
}
#endif

#endif
