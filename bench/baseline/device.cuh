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

// An array on the GPU. With `copies`, each call of a batch has its own copy, all aligned alike.
struct device_array {
    char *memory = nullptr;
    uint32_t *words;
    size_t size, pitch;

    explicit device_array(size_t bytes, const void *data = nullptr, uint32_t copies = 1,
                          size_t offset = 0)
        : size(bytes), pitch((offset + bytes + 255) / 256 * 256) {
        check(cudaMalloc(&memory, pitch * copies));
        words = reinterpret_cast<uint32_t *>(memory + offset);
        check(data ? cudaMemcpy(words, data, bytes, cudaMemcpyHostToDevice)
                   : cudaMemset(words, 0, bytes));
    }
    device_array(const device_array &) = delete;
    ~device_array() {
        cudaFree(memory);
    }

    uint32_t *copy(uint32_t index) const {
        return words + index * (pitch / 4);
    }

    void clear() {
        check(cudaMemsetAsync(words, 0, size));
    }

    void restore(uint32_t index, const device_array &original) {
        check(cudaMemcpyAsync(copy(index), original.words, size, cudaMemcpyDeviceToDevice));
    }
};

inline std::vector<uint32_t> download(const uint32_t *words, size_t bytes) {
    std::vector<uint32_t> host(bytes / 4);
    check(cudaMemcpy(host.data(), words, bytes, cudaMemcpyDeviceToHost));
    return host;
}

// Returns the median time of `job.run(call)`. Before each batch, `job.restore(call)` runs untimed
// for each of its calls. A job has `storage` and `storage_size` for CUB, which only reports the
// size it needs if the storage is null. The storage is allocated before the timing, as libgpuprim's
// scratch is. The result to be checked comes from one more call, made after `job.clear_outputs()`
// and with junk in the storage.
template <typename Job> double time_job(Job &job, uint32_t max_calls) {
    struct timing {
        Job &job;
        cudaEvent_t start, stop;
    } t{job, {}, {}};
    job.storage = nullptr;
    check(job.run(0));
    device_array storage(job.storage_size + 4);
    job.storage = storage.memory;
    check(cudaEventCreate(&t.start));
    check(cudaEventCreate(&t.stop));
    auto time_calls = [](void *user, uint32_t calls) -> double {
        timing &t = *static_cast<timing *>(user);
        for (uint32_t i = 0; i < calls; i++) {
            t.job.restore(i);
        }
        check(cudaEventRecord(t.start));
        for (uint32_t i = 0; i < calls; i++) {
            check(t.job.run(i));
        }
        check(cudaEventRecord(t.stop));
        check(cudaEventSynchronize(t.stop));
        float ms = 0;
        check(cudaEventElapsedTime(&ms, t.start, t.stop));
        return ms;
    };
    double ms = report_median({time_calls, &t, max_calls, report_warm_ms()});
    job.clear_outputs();
    check(cudaMemsetAsync(storage.memory, 0xA5, storage.size));
    time_calls(&t, 1);
    check(cudaEventDestroy(t.start));
    check(cudaEventDestroy(t.stop));
    return ms;
}

#endif
