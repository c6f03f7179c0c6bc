// What the CUDA cases share: arrays on the GPU, and the timing of a call.
#ifndef GPUPRIM_BENCH_DEVICE_CUH
#define GPUPRIM_BENCH_DEVICE_CUH

#include "common/report.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "gpuprim-bench-baseline: %s\n", cudaGetErrorString(error));
        std::exit(2);
    }
}

struct device_array {
    char *memory = nullptr;
    uint32_t *words;
    size_t size;

    explicit device_array(size_t bytes, const void *data = nullptr, size_t offset = 0)
        : size(bytes) {
        check(cudaMalloc(&memory, offset + bytes));
        words = reinterpret_cast<uint32_t *>(memory + offset);
        check(data ? cudaMemcpy(words, data, bytes, cudaMemcpyHostToDevice)
                   : cudaMemset(words, 0, bytes));
    }
    device_array(const device_array &) = delete;
    ~device_array() {
        cudaFree(memory);
    }

    void copy_from(const device_array &other) {
        check(cudaMemcpyAsync(words, other.words, size, cudaMemcpyDeviceToDevice));
    }
};

inline std::vector<uint32_t> download(const uint32_t *words, size_t bytes) {
    std::vector<uint32_t> host(bytes / 4);
    check(cudaMemcpy(host.data(), words, bytes, cudaMemcpyDeviceToHost));
    return host;
}

// With --queued, holds the stream while the launches queue up, which hides their latency.
static __global__ void hold_stream() {
    const long long start = clock64();
    while (clock64() - start < 200000) {
    }
}

// The median time of `job.run()`, each after an untimed `job.restore()`. A job has `storage` and
// `storage_size` for CUB, which with no storage only says how much it needs. The storage is
// allocated before the timing, as libgpuprim's scratch is.
template <typename Job> double time_job(const report *r, Job &job) {
    struct timing {
        Job &job;
        bool queued;
        cudaEvent_t start, stop;
    } t{job, r->queued, {}, {}};
    job.storage = nullptr;
    check(job.run());
    device_array storage(job.storage_size + 4);
    job.storage = storage.memory;
    check(cudaEventCreate(&t.start));
    check(cudaEventCreate(&t.stop));
    auto timed_run = [](void *user) -> double {
        timing &t = *static_cast<timing *>(user);
        t.job.restore();
        if (t.queued) {
            hold_stream<<<1, 1>>>();
        }
        check(cudaEventRecord(t.start));
        check(t.job.run());
        check(cudaEventRecord(t.stop));
        check(cudaEventSynchronize(t.stop));
        float ms = 0;
        check(cudaEventElapsedTime(&ms, t.start, t.stop));
        return ms;
    };
    double ms = report_median(timed_run, &t, REPORT_WARM_MS);
    check(cudaEventDestroy(t.start));
    check(cudaEventDestroy(t.stop));
    return ms;
}

#endif
